#include "arch/policies/dram_scheduler.h"

#include "arch/policies/detail/first_ready.h"

namespace warpline::arch {
namespace {

class FirstCome : public DramScheduler {
 public:
  explicit FirstCome(const Context&) {}
  size_t pick(const Queue&) override { return 0; }
};

}  // namespace

Registry<DramScheduler>::Table DramScheduler::built_in() {
  return {{"fcfs", Registry<DramScheduler>::factory<FirstCome>()},
          {"fr_fcfs", Registry<DramScheduler>::factory<FirstReady>()}};
}

}  // namespace warpline::arch
