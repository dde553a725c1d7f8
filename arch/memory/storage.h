// Moves a request's bytes where all cores agree on them.
#pragma once

#include "arch/base/packet.h"

namespace warpline::arch {

// Executes an atomic's lanes, lowest first. Returns the passes needed: one for each sector, and lanes with the same
// word take turns.
[[gnu::noinline]] inline u32 execute_atomic(const Packet& packet, u8* block) {
  const auto& work = static_cast<const LaneWork&>(*packet.requester);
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

[[gnu::noinline]] inline void perform(Packet& packet, isa::GlobalMemory& memory) {
  if (packet.operation == Operation::Read) {
    if (packet.data) copy_sectors(packet.data, memory.host(packet.address()), packet.sectors);
  } else if (packet.operation == Operation::Write) {
    packet.write_to(memory.host(packet.address()));
  } else if (packet.form.is_carrier) {
    LoneUpdate& lone = static_cast<Carrier&>(packet).update;
    u8* place = memory.host(packet.address()) + lone.offset;
    lone.operand = isa::update_word(*lone.in, isa::Space::Global, place, lone.operand, lone.second_operand);
    packet.progress.passes = 1;
  } else {
    packet.progress.passes = execute_atomic(packet, memory.host(packet.address()));
  }
}

}  // namespace warpline::arch
