// First come, first served.
#include "arch/policies/dram_scheduler.h"

namespace warpline::arch {
namespace {

class FirstCome : public DramScheduler {
 public:
  explicit FirstCome(const Context&) {}
  size_t pick(const Queue&) override { return 0; }
};

const Registration<DramScheduler, FirstCome> kFirstCome("fcfs");

}  // namespace
}  // namespace warpline::arch
