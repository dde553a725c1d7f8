#include <catch2/catch.hpp>
#include <set>

#include "test/isa/run_ptx.h"

namespace warpline::isa::testing {
namespace {

void check_each_thread(const std::string& body, const PtxSetup& setup, const std::function<u32(u32)>& expected) {
  std::vector<u32> got = run_ptx(body, setup).out, wanted;
  got.resize(setup.threads);
  for (u32 thread = 0; thread < setup.threads; ++thread) wanted.push_back(expected(thread));
  CHECK(got == wanted);
}

TEST_CASE("lanes part at a branch and meet again after it") {
  check_each_thread(
      "and.b32 %r1, %t, 1; setp.eq.u32 %p0, %r1, 0; @%p0 bra EVEN; activemask.b32 %r2; bra JOIN;"
      "EVEN: activemask.b32 %r2; JOIN: activemask.b32 %r3; xor.b32 %r0, %r2, %r3;",
      {32}, [](u32 t) { return t % 2 ? 0x55555555U : 0xAAAAAAAAU; });
}

TEST_CASE("a loop runs as long as each lane needs, and the warp pays for the longest") {
  const std::string loop =
      "mov.u32 %r1, 0; A: add.u32 %r0, %r0, %r1; add.u32 %r1, %r1, 1; setp.le.u32 %p0, %r1, %t; @%p0 bra A;";
  check_each_thread(loop, {45}, [](u32 t) { return t * (t + 1) / 2; });
  CHECK(run_ptx(loop, {32}).instructions == run_ptx("", {32}).instructions + 1 + 4 * 32);
}

TEST_CASE("without timing, the clock counts a warp's instructions") {
  check_each_thread(
      "mov.u32 %r1, %clock; add.u32 %r3, %t, 1; add.u32 %r3, %r3, 1; mov.u32 %r2, %clock; sub.u32 %r0, %r2, %r1;", {32},
      [](u32) { return 3U; });
}

TEST_CASE("a whole warp and a partial one load and store the same, whatever the stride and the width") {
  const u32 stride = GENERATE(0, 1, 2, 6), threads = GENERATE(31, 32);
  const std::string place = "mov.u32 %r1, table; mad.lo.u32 %r1, %t, " + std::to_string(4 * stride) + ", %r1;";
  const PtxSetup setup{.threads = threads, .globals = ".shared .align 8 .b8 table[1024];"};
  const auto last_writer = [&](u32 t) { return stride ? t : 16; };
  check_each_thread(place + "st.shared.u32 [%r1 + 4], %t; ld.shared.u32 %r0, [%r1 + 4];", setup,
                    [&](u32 t) { return stride ? t : 0; });
  if (stride % 2) return;
  check_each_thread(place +
                        "add.u32 %r2, %t, 100; st.shared.v2.u32 [%r1], {%t, %r2}; ld.shared.v2.u32 {%r1, %r2}, [%r1];"
                        "mad.lo.u32 %r0, %r2, 1000, %r1;",
                    setup, [&](u32 t) { return (last_writer(t) + 100) * 1000 + last_writer(t); });
}

TEST_CASE("of lanes that store to one address, the lowest of the last 128 bytes' worth wins, as on an H100") {
  const auto [type, value, winner] =
      GENERATE(table<std::string, std::string, u32>({{"u8", "%t", 3},
                                                     {"u16", "%t", 3},
                                                     {"u32", "%t", 3},
                                                     {"v2.u32", "{%t, %t}", 16},
                                                     {"v4.u32", "{%t, %t, %t, %t}", 24}}));
  const std::string space = GENERATE("global", "shared");
  const PtxSetup setup{.threads = 32, .globals = "." + space + " .align 16 .b8 word[16];"};
  CHECK(
      run_ptx("setp.ge.u32 %p0, %t, 3; @%p0 st." + type + " [word], " + value + "; ld.u8 %r0, [word];", setup).out[0] ==
      winner);
}

TEST_CASE("a collective waits for the lanes that come with its mask, not for those at another") {
  // Each half has a barrier of its own, which its quarters reach by different ways, before both meet.
  const std::string body =
      "setp.lt.u32 %p0, %t, 16; selp.b32 %r1, 0xffff, 0xffff0000, %p0; and.b32 %r2, %t, 8; setp.eq.u32 %p1, %r2, 0;"
      "@%p0 bra LOW; @%p1 bra C; bar.warp.sync %r1; bra D; C: bar.warp.sync %r1; D: red.shared.add.u32 [sum], 1;"
      "bar.warp.sync -1; ld.shared.u32 %r0, [sum]; bra END;"
      "LOW: @%p1 bra A; bar.warp.sync %r1; bar.warp.sync -1; ld.shared.u32 %r0, [sum]; bra END;"
      "A: bar.warp.sync %r1; red.shared.add.u32 [sum], 100; bar.warp.sync -1; ld.shared.u32 %r0, [sum]; END:";
  check_each_thread(body, {.threads = 32, .globals = ".shared .u32 sum;"}, [](u32) { return 816U; });
}

TEST_CASE("a matrix instruction gathers a warp that a spin loop has split") {
  const std::string split =
      "A: ld.volatile.global.u32 %r1, [%out+4000]; add.u32 %r2, %r1, 1; atom.global.cas.b32 %r2, [%out+4000], %r1, %r2;"
      "setp.ne.u32 %p0, %r1, %r2; @%p0 bra A; mov.b32 %r1, 0x3c003c00; mov.b32 %r2, 0;";
  check_each_thread(
      split + "mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%r0, %r3}, {%r1, %r1}, {%r1}, {%r2, %r2};", {32},
      [](u32) { return 0x48004800U; });
  check_each_thread(
      split + "movmatrix.sync.aligned.m8n8.trans.b16 %r3, %r1; activemask.b32 %r0; xor.b32 %r0, %r0, %r3;", {32},
      [](u32) { return ~0x3c003c00U; });
}

TEST_CASE("a lock changes hands within a warp") {
  const PtxRun run = run_ptx(
      "A: atom.global.cas.b32 %r1, [%out+4000], 0, 1; setp.ne.u32 %p0, %r1, 0; @%p0 bra A;"
      "ld.volatile.global.u32 %r0, [%out+4004]; add.u32 %r1, %r0, 1;"
      "st.volatile.global.u32 [%out+4004], %r1; atom.global.exch.b32 _, [%out+4000], 0;",
      {64});
  CHECK(run.out[1001] == 64);
  CHECK(std::set(run.out.begin(), run.out.begin() + 64).size() == 64);
}

TEST_CASE("a block can wait for one that starts later") {
  CHECK(run_ptx("mov.u32 %r1, %ctaid.x; setp.eq.u32 %p0, %r1, 1; @%p0 st.volatile.global.u32 [%out+8], 7; @%p0 ret;"
                "A: ld.volatile.global.u32 %r0, [%out+8]; setp.eq.u32 %p0, %r0, 0; @%p0 bra A;",
                {1, 2})
            .out[0] == 7);
}

TEST_CASE("lanes on different paths exchange values through successive shuffles") {
  const std::string twice =
      "shfl.sync.bfly.b32 %r1, %t, 16, 31, -1; add.u32 %r1, %r1, 100; shfl.sync.bfly.b32 %r0, %r1, 16, 31, -1;";
  check_each_thread("setp.lt.u32 %p0, %t, 16; @%p0 bra A;" + twice + "bra B; A:" + twice + "B:", {32},
                    [](u32 t) { return t + 100; });
}

TEST_CASE("shuffles and votes without .sync take the active lanes") {
  check_each_thread("shfl.down.b32 %r1, %t, 1, 31; setp.lt.u32 %p0, %r1, 4; vote.ballot.b32 %r0, %p0;", {32},
                    [](u32) { return 7; });
}

TEST_CASE("a barrier does not wait for threads that have exited") {
  check_each_thread("setp.ge.u32 %p0, %t, 40; @%p0 exit; bar.red.popc.u32 %r0, 0, !%p0;", {128},
                    [](u32 t) { return t < 40 ? 40 : 0; });
}

TEST_CASE("recursion keeps each call's values apart") {
  const std::string fibonacci =
      ".func (.reg .b32 %y) f(.reg .b32 %x) { .reg .pred %p; .reg .b32 %a, %b; mov.u32 %y, %x; setp.lt.u32 %p, %x, 2;"
      "@%p ret; sub.u32 %a, %x, 1; call (%a), f, (%a); sub.u32 %b, %x, 2; call (%b), f, (%b); add.u32 %y, %a, %b; ret; "
      "}";
  check_each_thread("call (%r0), f, (%t);", {8, 1, fibonacci},
                    [](u32 t) { return std::array{0, 1, 1, 2, 3, 5, 8, 13}[t]; });
}

TEST_CASE("each lane of an indirect call goes to its own function") {
  const std::string functions =
      ".func (.reg .b32 %y) twice(.reg .b32 %x) { add.u32 %y, %x, %x; }"
      ".func (.reg .b32 %y) square(.reg .b32 %x) { mul.lo.u32 %y, %x, %x; }";
  check_each_thread(
      "mov.u64 %d0, twice; setp.gt.u32 %p0, %t, 2; @%p0 mov.u64 %d0, square;"
      "P: .callprototype (.reg .b32 _) _ (.reg .b32 _); call (%r0), %d0, (%t), P;",
      {6, 1, functions}, [](u32 t) { return t > 2 ? t * t : 2 * t; });
}

TEST_CASE("a structure of bytes and halves is passed by value") {
  CHECK(result_of("{ .param .align 2 .b8 a[6]; .param .b32 r; st.param.b8 [a+1], 200; st.param.b16 [a+2], 1000;"
                  "st.param.b16 [a+4], 7; call (r), f, (a); ld.param.b32 %r0, [r]; }",
                  ".func (.param .b32 y) f(.param .align 2 .b8 s[6]) { .reg .b32 %r<3>; ld.param.s8 %r0, [s+1];"
                  "ld.param.u16 %r1, [s+2]; ld.param.u16 %r2, [s+4]; mad.lo.s32 %r0, %r1, %r2, %r0; st.param.b32 [y], "
                  "%r0; }") == 7000 - 56);
}

TEST_CASE("printf formats each thread's arguments, in the order of the lanes") {
  std::string globals =
      ".extern .func (.param .b32 n) vprintf(.param .b64 f, .param .b64 a); .global .b8 word[3] = {104, 105};"
      ".global .b8 text[] = {";
  for (const char c : std::string("%03d %.2f %s %llx 100%%\n")) globals += std::to_string(c) + ",";
  const PtxRun run = run_ptx(
      ".local .align 8 .b8 a[32]; st.local.u32 [a], %t; st.local.f64 [a+8], 2.5; mov.u64 %d0, word;"
      "st.local.u64 [a+16], %d0; st.local.u64 [a+24], 0x123456789; cvta.local.u64 %d0, a;"
      "call (%r0), vprintf, (text, %d0);",
      {2, 1, globals + "0};"});
  CHECK(run.printed == "000 2.50 hi 123456789 100%\n001 2.50 hi 123456789 100%\n");
  CHECK(run.out[0] == 4);
}

}  // namespace
}  // namespace warpline::isa::testing
