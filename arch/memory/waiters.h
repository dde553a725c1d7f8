// Lists of the requests that wait for a cache's lines, newest first. Their entries lie close together, so that the host
// can fetch many packets at once, and adding to a list touches no other packet.
#pragma once

#include "arch/base/quarters.h"
#include "arch/base/ticket.h"

namespace warpline::arch {

class alignas(16) Waiter {
 public:
  Waiter* next() const { return std::bit_cast<Waiter*>(next_and_missing_ & ~kSectorBits); }

  Errand errand;

 private:
  friend class Waiters;
  static constexpr u64 kSectorBits = 0b1111;

  SectorMask missing() const { return next_and_missing_ & kSectorBits; }
  void link(const Waiter* to, SectorMask missing = 0) { next_and_missing_ = std::bit_cast<u64>(to) | missing; }

  u64 next_and_missing_;  // bit-fields would stall the host
};

class Waiters {
 public:
  Waiters(Quarters& quarters, bool expects_many)
      : batch_(expects_many ? Quarters::kAnnexBytes / sizeof(Waiter) : 4), quarters_(quarters) {}

  // Returns the longer list.
  Waiter* push(Waiter* list, Errand errand, SectorMask missing) {
    if (!free_) add_batch();
    Waiter* waiter = std::exchange(free_, free_->next());
    waiter->errand = errand;
    waiter->link(list, missing);
    return waiter;
  }
  Errand pop(Waiter*& list) {
    Waiter* first = std::exchange(list, list->next());
    first->link(std::exchange(free_, first));
    return first->errand;
  }

  struct Lists {
    Waiter* waiting;
    Waiter* served;  // oldest first
  };
  static Lists after_arrival(Waiter* list, SectorMask sectors) {
    Lists lists{list, nullptr};
    for (Waiter *waiter = list, *last_waiting = nullptr, *next; waiter; waiter = next) {
      next = waiter->next();
      if (const SectorMask missing = waiter->missing() & ~sectors) {
        waiter->link(next, missing);
        last_waiting = waiter;
        continue;
      }
      last_waiting ? last_waiting->link(next, last_waiting->missing()) : void(lists.waiting = next);
      waiter->link(std::exchange(lists.served, waiter));
    }
    return lists;
  }

 private:
  // Many at a time, so that they are warmed early: the host can follow a list only one miss after another. A Pool would
  // scatter them among the packets, one to a line of the host's cache.
  [[gnu::noinline]] void add_batch() {
    for (Waiter& fresh : std::span(std::pmr::polymorphic_allocator<Waiter>(&quarters_).allocate(batch_), batch_)) {
      fresh.link(std::exchange(free_, &fresh));
    }
  }

  Waiter* free_ = nullptr;
  size_t batch_;
  Quarters& quarters_;
};

}  // namespace warpline::arch
