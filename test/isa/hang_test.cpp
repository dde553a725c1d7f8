#include <catch2/catch.hpp>

#include "test/isa/run_ptx.h"

namespace warpline::isa::testing {
namespace {

using Catch::Contains;

constexpr u64 kLongRun = 30'000'000;
const std::string kPoll = "ld.volatile.global.u32 %r1, [%out+4000]; setp.eq.u32 %p0, %r1, 0;";

TEST_CASE("a spin on memory that nobody will write is a deadlock, however the loop passes its time") {
  const std::string body = GENERATE(
      "A:" + kPoll + "@%p0 bra A;", "A: add.u32 %r0, %r0, 1;" + kPoll + "@%p0 bra A;",
      "mov.u32 %r2, 8; A: nanosleep.u32 %r2; shl.b32 %r2, %r2, 1; min.u32 %r2, %r2, 256;" + kPoll + "@%p0 bra A;",
      "A: add.u32 %r0, %r0, 1; setp.lt.u32 %p1, %r0, 1000000000; @%p1 bra B; nanosleep.u32 99; B:" + kPoll +
          "@%p0 bra A;",
      "A: mov.u32 %r2, %clock; B: mov.u32 %r3, %clock; sub.u32 %r3, %r3, %r2; setp.lt.u32 %p1, %r3, 20; @%p1 bra B;" +
          kPoll + "@%p0 bra A;",
      "A: red.global.add.u32 [%out], 1; add.u32 %r0, %r0, 1;" + kPoll + "@%p0 bra A;",
      "A: add.u32 %r0, %r0, 1; bar.sync 0;" + kPoll + "vote.sync.any.pred %p0, %p0, -1; @%p0 bra A;",
      "A:" + kPoll + "bar.red.or.pred %p0, 0, %p0; @%p0 bra A;",
      "setp.ne.u32 %p1, %t, 0; @%p1 bra B; A: add.u32 %r0, %r0, 1;" + kPoll +
          "@%p0 bra A; B: bar.warp.sync -1; bar.sync 0;",
      std::string(
          "A: add.u32 %r0, %r0, 1; atom.global.cas.b32 %r1, [%out], 1, 2; setp.eq.u32 %p0, %r1, 0; @%p0 bra A;"),
      std::string("A: mov.u64 %d0, %out; mov.u32 %r2, 0; B: ld.volatile.u32 %r1, [%d0]; add.u64 %d0, %d0, 4; add.u32 "
                  "%r2, %r2, 1;"
                  "setp.lt.u32 %p1, %r2, 9; @%p1 bra B; setp.eq.u32 %p0, %r1, 0; @%p0 bra A;"),
      std::string(".shared .b64 m; mbarrier.init.shared.b64 [m], 1; bar.sync 0;"
                  "A: add.u32 %r0, %r0, 1; mbarrier.try_wait.parity.shared.b64 %p0, [m], 0; @!%p0 bra A;"));
  CAPTURE(body);
  CHECK_THAT(fault_in(body, {.threads = 64, .max_cycles = kLongRun}),
             Contains("no warp can make progress") && Contains("at test.ptx:2 for a change in"));
}

TEST_CASE("a long loop that can end is never stopped") {
  const std::string count = "add.u32 %r0, %r0, 1; setp.lt.and.u32 %p0, %r0, 300000, %p0;";
  const std::string body = GENERATE_COPY(
      "A:" + kPoll + count + "@%p0 bra A;",
      "A:" + kPoll + "mov.u32 %r1, %clock; setp.lt.and.u32 %p0, %r1, 1500000, %p0; mov.u32 %r1, 0; @%p0 bra A;",
      // The count is in memory, where the other warp watches it, or in the thread's own.
      std::string("setp.eq.u32 %p1, %t, 0; A: @%p1 red.global.add.u32 [%out+4000], 1; ld.volatile.u32 %r1, [%out+4000];"
                  "setp.lt.u32 %p0, %r1, 100000; mov.u32 %r1, 0; @%p0 bra A;"),
      std::string(
          ".local .u32 n; st.local.u32 [n], 0; A: ld.local.u32 %r1, [n]; add.u32 %r1, %r1, 1; st.local.u32 [n], %r1;"
          "setp.lt.u32 %p0, %r1, 100000; mov.u32 %r1, 0; @%p0 bra A;"),
      // One warp works for long, and the other waits for it.
      "setp.eq.u32 %p0, %t, 32; @!%p0 bra A; B:" + count + "@%p0 bra B; st.volatile.u32 [%out+4000], 1; A:" + kPoll +
          "@%p0 bra A;",
      // They take turns.
      std::string(
          "shr.u32 %r2, %t, 5; A: ld.volatile.u32 %r1, [%out+4000]; and.b32 %r3, %r1, 1; setp.ne.u32 %p0, %r3, %r2;"
          "@%p0 bra A; add.u32 %r1, %r1, 1; st.volatile.u32 [%out+4000], %r1; setp.lt.u32 %p0, %r1, 60000; @%p0 bra "
          "A;"));
  CAPTURE(body);
  CHECK(fault_in(body, {.threads = 33, .max_cycles = kLongRun}) == "no error");
}

TEST_CASE("a hang says that the blocks do not all fit") {
  const std::string meet =
      "red.global.add.u32 [%out+4000], 1; A: ld.volatile.u32 %r1, [%out+4000]; setp.lt.u32 %p0, %r1, %nctaid.x; @%p0 "
      "bra A;";
  CHECK(fault_in(meet, {.blocks = 64}) == "no error");
  CHECK_THAT(fault_in(meet, {.blocks = 65}), Contains("64 warps wait at test.ptx:2 for a change in buffer 'out'") &&
                                                 Contains("Only 64 of the 65 unfinished blocks fit"));
}

TEST_CASE("a lock within a warp hangs without independent thread scheduling") {
  const std::string lock =
      "A: add.u32 %r0, %r0, 1; atom.global.cas.b32 %r1, [%out+4000], 0, 1; setp.ne.u32 %p0, %r1, 0; @%p0 bra A;"
      "st.volatile.u32 [%out+4000], 0;";
  const PtxSetup setup{.threads = 32, .adjust = [](Launch& launch) { launch.independent_threads = false; }};
  CHECK_THAT(fault_in(lock, setup), Contains("no independent thread scheduling"));
}

TEST_CASE("a spin on memory that the host may write is no deadlock") {
  const PtxSetup setup{.adjust = [](Launch& launch) { launch.host_may_write = true; }};
  CHECK_THAT(fault_in("A:" + kPoll + "@%p0 bra A;", setup), Contains("--max-cycles exceeded"));
}

}  // namespace
}  // namespace warpline::isa::testing
