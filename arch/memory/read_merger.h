// Finds the reads that a slice can serve together with one that it has just taken for the same cores.
#pragma once

#include <memory_resource>

#include "arch/base/message.h"

namespace warpline::arch {

class ReadMerger {
 public:
  struct Group {
    Cycle open_until;
    u32 block;
    u16 source;
    u16 size : 12, sectors : 4;
  };

  ReadMerger(const GpuConfig& config, std::pmr::memory_resource& memory)
      : limit_(config.crossbar.merge_limit),
        open_cycles_(config.crossbar.merge_cycles),
        groups_(1 << kTableBits, &memory),
        sources_(config.cores, &memory) {
    // Groups of cores are dealt to the clusters in turn.
    const u32 size = config.cores_per_group();
    for (u32 core = 0; core < config.cores; ++core) {
      const u32 cluster = core / size % config.clusters, within = core / size / config.clusters * size + core % size;
      sources_[core] = within / config.crossbar.merge_cores * config.clusters + cluster;
    }
  }

  Group& group_for(Label read) {
    const u64 key = read.first_address() << 8 ^ sources_[read.core()];
    return groups_[key * 0x9E3779B97F4A7C15 >> (64 - kTableBits)];
  }
  bool can_join(const Group& group, const Message& read) const {
    return group.block == read.label.block() && group.source == sources_[read.label.core()] &&
           !(read.label.sectors() & ~group.sectors) && read.at <= group.open_until && group.size < limit_;
  }
  // A read that the slice has taken joins the group, or begins another in its place.
  void add(Group& group, Label read, bool joins, Cycle now) const {
    if (joins) return void(++group.size);
    group = {now + open_cycles_, read.block(), sources_[read.core()], 1, read.sectors()};
  }

 private:
  static constexpr u32 kTableBits = 8;

  u32 limit_, open_cycles_;
  std::pmr::vector<Group> groups_;
  std::pmr::vector<u16> sources_;  // for each core: equal for those whose reads can be merged
};

}  // namespace warpline::arch
