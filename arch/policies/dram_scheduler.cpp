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
    size_t best = 0;
    u64 least = ~u64{0};
    const size_t considered = overtaken_ < patience_ ? queue.size() : 1;
    for (size_t index = 0; index < considered && least > 0; ++index) {
      const auto [delay, row_hit] = queue.outlook(index);
      const u64 cost = 2 * delay + (row_hit ? 0 : 1);
      if (cost < least) least = cost, best = index;
    }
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
