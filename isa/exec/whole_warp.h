// Most accesses go wholly to one buffer, or to shared memory. Those can be checked in 32 bits, and need no
// Access where nothing times them.
#pragma once

#include "isa/exec/footprint.h"
#include "isa/exec/warp.h"

namespace warpline::isa {

struct WarpOffsets {
  // Whether `find` can be tried.
  static bool suit(const Instruction& in) {
    return in.kind <= Kind::Atomic && in.space != Space::Local && in.space != Space::Constant && !in.in_frame;
  }

  // Returns false unless each of `lanes` is aligned, and within one buffer or shared memory. The others get the first's
  // offset.
  bool find(const Instruction& in, const Warp& warp, LaneMask lanes) {
    const Row &low = warp.row(in.src[0]), &high = warp.row(in.src[1]);
    const bool is_shared = in.space == Space::Shared;
    const u32 first = std::countr_zero(lanes);
    buffer = is_shared ? nullptr : warp.launch->memory->find(join_words(low[first], high[first]) + in.immediate);
    const u64 bytes = is_shared ? warp.launch->shared_bytes : buffer ? buffer->bytes : 0;
    if (bytes < in.bytes || bytes > low_bits(31)) return false;

    const u64 base = start() - in.immediate;
    const auto base_low = static_cast<u32>(base), base_high = static_cast<u32>(base >> 32);
    const u32 last = bytes - in.bytes, first_offset = low[first] - base_low, has_high = all_if(!is_shared);
    const u32 stray_bits = 1U << 31 | (in.bytes - 1);
    u32 bad = 0, scattered = in.bytes ^ 4, varied = 0;
    const auto check = [&](LaneMask active) {
      for (u32 lane = 0; lane < kWarpLanes; ++lane) {
        const u32 is_active = all_if(active == kAllLanes || (active & kLaneBit[lane]) != 0);
        const u32 step = (low[lane] - base_low - first_offset) & is_active,
                  offset = offsets[lane] = first_offset + step;
        bad |= (high[lane] - base_high + all_if(low[lane] < base_low)) & has_high & is_active;
        bad |= (offset & stray_bits) | ((last - offset) & 1U << 31);
        scattered |= step - 4 * lane;
        varied |= step;
      }
    };
    lanes == kAllLanes ? check(kAllLanes) : check(lanes);
    is_run = !scattered && lanes == kAllLanes;
    is_broadcast = !varied;
    is_near = varied < sizeof(Row) && first_offset + sizeof(Row) <= bytes;
    return !bad;
  }
  u64 start() const { return buffer ? buffer->address : 0; }
  void list_addresses(std::array<u64, kWarpLanes>& addresses) const {
    const u64 first = start();
    for (u32 lane = 0; lane < kWarpLanes; ++lane) addresses[lane] = first + offsets[lane];
  }

  Row offsets;               // from `start`
  const Allocation* buffer;  // none for shared memory
  bool is_run;               // see Access
  bool is_near;              // all lie in the 128 bytes from the first, which exist
  bool is_broadcast;         // all offsets are the same
};

// Whether `move_words` can be tried: it is a plain load or store of up to four registers.
bool moves_words(const Instruction& in);
// Carries it out for some lanes at once. Returns false if that takes an Access, and nothing has happened.
bool move_words(const Instruction& in, const Warp& warp, LaneMask lanes, Footprint::Recorder* recorder);

}  // namespace warpline::isa
