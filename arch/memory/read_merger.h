// Finds the reads that a slice can serve together with one that it has just taken for the same cores.
#pragma once

#include <memory_resource>

#include "arch/base/message.h"

namespace warpline::arch {

class ReadMerger {
 public:
  struct Key {
    u16 group, source;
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

  Key key_of(Label read) const {
    const u16 source = sources_[read.core()];
    return {static_cast<u16>((read.first_address() << 8 ^ source) * 0x9E3779B97F4A7C15 >> (64 - kTableBits)), source};
  }
  void expect(Key key) const { prefetch(&groups_[key.group]); }
  bool can_join(Key key, const Message& read) const {
    const Group& group = groups_[key.group];
    return group.block == read.label.block() && group.source == key.source &&
           !(read.label.sectors() & ~group.sectors) && read.at <= group.open_until && group.size < limit_;
  }
  // A read that the slice has taken joins the group, or begins another in its place.
  void add(Key key, Label read, bool joins, Cycle now) {
    Group& group = groups_[key.group];
    if (joins) return void(++group.size);
    group = {now + open_cycles_, read.block(), key.source, 1, read.sectors()};
  }

 private:
  static constexpr u32 kTableBits = 8;

  struct Group {
    Cycle open_until;
    u32 block;
    u16 source;
    u16 size : 12, sectors : 4;
  };

  u32 limit_, open_cycles_;
  std::pmr::vector<Group> groups_;
  std::pmr::vector<u16> sources_;  // for each core: equal for those whose reads can be merged
};

}  // namespace warpline::arch
