// FR-FCFS: the request that can go soonest; of those, one whose row is open; of those, the oldest.
#pragma once

#include <algorithm>

#include "arch/policies/dram_scheduler.h"
#include "isa/base/lanes.h"

namespace warpline::arch {

class FirstReady final : public DramScheduler {
 public:
  // The longest queue that it can follow, with a bit for each request.
  static constexpr size_t kMostFollowed = 64;

  explicit FirstReady(const Context& dram) : patience_(4 * dram.queue) {}

  size_t pick(const Queue& queue) override { return note_pick(has_patience() ? search(queue) : 0); }

  // The same, sooner, for a channel that serves only without delay, and tells it of each request that comes or goes.
  size_t pick_followed(const Queue& queue) { return note_pick(has_patience() ? search_masks(queue) : 0); }
  void note_arrival(size_t index, const Queue::Request& request, const Queue::Bank& bank) {
    reads_ |= u64{request.is_read} << index;
    possible_hits_ |= u64{bank.open_row == request.row} << index;
  }
  // Before the queue or the bank changes.
  void note_service(size_t index, const Queue& queue) {
    const Queue::Request& request = queue.requests[index];
    if (queue.banks[request.bank].open_row != request.row) possible_hits_ |= requests_for(request.row, queue);
    const u64 older = (u64{1} << index) - 1;
    for (u64* mask : {&reads_, &possible_hits_}) *mask = (*mask & older) | (*mask >> 1 & ~older);
  }

 private:
  // The oldest request must not starve.
  bool has_patience() const { return overtaken_ < patience_; }
  size_t note_pick(size_t index) {
    overtaken_ = (overtaken_ + 1) & all_if(index != 0);
    return index;
  }

  static size_t search(const Queue& queue) {
    // Mostly one can go at once from an open row.
    for (size_t index = 0; index < queue.size(); ++index) {
      if (const auto [delay, row_hit] = queue.outlook(index); row_hit && delay == 0) return index;
    }
    return soonest(queue);
  }

  // An open row is ready, since the request that opened it went without delay.
  size_t search_masks(const Queue& queue) {
    const auto if_bus_takes = [&](bool is_read) { return -u64{queue.bus_ready[is_read] <= queue.now}; };
    const u64 writes = low_bits(queue.size()) & ~reads_;
    const u64 have_bus = (writes & if_bus_takes(false)) | (reads_ & if_bus_takes(true));
    for (const u32 index : Bits(possible_hits_ & have_bus)) {
      const Queue::Request& request = queue.requests[index];
      if (queue.banks[request.bank].open_row == request.row) return index;
      possible_hits_ ^= u64{1} << index;
    }
    for (const u32 index : Bits(have_bus)) {
      if (queue.row_ready(queue.requests[index]) <= queue.now) return index;
    }
    return soonest(queue);
  }

  // When there is no ready hit, so that any that can go at once is the best.
  [[gnu::noinline]] static size_t soonest(const Queue& queue) {
    constexpr u32 kIndexBits = 20;
    u64 least = ~u64{0};
    for (size_t index = 0; index < queue.size() && least >> kIndexBits > 1; ++index) {
      const auto [delay, row_hit] = queue.outlook(index);
      least = std::min(least, (2 * delay + !row_hit) << kIndexBits | index);
    }
    return least & low_bits(kIndexBits);
  }

  static u64 requests_for(u32 row, const Queue& queue) {
    u64 found = 0;
#pragma GCC unroll 4
    for (size_t index = queue.size(); index-- > 0;) found = 2 * found + (queue.requests[index].row == row);
    return found;
  }

  u32 patience_, overtaken_ = 0;
  u64 reads_ = 0;
  u64 possible_hits_ = 0;  // all whose row is open; one whose row has closed is dropped when it is next looked at
};

}  // namespace warpline::arch
