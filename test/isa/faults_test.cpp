#include <catch2/catch.hpp>

#include "test/isa/run_ptx.h"

namespace warpline::isa::testing {
namespace {

using Catch::Contains;

TEST_CASE("a fault names the kernel, block, thread, line and nearest buffer") {
  CHECK(fault_in("mov.u32 %r1, %ctaid.x; mad.wide.u32 %d0, %r1, 3940, %mine;\nld.global.u32 %r0, [%d0];",
                 {.threads = 64, .blocks = 2}) ==
        "kernel k, block (1,0,0), thread (39,0,0), test.ptx:3: out-of-bounds global load of 4 bytes at 0x100011600, "
        "0 bytes past the end of buffer 'out' (4096 bytes); --allow-stray-loads lets such loads read zeros");
}

TEST_CASE("stray loads can be allowed: they read zeros, with one warning, and stray stores still fault") {
  std::vector<std::string> warnings;
  const PtxSetup setup{.threads = 64, .adjust = [&](Launch& launch) {
                         launch.allow_stray_loads = true;
                         launch.warn = [&](std::string_view text) { warnings.emplace_back(text); };
                       }};
  const PtxRun run =
      run_ptx("st.global.u32 [%out+4092], 7; ld.global.u32 %r0, [%mine+4092]; add.u32 %r0, %r0, 1;", setup);
  CHECK(std::vector(run.out.begin(), run.out.begin() + 3) == std::vector<u32>{8, 1, 1});
  REQUIRE(warnings.size() == 1);
  CHECK_THAT(warnings[0], Contains("test.ptx:2: stray global load"));
  CHECK_THAT(fault_in("st.global.u32 [%mine+4092], 1;", setup), Contains("out-of-bounds global store"));
}

TEST_CASE("an interrupt says where the kernel was") {
  const std::atomic<bool> stop = true;
  const PtxSetup setup{.adjust = [&](Launch& launch) { launch.stop = &stop; }};
  CHECK_THAT(error_in_module<Interrupted>(kernel_around("A: bra A;"), setup), Contains("test.ptx:2"));
}

TEST_CASE("a fault names the source line where there is a line table") {
  CHECK_THAT(fault_in(".loc 1 42 3\ntrap;", {.globals = ".file 1 \"k.cu\""}),
             Contains("test.ptx:3 (k.cu:42): executed trap"));
}

TEST_CASE("code inlined from another file belongs to the line that called it") {
  const std::string locations =
      ".loc 1 42 3 .loc 1 7 1, function_name A, inlined_at 1 42 3 "
      ".loc 2 100 1, function_name B+4, inlined_at 1 7 1 .loc 2 200 1, function_name C, inlined_at 2 100 1 ";
  CHECK_THAT(fault_in(locations + "trap;", {.globals = R"(.file 1 "k.cu" .file 2 "atomic.h")"}), Contains("(k.cu:7)"));
}

TEST_CASE("every bad access is a fault with its cause") {
  const auto [body, cause] = GENERATE(table<std::string, std::string>({
      {"st.global.u32 [%out+-4], 1;", "4 bytes before the start of buffer 'out'"},
      {"atom.add.u32 %r0, [%out+4096], 1;", "out-of-bounds global atomic"},
      {"mov.u64 %d0, 0; ld.u32 %r0, [%d0+8];", "null pointer"},
      {"ld.global.u64 %d0, [%out+4];", "misaligned global load of 8 bytes"},
      {"ld.global.v4.u32 {%r0, %r1, %r2, %r3}, [%out+8];", "not a multiple of 16"},
      {".shared .u32 s[4]; ld.shared.u32 %r0, [s+16];", "past the 16 bytes of shared memory"},
      {".shared .u32 s[4]; ld.shared.u32 %r0, [s+-4];", "out-of-bounds shared load"},
      {".shared .u32 s[4]; cvta.shared.u64 %d0, s; st.u32 [%d0+16], 1;", "out-of-bounds shared store"},
      {".shared .u32 s[4]; st.shared.u32 [s+2], 1;", "misaligned shared store"},
      {".shared .u32 s[4]; cp.async.ca.shared.global [s+16], [%out], 4;", "out-of-bounds shared store"},
      {".shared .u32 s[4]; cp.async.ca.shared.global [s], [%out+4096], 4;", "out-of-bounds global load"},
      {".local .u32 a[4]; st.local.u32 [a+16], 1;", "past the 16 bytes of local memory"},
      {".local .u32 a[4]; cvta.local.u64 %d0, a; atom.add.u32 %r0, [%d0], 1;", "atomics work on global and shared"},
      {"ld.const.u32 %r0, [c+16];", "past the 16 bytes of constant memory"},
      {"cvta.const.u64 %d0, c; st.u32 [%d0], 1;", "read-only"},
      {"ld.param.u32 %r0, [out+8];", "past the 8 bytes of parameters"},
      {"tex.1d.v4.u32.s32 {%r0, %r1, %r2, %r3}, [%out, {%t}];", "not the handle of a texture"},
      {"T: .branchtargets A; brx.idx 1, T; A:", "no target number 1"},
      {"bar.sync 16;", "there is no barrier 16"},
      {"P: .callprototype _ (); call %out, (), P;", "no function with these parameters"},
  }));
  CHECK_THAT(fault_in(body, {.globals = ".const .u32 c[4];"}), Contains("test.ptx:2: ") && Contains(cause));
}

TEST_CASE("accesses that touch nothing cannot fault") {
  CHECK(result_of("prefetch.global.L2 [%out+99999]; setp.ne.u32 %p0, %t, 0; @%p0 ld.u32 %r0, [0];"
                  ".shared .u32 s; st.shared.u32 [s], 9; cp.async.ca.shared.global [s], [0], 4, 0; cp.async.wait_all;"
                  "ld.shared.u32 %r1, [s]; add.u32 %r0, %r1, 1;") == 1);
}

TEST_CASE("a failed assert gives its text, file and line") {
  const std::string globals =
      ".extern .func __assertfail(.param .b64 a, .param .b64 b, .param .b32 c, .param .b64 d, .param .b64 e);"
      ".global .b8 text[4] = {120, 62, 49}; .global .b8 file[5] = {107, 46, 99, 117};";
  CHECK_THAT(fault_in("setp.eq.u32 %p0, %t, 5; @%p0 call __assertfail, (text, file, 12, text, 1);", {32, 1, globals}),
             Contains("thread (5,0,0)") && Contains("assertion `x>1` failed at k.cu:12"));
}

TEST_CASE("endless recursion is a stack overflow, even if the function has no variables") {
  CHECK_THAT(fault_in("call f, (1);", {.globals = ".func f(.reg .b32 %x) { call f, (%x); ret; }"}),
             Contains("stack overflow"));
  CHECK_THAT(fault_in("call f;", {.globals = ".func f { call f; ret; }"}), Contains("stack overflow"));
}

TEST_CASE("a barrier that can never complete says who waits for what") {
  CHECK_THAT(fault_in("setp.lt.u32 %p0, %t, 32;\n@%p0 bar.sync 1;\n@!%p0 bar.sync 2;", {.threads = 96}),
             Contains("warp 0 waits at test.ptx:3 for barrier 1, which 32 of 96 threads have reached") &&
                 Contains("warps 1,2 wait at test.ptx:4 for barrier 2, which 64 of 96"));
  CHECK_THAT(fault_in("setp.lt.u32 %p0, %t, 8; @%p0 bra A; barrier.sync 0; ret; A: bar.warp.sync -1;", {.threads = 32}),
             Contains("for lanes 0xffffff00 of the same warp"));
}

TEST_CASE("an endless loop stops at the limit on cycles") {
  CHECK_THAT(fault_in("A: bra A;", {.max_cycles = 1000}), Contains("test.ptx:2") && Contains("--max-cycles exceeded"));
  // Five instructions come before the body.
  const std::string straight = "add.u32 %r0, %r0, 1;\nadd.u32 %r0, %r0, 1;\nadd.u32 %r0, %r0, 1;";
  CHECK_THAT(fault_in(straight, {.max_cycles = 6}), Contains("test.ptx:3"));
}

}  // namespace
}  // namespace warpline::isa::testing
