// What a TLM-2.0 memory needs in order to stand in for Warpline's DRAM. See GpuOptions::memory.
#pragma once

#include <tlm>

#include "arch/gpu.h"

namespace warpline::arch {

// The socket speaks the base protocol (nb_transport, with annotated delays), so a simple_target_socket that has only
// b_transport will do. A transaction lies within one aligned 128-byte block, and a write carries its bytes, perhaps
// with byte enables. The target decides only how long things take: Warpline keeps the bytes, and ignores those of a
// read.
struct MemoryChannel {
  u32 index;
  tlm::tlm_initiator_socket<>& socket;
};

}  // namespace warpline::arch
