#include "arch/engine/thread_governor.h"

#include <catch2/catch.hpp>

namespace warpline::arch {

TEST_CASE("the governor settles on the threads that the host has room for, and takes more when there is room again") {
  ThreadGovernor governor(8);
  const auto periods_with = [&](u32 threads, u32 processors) {
    u32 count = 0;
    for (u32 period = 0; period < 1000; ++period) {
      count += governor.count() == threads;
      const double share = std::min(1.0, static_cast<double>(processors) / governor.count());
      governor.note(ThreadGovernor::kPeriod, share * ThreadGovernor::kPeriod);
    }
    return count;
  };
  CHECK(periods_with(8, 8) == 1000);
  CHECK(periods_with(2, 2) > 980);
  CHECK(periods_with(1, 1) > 980);
  CHECK(periods_with(8, 8) > 200);
  CHECK(governor.count() == 8);
}

}  // namespace warpline::arch
