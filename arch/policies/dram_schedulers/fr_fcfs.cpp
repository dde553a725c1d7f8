// FR-FCFS: the request that can go soonest; of those, one whose row is open; of those, the oldest.
#include "arch/policies/dram_scheduler.h"

namespace warpline::arch {
namespace {

class FirstReady : public DramScheduler {
 public:
  explicit FirstReady(const Context& dram) : patience_(4 * dram.queue) {}

  size_t pick(const Queue& queue) override {
    // The oldest request must not starve.
    const size_t index = overtaken_ < patience_ ? soonest(queue) : 0;
    overtaken_ = index == 0 ? 0 : overtaken_ + 1;
    return index;
  }

 private:
  static size_t soonest(const Queue& queue) {
    constexpr u32 kIndexBits = 20;
    u64 best = ~u64{0};
    for (size_t index = 0; index < queue.size(); ++index) {
      const auto [delay, row_hit] = queue.outlook(index);
      if (row_hit && delay == 0) return index;
      best = std::min(best, (2 * delay + !row_hit) << kIndexBits | index);
    }
    return best & low_bits(kIndexBits);
  }

  u32 patience_, overtaken_ = 0;
};

const Registration<DramScheduler, FirstReady> kFirstReady("fr_fcfs");

}  // namespace
}  // namespace warpline::arch
