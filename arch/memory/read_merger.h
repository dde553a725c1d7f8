// Finds the reads that a slice can serve together with one that it has just taken for the same cluster.
#pragma once

#include "arch/base/arena.h"
#include "arch/base/packet.h"

namespace warpline::arch {

class ReadMerger {
 public:
  struct Group {
    Cycle open_until;
    u32 block;
    u16 size;
    u8 cluster;
    SectorMask sectors;
  };

  ReadMerger(const CrossbarConfig& config, Arena& arena)
      : limit_(config.merge_limit), open_cycles_(config.merge_cycles), groups_(arena.zeroed<Group>(1 << kTableBits)) {}

  Group& group_for(const Packet& packet) const {
    return groups_[(first_address(packet) + packet.cluster) * 0x9E3779B97F4A7C15 >> (64 - kTableBits)];
  }
  bool can_join(const Group& group, const Packet& packet, Cycle arrival) const {
    return group.block == packet.address / kMaxLineBytes && group.cluster == packet.cluster &&
           !(packet.sectors & ~group.sectors) && arrival <= group.open_until && group.size < limit_;
  }
  Group led_by(const Packet& packet, Cycle now) const {
    return {now + open_cycles_, static_cast<u32>(packet.address / kMaxLineBytes), 1, packet.cluster, packet.sectors};
  }

 private:
  static constexpr u32 kTableBits = 8;

  u32 limit_, open_cycles_;
  Group* groups_;
};

}  // namespace warpline::arch
