// Executes the lanes of an atomic packet, lowest first.
#pragma once

#include "arch/base/packet.h"

namespace warpline::arch {

// `block` holds the packet's 128 bytes. Returns the passes needed: one for each sector, and lanes with the same word
// take turns.
inline u32 execute_atomic(const Packet& packet, u8* block) {
  const AtomicWork& work = *static_cast<const AtomicWork*>(packet.owner);
  std::array<u8, kMaxLineBytes / 4> turns{};
  std::array<u8, kSectorsPerBlock> passes{};
  for (u32 half = 0; half < 2; ++half) {
    const auto lanes = static_cast<LaneMask>(packet.lanes >> kWarpLanes * half);
    if (!lanes) continue;
    isa::Access& access = *work.warps[half];
    isa::update_lanes(*work.in, isa::Space::Global, access, lanes,
                      [&](u32 lane) { return block + access.address[lane] % kMaxLineBytes; });
    for (const u32 lane : Bits(lanes)) {
      const u32 offset = access.address[lane] % kMaxLineBytes;
      passes[offset / kSectorBytes] = std::max(passes[offset / kSectorBytes], ++turns[offset / 4]);
    }
  }
  return passes[0] + passes[1] + passes[2] + passes[3];
}

}  // namespace warpline::arch
