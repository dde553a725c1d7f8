#include "test/sim/explain/kernels.h"

namespace warpline::test {

TEST_CASE("what observers report does not depend on the number of threads") {
  const Scratch scratch;
  SmallKernel kernel = kBusyKernel;
  kernel.blocks = 60;
  // Some blocks overwrite what others read, so that there are findings too.
  kernel.body +=
      "and.b32 %r5, %r0, 1023; mad.wide.u32 %d1, %r5, 32, %a; st.global.u32 [%d1], %t; ld.global.u32 %r1, [%d0];";
  const std::string workload = kernel.write(scratch), gpu = GENERATE("h100", "rx5700xt");
  const std::string watcher = GENERATE("--profile", "--check", "--log");
  const auto outputs_on = [&](const char* threads) {
    const Outcome outcome = run_warpline({"run", workload, "--gpu", gpu, "-q", "--threads", threads, watcher, "--html",
                                          scratch / "page.html", "--csv", scratch / "sheet.csv", "--cycles", "0-9000"});
    return std::vector{outcome.out, read_file(scratch / "page.html"), read_file(scratch / "sheet.csv")};
  };
  const bool is_same = outputs_on("1") == outputs_on("4");
  CAPTURE(gpu, watcher);
  CHECK(is_same);
}

}  // namespace warpline::test
