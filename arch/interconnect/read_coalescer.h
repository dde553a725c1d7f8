// Finds the reads that a slice can serve together with one that it has just accepted for the same cores.
#pragma once

#include <memory_resource>

#include "arch/protocol/packet.h"

namespace warpline::arch {

class ReadCoalescer {
 public:
  // What it needs of a read.
  struct Key {
    u32 segment;
    u16 entry, source;
    SectorMask sectors;
    u8 member;
  };

  ReadCoalescer(const GpuConfig& config, std::pmr::memory_resource& memory)
      : limit_(config.crossbar.merge_limit),
        open_cycles_(config.crossbar.merge_cycles),
        pause_cycles_(config.crossbar.merge_pause_cycles),
        groups_(1 << kTableBits, &memory),
        sources_(config.cores, &memory) {
    const u32 size = config.cores_per_group();
    for (u32 core = 0; core < config.cores; ++core) {
      const u32 cluster = core / size % config.clusters, within = core / size / config.clusters * size + core % size;
      sources_[core] = {static_cast<u16>(within / config.crossbar.merge_cores * config.clusters + cluster),
                        static_cast<u8>(within % kMembers)};
    }
  }

  // A strong read must see memory as it is when that very read arrives.
  static bool may_merge(const Packet& packet) {
    return packet.operation == Operation::Read && !packet.control.is_strong && !packet.control.is_prefetch;
  }
  Key key_of(const Packet& read) const {
    const auto [source, member] = sources_[read.core];
    const auto entry = static_cast<u16>((read.address() << 8 ^ source) * 0x9E3779B97F4A7C15 >> (64 - kTableBits));
    return {read.segment, entry, source, read.sectors, member};
  }
  bool can_join(const Key& key, Cycle arrival) const {
    const Group& group = groups_[key.entry];
    return is_for(group, key) && arrival <= group.until && !(key.sectors & ~group.sectors) && group.size < limit_;
  }
  // One response can reach several cores, but not one core twice.
  bool has_core(const Key& key) const { return groups_[key.entry].members >> key.member & 1; }
  // A read that the slice has accepted joins the group, or begins another in its place. One for other sectors than an
  // open group's stops the line from merging for a while.
  void add(const Key& key, bool joins, Cycle arrival, Cycle now) {
    Group& group = groups_[key.entry];
    if (joins) {
      ++group.size;
      group.members |= 1U << key.member;
      return;
    }
    if (pause_cycles_ && is_for(group, key) && (key.sectors & ~group.sectors)) {
      if (group.sectors == 0 && now < group.until) return;
      if (group.sectors != 0 && arrival <= group.until && group.size < limit_) {
        group = {now + pause_cycles_, 0, key.segment, key.source, 0, 0};
        return;
      }
    }
    group = {now + open_cycles_, 1U << key.member, key.segment, key.source, 1, key.sectors};
  }

 private:
  static constexpr u32 kTableBits = 8, kMembers = 18;

  struct Group {
    Cycle until : 64 - kMembers;  // it is open; or, if it has no sectors, its line pauses
    u64 members : kMembers;
    u32 segment;
    u16 source;
    u16 size : 12, sectors : 4;
  };

  struct Source {
    u16 number;  // equal for the cores whose reads can be merged
    u8 member;   // which of those it is
  };

  static bool is_for(const Group& group, const Key& key) {
    return group.segment == key.segment && group.source == key.source;
  }

  u32 limit_, open_cycles_, pause_cycles_;
  std::pmr::vector<Group> groups_;
  std::pmr::vector<Source> sources_;  // by core
};

}  // namespace warpline::arch
