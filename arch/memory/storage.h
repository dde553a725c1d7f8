// Moves a request's bytes where all cores agree on them.
#pragma once

#include "arch/base/packet.h"

namespace warpline::arch {

// Executes an atomic's lanes, lowest first. Returns the passes needed: one for each sector, and lanes with the same
// word take turns.
[[gnu::noinline]] inline u32 execute_atomic(const Packet& packet, u8* block) {
  const auto& work = static_cast<const LaneWork&>(*packet.route[0]);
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

inline void perform(Packet& packet, isa::GlobalMemory& memory) {
  u8* block = memory.host(packet.address);
  switch (packet.operation) {
    case Operation::Read:
      if (packet.data) copy_sectors(packet.data, block, packet.sectors);
      return;
    case Operation::Write: return copy_bytes(block, packet.data, packet.bytes);
    case Operation::Atomic: packet.passes = execute_atomic(packet, block);
  }
}

}  // namespace warpline::arch
