#include "sim/explain/compare/split_warps.h"

#include "test/sim/explain/kernels.h"

namespace warpline::test {

TEST_CASE("a loop that leaves warps split under load_cache: cg is named as the reason") {
  // Thread t follows t links, and then all do the same sums.
  const SmallKernel walk{R"(mov.u32 %r0, 0;
WALK: mad.wide.u32 %d0, %r0, 4, %a; ld.global.u32 %r2, [%d0]; add.u32 %r0, %r0, %r2; setp.lt.u32 %p, %r0, %t; @%p bra WALK;
mov.u32 %r2, 0; SUM: .pragma "nounroll"; mad.lo.u32 %r1, %r1, 3, %r0; add.u32 %r2, %r2, 1; setp.lt.u32 %p, %r2, 100; @%p bra SUM;)",
                         32};
  const Scratch scratch;
  const auto measure_with = [&](isa::LoadCache cache) {
    auto workload = std::make_shared<Workload>(load_workload(walk.write(scratch)));
    workload->load_cache = cache;
    return explain::measure({"", workload, load_gpu("h100")}, {});
  };
  const explain::Measurement whole = measure_with(isa::LoadCache::Default), split = measure_with(isa::LoadCache::Cg);
  CHECK(split.totals[arch::Counter::WarpInstructions] > 10 * whole.totals[arch::Counter::WarpInstructions]);
  CHECK_THAT(explain::explain_split_warps(whole, split).value_or(""),
             Catch::Contains("split after the loop at") && Catch::Contains("k.ptx:11"));
  CHECK(!explain::explain_split_warps(split, whole));
  CHECK(!explain::explain_split_warps(split, split));
}

}  // namespace warpline::test
