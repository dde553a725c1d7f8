// What the cores of a thread block cluster send each other. This is a message's tag.
#pragma once

#include "arch/config.h"

namespace warpline::arch {

struct PeerMessage {
  enum class Kind : u8 {
    Arrival,    // of the sender's block at the cluster's barrier
    Exit,       // of all its threads, which counts as every further arrival
    Departure,  // it will send nothing more
    Access,     // to the receiver's shared memory
    AccessDone,
    Bytes,  // of a bulk copy
    BytesDone,
  };

  static PeerMessage in(u32 tag) { return std::bit_cast<PeerMessage>(tag); }
  u32 as_tag() const { return std::bit_cast<u32>(*this); }

  Kind kind;
  u8 rank;   // the sender's for the first three kinds, and otherwise the receiver's
  u16 core;  // that it goes to
};

// The least time from a core to the network's switch, and again from there to a core.
inline Cycle switch_latency(const GpuConfig& config) {
  return std::min(config.block_clusters.latency, config.block_clusters.barrier_latency) / 2;
}

}  // namespace warpline::arch
