// Finds the reads that a slice can serve together with one that it has just taken for the same cores.
#pragma once

#include "arch/base/arena.h"
#include "arch/base/packet.h"

namespace warpline::arch {

class ReadMerger {
 public:
  struct Group {
    Cycle open_until;
    u32 block;
    u16 source;
    u16 size : 12, sectors : 4;
  };

  ReadMerger(const GpuConfig& config, Arena& arena)
      : limit_(config.crossbar.merge_limit),
        open_cycles_(config.crossbar.merge_cycles),
        groups_(arena.zeroed<Group>(1 << kTableBits)) {
    // Groups of cores are dealt to the clusters in turn.
    const u32 size = config.cores_per_group();
    for (u32 core = 0; core < config.cores; ++core) {
      const u32 cluster = core / size % config.clusters, within = core / size / config.clusters * size + core % size;
      sources_.push_back(within / config.crossbar.merge_cores * config.clusters + cluster);
    }
  }

  Group& group_for(const Packet& packet) const {
    return groups_[(first_address(packet) << 8 ^ sources_[packet.core]) * 0x9E3779B97F4A7C15 >> (64 - kTableBits)];
  }
  bool can_join(const Group& group, const Packet& packet, Cycle arrival) const {
    return group.block == packet.address / kMaxLineBytes && group.source == sources_[packet.core] &&
           !(packet.sectors & ~group.sectors) && arrival <= group.open_until && group.size < limit_;
  }
  Group led_by(const Packet& packet, Cycle now) const {
    return {now + open_cycles_, static_cast<u32>(packet.address / kMaxLineBytes), sources_[packet.core], 1,
            packet.sectors};
  }

 private:
  static constexpr u32 kTableBits = 8;

  u32 limit_, open_cycles_;
  Group* groups_;
  std::vector<u16> sources_;  // for each core: equal for those whose reads can be merged
};

}  // namespace warpline::arch
