// Small kernels for the tests of sim/explain.
#pragma once

#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include "test/sim/harness.h"

namespace warpline::test {

inline std::string silicon(const std::string& name) { return kSourceFolder / "test/silicon" / (name + ".yaml"); }

// A kernel `k` of two buffers of 64K words, whose body begins at line 10. It finds %t (the thread), %block, %a and %b
// (the buffers), %mine and %other (shared words: its own, and that of thread t ^ `partner`), %first (thread 0) and
// %low (warp 0).
struct SmallKernel {
  std::string body;
  u32 threads = 64, blocks = 1, partner = 32;
  std::string more_launches;

  std::string write(const Scratch& scratch) const {
    scratch.write("k.ptx", R"(.version 8.0
.target sm_90
.address_size 64
.visible .entry k(.param .u64 pa, .param .u64 pb) {
.shared .align 16 .b8 tile[8192]; .shared .align 8 .b64 flag;
.reg .b32 %t, %block, %base, %mine, %other, %r<8>; .reg .b64 %a, %b, %d<4>; .reg .pred %first, %low, %p;
ld.param.u64 %a, [pa]; ld.param.u64 %b, [pb]; mov.u32 %t, %tid.x; mov.u32 %block, %ctaid.x; mov.u32 %base, tile;
setp.eq.u32 %first, %t, 0; setp.lt.u32 %low, %t, 32; mad.lo.u32 %mine, %t, 4, %base; mov.u32 %r1, 0;
xor.b32 %other, %t, )" + std::to_string(partner) +
                               "; mad.lo.u32 %other, %other, 4, %base;\n" + body +
                               "\nmov.u32 %r0, %ntid.x; mad.lo.u32 %r0, %r0, %block, %t; mad.wide.u32 %b, %r0, 4, %b; "
                               "st.global.u32 [%b], %r1; ret; }\n");
    return scratch.write("k.yaml",
                         "source: k.ptx\nbuffers:\n"
                         "  a: {type: u32, count: 65536, fill: 1}\n  b: {type: u32, count: 65536}\n"
                         "launches:\n- {kernel: k, grid: [" +
                             std::to_string(blocks) + "], block: [" + std::to_string(threads) + "], args: [a, b]}\n" +
                             more_launches);
  }
};

struct JsonOutcome : Outcome {
  nlohmann::json json;
};

inline JsonOutcome run_for_json(std::vector<std::string> words) {
  const Scratch scratch;
  words.insert(words.end(), {"--json", scratch / "out.json"});
  const Outcome outcome = run_warpline(words);
  INFO(outcome.errors);
  REQUIRE(std::filesystem::exists(scratch / "out.json"));
  return {outcome, nlohmann::json::parse(read_file(scratch / "out.json"))};
}

// Threads of a block read their own 8 words of `a` twice, after a detour through conflicting shared words.
inline const SmallKernel kBusyKernel{R"(mad.lo.u32 %r0, %block, 128, %t; mad.wide.u32 %d0, %r0, 32, %a;
ld.global.u32 %r1, [%d0];
mad.lo.u32 %r2, %t, 32, %base;
st.shared.u32 [%r2], %r1;
bar.sync 0;
ld.shared.u32 %r3, [%r2]; mad.wide.u32 %d0, %r3, 4, %d0;
ld.global.u32 %r4, [%d0];
add.u32 %r1, %r1, %r4;)",
                                     128, 6};

}  // namespace warpline::test
