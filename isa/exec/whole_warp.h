// Most accesses are by a whole warp to one buffer, or to shared memory. Those can be checked in 32 bits, and need no
// Access where nothing times them.
#pragma once

#include "isa/exec/warp.h"

namespace warpline::isa {

struct WarpOffsets {
  // Whether `find` can be tried.
  static bool suit(const Instruction& in) {
    return in.kind <= Kind::Atomic && in.space != Space::Local && in.space != Space::Constant && !in.in_frame;
  }

  // Returns false unless every lane is aligned, and within one buffer or shared memory.
  bool find(const Instruction& in, const Warp& warp) {
    const Row &low = warp.row(in.src[0]), &high = warp.row(in.src[1]);
    const bool is_shared = in.space == Space::Shared;
    buffer = is_shared ? nullptr : warp.launch->memory->find(join_words(low[0], high[0]) + in.immediate);
    const u64 bytes = is_shared ? warp.launch->shared_bytes : buffer ? buffer->bytes : 0;
    if (bytes < in.bytes || bytes > low_bits(31)) return false;

    const u64 base = start() - in.immediate;
    const auto base_low = static_cast<u32>(base), base_high = static_cast<u32>(base >> 32);
    const u32 last = bytes - in.bytes, first_offset = low[0] - base_low, has_high = all_if(!is_shared);
    const u32 stray_bits = 1U << 31 | (in.bytes - 1);
    u32 bad = 0, scattered = in.bytes ^ 4;
    for (u32 lane = 0; lane < kWarpLanes; ++lane) {
      const u32 offset = offsets[lane] = low[lane] - base_low;
      bad |= (high[lane] - base_high + all_if(low[lane] < base_low)) & has_high;
      bad |= (offset & stray_bits) | ((last - offset) & 1U << 31);
      scattered |= offset - first_offset - 4 * lane;
    }
    is_run = !scattered;
    return !bad;
  }
  u64 start() const { return buffer ? buffer->address : 0; }

  Row offsets;               // from `start`
  const Allocation* buffer;  // none for shared memory
  bool is_run;               // see Access
};

// Whether `move_words` can be tried: it is a plain load or store of one or two registers.
bool moves_words(const Instruction& in);
// Carries it out for all lanes at once. Returns false if that takes an Access, and nothing has happened.
bool move_words(const Instruction& in, const Warp& warp);

}  // namespace warpline::isa
