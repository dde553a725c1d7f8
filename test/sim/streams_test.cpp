// The asynchronous device, on test/cuda/streams.cu.
#include <sstream>

#include "test/sim/programs.h"

namespace warpline::test {
namespace {

TEST_CASE("work keeps the order that streams, events, host functions and graphs give it") {
  const std::string rule = GENERATE("host_functions", "mapped", "graphs", "cooperative", "threads");
  const std::string mode = GENERATE("--functional", "--gpu=h100", "--sample");
  CAPTURE(rule, mode);
  CHECK(execute({built_by_cc("streams"), rule}, {mode}).status == 0);
}

TEST_CASE("kernels of different streams overlap, unless something orders them") {
  CHECK(execute({built_by_cc("streams"), GENERATE("order", "overlap")}, {GENERATE("--gpu=h100", "--sample")}).status ==
        0);
}

TEST_CASE("the cycles of overlapping kernels do not depend on how fast the host is") {
  const Execution first = execute({built_by_cc("streams"), "repeatable"});
  const Execution second = execute({built_by_cc("streams"), "repeatable"});
  REQUIRE(first.launches.size() == 8);
  CHECK(first.out == second.out);
  CHECK(first.launches == second.launches);
}

TEST_CASE("copies and sets take the time that they took on an H100") {
  const Execution run = execute({built_by_cc("streams"), "transfers"});
  REQUIRE(run.status == 0);
  std::istringstream simulated(run.out);
  for (const double measured : {4.90, 5.50, 23.49, 22.30, 81.06, 13.28, 25.98, 608.96, 609.02, 3216.42, 170.40}) {
    double microseconds = 0;
    simulated >> microseconds;
    CHECK(microseconds == Approx(measured).epsilon(0.15));
  }
  CHECK(execute({built_by_cc("streams"), "transfers"}, {"--set=host.copy_engines=1"}).status == 1);
}

TEST_CASE("--check finds a host that reads a result before it has waited") {
  const auto [rule, buffer] =
      GENERATE(table<std::string, std::string>({{"early_managed", "cudaMallocManaged"}, {"early_copy", "Host"}}));
  const Execution run = execute({built_by_cc("streams"), rule}, {"--check"});
  CHECK(run.status == 1);
  CHECK_THAT(run.errors, Catch::Contains("early read by the host, once") && Catch::Contains(buffer));
}

TEST_CASE("--check lets a host poll and use what the device leaves alone, and a grid meet at its barrier") {
  const std::string rule = GENERATE("beside", "mapped", "host_functions", "graphs", "cooperative");
  const Execution run = execute({built_by_cc("streams"), rule}, {"--check"});
  CHECK_THAT(run.errors, Catch::Contains("check: passed"));
  CHECK(run.status == 0);
}

TEST_CASE("a program can end while a kernel waits for it") {
  const Execution run = execute({built_by_cc("streams"), "leave"});
  CHECK(run.status == 0);
  CHECK(run.launches.empty());
}

TEST_CASE("--marked runs every launch, and counts those between the profiler's calls") {
  const Execution run = execute({built_by_cc("streams"), "marked"}, {"--marked"});
  CHECK(run.status == 0);
  REQUIRE(run.launches.size() == 1);
  CHECK_THAT(run.launches[0]["kernel"], Catch::Contains("spin"));
  CHECK(execute({built_by_cc("streams"), "marked"}).launches.size() == 3);
}

TEST_CASE("a kernel that waits for what nobody will write is still found out") {
  const Execution run = execute({built_by_cc("streams"), "hang"}, {GENERATE("--functional", "--gpu=h100")});
  CHECK(run.status == 1);
  CHECK_THAT(run.errors, Catch::Contains("relay"));
}

}  // namespace
}  // namespace warpline::test
