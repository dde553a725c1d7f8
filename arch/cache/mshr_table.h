// A cache's miss-status holding registers. Each fill in flight takes one. The requests that wait for a line are its
// targets, and one may wait for several fills.
#pragma once

#include "arch/engine/partition_arena.h"
#include "arch/protocol/packet.h"

namespace warpline::arch {

class MshrTable {
 public:
  // A list of targets, which its line keeps. Zero is the empty one.
  using Targets = u32;

  MshrTable(u32 registers, PartitionArena& local_arena) : free_registers_(registers), targets_(1, &local_arena) {}

  bool is_full() const { return free_registers_ == 0; }
  void allocate() { --free_registers_; }
  void release() { ++free_registers_; }

  void add_target(Targets& list, Packet& packet, SectorMask missing) {
    if (!unused_) grow();
    const u32 index = std::exchange(unused_, targets_[unused_].next);
    targets_[index] = {&packet, std::exchange(list, index), missing};
  }
  // These sectors have arrived. Takes the targets that lack nothing more out of `list`, and returns them oldest first.
  Targets take_served(Targets& list, SectorMask arrived) {
    Targets served = 0;
    for (Targets* link = &list; *link;) {
      Target& target = targets_[*link];
      target.missing &= ~arrived;
      if (target.missing) {
        link = &target.next;
      } else {
        target.next = std::exchange(served, std::exchange(*link, target.next));
      }
    }
    return served;
  }
  Packet& pop(Targets& list) {
    const u32 index = std::exchange(list, targets_[list].next);
    targets_[index].next = std::exchange(unused_, index);
    return *targets_[index].packet;
  }

  template <class Visit>
  void for_each(Targets list, Visit visit) const {
    for (; list; list = targets_[list].next) visit(*targets_[list].packet);
  }

 private:
  struct Target {
    Packet* packet;
    u32 next;  // a line's list has the newest first
    SectorMask missing;
  };

  // In small steps, since the host keeps only small tables warm.
  [[gnu::noinline]] void grow() {
    const u32 size = targets_.size();
    targets_.reserve(size + std::max(4U, size / 2));
    targets_.resize(targets_.capacity());
    for (u32 index = targets_.size(); index-- > size;) targets_[index].next = std::exchange(unused_, index);
  }

  u32 free_registers_;
  Targets unused_ = 0;
  std::pmr::vector<Target> targets_;
};

}  // namespace warpline::arch
