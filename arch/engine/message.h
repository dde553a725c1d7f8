// What partitions send each other.
#pragma once

#include <span>

#include "arch/engine/cycle.h"

namespace warpline::arch {

// The sender and the receiver agree on what `payload` and `tag` mean.
struct Message {
  Cycle at = 0;  // when it arrives
  u64 payload = 0;
  u32 tag = 0;
  u32 receiver = 0;  // filled in by the engine
};

using Messages = std::span<const Message* const>;

}  // namespace warpline::arch
