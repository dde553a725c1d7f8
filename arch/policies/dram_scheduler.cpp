#include "arch/policies/dram_scheduler.h"

namespace warpline::arch {
namespace {

class FirstCome : public DramScheduler {
 public:
  explicit FirstCome(const Context&) {}
  size_t pick(const Queue&) override { return 0; }
};

// FR-FCFS: the request that can go soonest; of those, one whose row is open; of those, the oldest.
class FirstReady : public DramScheduler {
 public:
  explicit FirstReady(const Context& dram) : patience_(4 * dram.queue) {}

  size_t pick(const Queue& queue) override {
    constexpr u32 kIndexBits = 20;
    u64 least = ~u64{0};
    const size_t considered = overtaken_ < patience_ ? queue.size() : 1;
    const auto consider = [&](size_t index) {
      const auto [delay, row_hit] = queue.outlook(index);
      least = std::min(least, (2 * delay + !row_hit) << kIndexBits | index);
    };
    size_t index = 0;
    for (; index < considered && least >> kIndexBits > 1; ++index) consider(index);
    // One can go at once, so only a request for an open row can be better.
    for (; index < considered && least >> kIndexBits; ++index) {
      const Queue::Request& request = queue.requests[index];
      if (queue.banks[request.bank].open_row == request.row) consider(index);
    }
    const size_t best = least & low_bits(kIndexBits);
    overtaken_ = best == 0 ? 0 : overtaken_ + 1;
    return best;
  }

 private:
  u32 patience_, overtaken_ = 0;  // so that the oldest request does not starve
};

}  // namespace

Registry<DramScheduler>::Table DramScheduler::built_in() {
  return {{"fcfs", Registry<DramScheduler>::factory<FirstCome>()},
          {"fr_fcfs", Registry<DramScheduler>::factory<FirstReady>()}};
}

}  // namespace warpline::arch
