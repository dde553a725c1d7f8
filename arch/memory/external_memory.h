// What a TLM-2.0 memory needs in order to stand in for Warpline's DRAM. See GpuOptions::memory.
#pragma once

#include <tlm>

#include "arch/gpu.h"

namespace warpline::arch {

// The socket speaks the base protocol through nb_transport, with annotated delays, and ends each response with a call
// of END_RESP. A target should do the same, and end each request as soon as it has room for the next: one that has only
// b_transport is given one request at a time, which makes the GPU many times slower.
//
// A transaction lies within one aligned 128-byte segment, and a write carries its bytes, perhaps with byte enables. The
// target decides only how long things take: Warpline keeps the bytes, and ignores those of a read.
struct MemoryChannel {
  u32 index;
  tlm::tlm_initiator_socket<>& socket;
};

}  // namespace warpline::arch
