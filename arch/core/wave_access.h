// A wave's memory instruction, from issue until its last request is answered.
#pragma once

#include "arch/core/wave.h"

namespace warpline::arch {

class AccessUnit;

struct WaveAccess final : LaneWork {
  void complete(Packet& packet, Island& here, Cycle at) override;
  void expect_answer(const Packet& packet) override;

  const isa::Access& any_warp() const { return *warps[warps[0] ? 0 : 1]; }
  Operation operation() const {
    if (step->kind == isa::Kind::Store) return Operation::Write;
    return step->kind == isa::Kind::Atomic ? Operation::Atomic : Operation::Read;
  }

  // Calls `move(access, lanes, bytes, place)` for each warp's part of `lanes`, whose bytes lie in `block`.
  template <class Byte, class Move>
  void for_lanes(u64 lanes, isa::Space space, u32 row, Byte* block, Move move) const {
    for (u32 warp = 0; lanes; ++warp, lanes >>= kWarpLanes) {
      const auto chosen = static_cast<LaneMask>(lanes);
      if (!chosen) continue;
      isa::Access& part = *warps[warp];
      if (space == isa::Space::Local) {
        move(part, chosen, std::min(part.bytes, 4U),
             [&](u32 lane) { return block + 4 * lane + part.address[lane] % 4; });
      } else if (part.texels) {
        const Row offsets = part.data[row];  // the values replace them
        move(part, chosen, part.bytes,
             [&](u32 lane) { return block + (part.address[lane] + offsets[lane]) % kMaxLineBytes; });
      } else {
        move(part, chosen, part.bytes, [&](u32 lane) { return block + part.address[lane] % kMaxLineBytes; });
      }
    }
  }

  void load(u64 lanes, isa::Space space, u32 row, const u8* block) const {
    const u32 first = std::countr_zero(lanes), lane = first % kWarpLanes;
    isa::Access& only = *warps[first / kWarpLanes];
    // Scattered words come one at a time.
    if (lanes == u64{1} << first && only.bytes == 4 && space == isa::Space::Global && !only.texels) {
      std::memcpy(&only.data[0][lane], block + only.address[lane] % kMaxLineBytes, 4);
    } else {
      load_several(lanes, space, row, block);
    }
  }
  [[gnu::noinline]] void load_several(u64 lanes, isa::Space space, u32 row, const u8* block) const {
    for_lanes(lanes, space, row, block, [&](isa::Access& part, LaneMask chosen, u32 bytes, auto place) {
      isa::load_lanes(part, chosen, row, bytes, place);
    });
  }

  AccessUnit* unit = nullptr;
  const Step* step = nullptr;
  u32 unanswered = 0;
  u32 latency = 0;  // that the unit adds to the last answer
  Cycle ready = 0;
  WaveAccess* next = nullptr;
  Wave* wave = nullptr;
  Scheduler* scheduler = nullptr;
  Priority policy = Priority::Normal;  // from createpolicy
  Cycle issued = 0;
  u64 epoch = 0, copy_group = 0;
  std::array<u64, 2> local_base{};  // of each warp, whose slot may have a new owner before a store is sent
};

}  // namespace warpline::arch
