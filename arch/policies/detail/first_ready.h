// FR-FCFS: the request that can go soonest; of those, one whose row is open; of those, the oldest.
#pragma once

#include <algorithm>
#include <utility>

#include "arch/policies/dram_scheduler.h"

namespace warpline::arch {

class FirstReady final : public DramScheduler {
 public:
  explicit FirstReady(const Context& dram) : patience_(4 * dram.queue) {}

  size_t pick(const Queue& queue) override {
    passed_over_ = 0;
    return pick_next(queue);
  }

  // The same, sooner, for a channel that has served nothing since but the last pick, and that only without delay. The
  // search goes on from there: an older request for the row that it opened would have been picked before it.
  size_t pick_next(const Queue& queue) {
    size_t best = 0;
    if (overtaken_ < patience_) {
      best = first_ready_hit(queue);
      if (best == queue.size()) best = soonest(queue);
    }
    overtaken_ = best == 0 ? 0 : overtaken_ + 1;
    return passed_over_ = best;
  }

 private:
  // The first that can go at once from an open row, or the queue's size. Mostly there is one.
  size_t first_ready_hit(const Queue& queue) {
    const std::array<u32, 2> must_wait{queue.bus_ready[0] > queue.now, queue.bus_ready[1] > queue.now};
    const u32 waits = must_wait[0] + 2 * must_wait[1];
    if (std::exchange(last_waits_, waits) != waits) passed_over_ = 0;
    const auto found = std::ranges::find_if(queue.requests.subspan(passed_over_), [&](const Queue::Request& request) {
      const Queue::Bank& bank = queue.banks[request.bank];
      // Two questions in one branch, since the host can predict neither.
      return ((bank.open_row ^ request.row) | must_wait[request.is_read]) == 0 && bank.row_ready <= queue.now;
    });
    return found - queue.requests.begin();
  }

  // When there is no ready hit, so that any that can go at once is the best.
  static size_t soonest(const Queue& queue) {
    constexpr u32 kIndexBits = 20;
    u64 least = ~u64{0};
    for (size_t index = 0; index < queue.size() && least >> kIndexBits > 1; ++index) {
      const auto [delay, row_hit] = queue.outlook(index);
      least = std::min(least, (2 * delay + !row_hit) << kIndexBits | index);
    }
    return least & low_bits(kIndexBits);
  }

  u32 patience_, overtaken_ = 0;  // so that the oldest request does not starve
  size_t passed_over_ = 0;        // so many of the oldest are no ready hits, while the bus is as in `last_waits_`
  u32 last_waits_ = 0;
};

}  // namespace warpline::arch
