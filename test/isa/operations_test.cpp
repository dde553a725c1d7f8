// Forms that the workloads measured on silicon lack. The expected values follow from the PTX manual.
#include <catch2/catch.hpp>
#include <random>

#include "isa/base/real_formats.h"
#include "isa/ops/make.h"
#include "isa/ops/pattern.h"
#include "test/isa/run_ptx.h"

namespace warpline::isa::testing {
namespace {

TEST_CASE("operations give the manual's results") {
  const auto [body, expected] = GENERATE(table<std::string, u32>({
      {"bmsk.clamp.b32 %r0, 28, 8;", 0xF0000000},
      {"bmsk.wrap.b32 %r0, 33, 34;", 0x6},
      {"szext.clamp.s32 %r0, 0x1F0, 8;", 0xFFFFFFF0},
      {"szext.wrap.u32 %r0, 0x1F0, 32;", 0},
      {"fns.b32 %r0, 0xAAAAAAAA, 3, 2;", 5},
      {"fns.b32 %r0, 0xAAAAAAAA, 2, -2;", ~0U},
      {"max.relu.s32 %r0, -5, -3;", 0},
      {"add.u16x2 %r0, 0x0001FFFF, 0x00020002;", 0x00030001},
      {"min.s16x2.relu %r0, 0x0005FFFF, 0x00030002;", 0x00030000},
      {"vabsdiff4.u32.u32.u32.add %r0, 0x01FF0010, 0x03000020, 100;", 100 + 2 + 255 + 16},
      {"vadd4.s32.s32.u32.sat %r0, 0x7F80FF01, 0x01010102, 0;", 0x7F810003},
      {"vavrg2.s32.s32.s32 %r0, 0x0001FFFF, 0x0002FFFE, 0;", 0x0002FFFE},
      {"vadd4.u32.u32.u32 %r0.b20, 0x04030201, 0x10101010, 0xAABBCCDD;", 0xAA13CC11},
      {"mov.b32 %r1, 0x04030201; mov.b32 %r2, 0x80706050; vsub4.u32.u32.u32 %r0, %r1.b7654, %r2.b0000, 0;", 0x7F6F5F4F},
      {"mov.b32 %r1, 0x00020001; mov.b32 %r2, 0x00400030; vadd2.u32.u32.u32.add %r0.h1, %r1.h30, %r2.h02, 100;", 165},
      {"vset4.s32.u32.lt %r0, 0xFF050001, 0x00050100, 0;", 0x01000100},
      {"vset2.u32.u32.ge.add %r0, 0x00050001, 0x00050002, 10;", 11},
      {"mov.b32 %r1, 0x1234FF80; vadd.s32.s32.u32 %r0, %r1.b0, %r1.h1;", 0x1234 - 128},
      {"vadd.u32.u32.u32.sat %r0, -1, 5;", ~0U},
      {"vsub.s32.u32.u32.sat %r0.b1, 1, 500, 0x11223344;", 0x11228044},
      {"vabsdiff.u32.s32.u32.sat.min %r0, -1, -1, -2;", ~1U},
      {"vmin.s32.s32.u32.max %r0, -9, 3, -4;", ~3U},
      {"vshl.u32.u32.u32.sat.clamp %r0, 1, 40;", ~0U},
      {"vshr.s32.s32.u32.wrap.add %r0, -64, 35, 1000;", 992},
      {"vset.s32.u32.lt.add %r0, -1, 0, 6;", 7},
      {"mov.b32 %r1, 0x00030005; vmad.s32.u32.u32 %r0, -%r1.h0, %r1.h1, 1;", ~13U},
      {"mov.b32 %r1, 7; vmad.s32.s32.s32.sat %r0, 0x40000000, -4, -%r1;", 0x80000000},
      {"vmad.u32.u32.u32.po.shr15 %r0, 0x100000, 0x100000, 0x7FFF;", 0x2000001},
      {"lop3.and.b32 %r1|%p0, 12, 10, 0, 0xF0 & 0xCC, 1; selp.u32 %r0, %r1, 0, %p0;", 8},
      {"lop3.or.b32 _|%p0, -1, 0, 0, ~0xF0, 0; selp.u32 %r0, 1, 2, %p0;", 2},
      {"add.cc.u32 %r1, -1, 1; addc.sat.s32 %r0, 0x7FFFFFFF, 0;", 0x7FFFFFFF},
      {"add.cc.u32 %r1, -1, 1; madc.hi.u16 %h0, 0x8000, 8, 2; cvt.u32.u16 %r0, %h0;", 7},
      {"fma.rn.oob.f16x2 %r0, 0x7FF73C00, 0x3C003C00, 0x3C003C00;", 0x4000},
      {"fma.rp.bf16x2 %r0, 0x3F803F80, 0x3F803F80, 0x3080B080;", 0x3F813F80},
      {"fma.rm.bf16x2 %r0, 0x3F803F80, 0x3F803F80, 0xBF80B080;", 0x80003F7F},
      {"cvt.pack.sat.s4.s32.b32 %r0, 9, -3, 0x12;", 0x127D},
      {"cvt.pack.sat.u2.s32.b32 %r0, 9, -3, 1;", 0x1C},
      {"cvt.pack.sat.s16.s32 %r0, 70000, -70000;", 0x7FFF8000},
      {"cvt.pack.sat.u8.s32.b32 %r0, 300, -1, 0x1234;", 0x1234FF00},
      {"cvt.rn.satfinite.f16x2.f32 %r0, 1e9, -1.0;", 0x7BFFBC00},
      {"min.xorsign.abs.f32 %r0, -1.0, 2.0;", 0xBF800000},
      {"mov.b32 %r0, {1, 2, 3, 4};", 0x04030201},
      {"mov.u32 %r1, 9; mov.v2.u32 {%r1, %r0}, {%r0, %r1};", 9},
      {"mov.u32 %r0, (1 << 4 | 3) * 2 - 010;", 30},
      {"st.u8 [%out+4], 128; ld.s8 %d0, [%out+4]; mov.b64 {_, %r0}, %d0;", ~0U},
      {"createpolicy.fractional.L2::evict_last.b64 %d0, 0.5; st.global.L2::cache_hint.u32 [%out+4], 6, %d0;"
       "atom.global.add.L2::cache_hint.u32 _, [%out+4], 1, %d0; ld.global.L2::cache_hint.u32 %r0, [%out+4], %d0;",
       7},
      {"red.global.add.v2.f32 [%out+8], {1.0, 2.0}; atom.global.add.v2.f32 {%r1, %r0}, [%out+8], {1.0, 1.0};",
       0x40000000},
      {"elect.sync _|%p0, -1; selp.u32 %r0, 5, 6, %p0;", 5},
      {"mov.u64 %d0, out; cvta.param.u64 %d0, %d0; ld.u64 %d1, [%d0]; setp.eq.u64 %p0, %d1, %out; selp.u32 %r0, 1, 2, "
       "%p0;",
       1},
  }));
  INFO(body);
  CHECK(result_of(body) == expected);
}

TEST_CASE("ex2 is within a unit in the last place, from underflow to overflow") {
  const PtxRun run =
      run_ptx("cvt.rn.f32.u32 %r1, %t; fma.rn.f32 %r1, %r1, 0.3, -160.0; ex2.approx.f32 %r0, %r1;", {1024});
  for (u32 t = 0; t < 1024; ++t) {
    const float exact = std::exp2(std::fma(static_cast<float>(t), 0.3F, -160.0F));
    CHECK(std::abs(static_cast<s32>(run.out[t] - std::bit_cast<u32>(exact))) <= 1);
  }
}

TEST_CASE("movmatrix transposes") {
  const PtxRun run =
      run_ptx("mad.lo.u32 %r1, %t, 0x20002, 0x10000; movmatrix.sync.aligned.m8n8.trans.b16 %r0, %r1;", {32});
  for (u32 element = 0; element < 64; ++element) {
    CHECK((run.out[element / 2] >> element % 2 * 16 & 0xFFFF) == element % 8 * 8 + element / 8);
  }
}

TEST_CASE("wmma multiplies bytes in an oblong shape, from columns in memory") {
  const PtxRun run = run_ptx(
      ".shared .align 16 .b8 s[512]; mov.u32 %r9, %t; A: st.shared.u8 [%r9], %r9; add.u32 %r9, %r9, 32;"
      "setp.lt.u32 %p0, %r9, 512; @%p0 bra A; bar.sync 0;"
      "wmma.load.a.sync.aligned.col.m32n8k16.shared.s8 {%r1, %r2, %r3, %r4}, [s];"
      "wmma.load.b.sync.aligned.col.m32n8k16.shared.s8 {%r5}, [s];"
      "wmma.mma.sync.aligned.col.col.m32n8k16.s32.s8.s8.s32 {%r10, %r11, %r12, %r13, %r14, %r15, %r16, %r17},"
      "{%r1, %r2, %r3, %r4}, {%r5}, {1, 1, 1, 1, 1, 1, 1, 1};"
      "wmma.store.d.sync.aligned.row.m32n8k16.s32 [%out+1024], {%r10, %r11, %r12, %r13, %r14, %r15, %r16, %r17};",
      {32});
  std::vector<u32> expected(256, 1);
  for (u32 at = 0; at < 256; ++at) {
    for (u32 k = 0; k < 16; ++k) expected[at] += static_cast<s8>(k * 32 + at / 8) * static_cast<s8>(at % 8 * 16 + k);
  }
  CHECK(std::vector(run.out.begin() + 256, run.out.begin() + 512) == expected);
}

TEST_CASE("the quick conversions of halves agree with the general ones") {
  constexpr RealFormat kHalf = format_of(Type::F16), kBrain = format_of(Type::Bf16);
  std::mt19937 random(1);
  u32 disagreements = 0;
  for (u32 bits = 0; bits <= 0xFFFF; ++bits) {
    disagreements += kHalf.encode(single_from_half(bits)) != kHalf.encode(kHalf.decode(bits));
    for (const u32 low : {0U, 0xFFFU, 0x1000U, 0x1001U, 0x3000U, 0x8000U, static_cast<u32>(random() & 0xFFFF)}) {
      const auto value = std::bit_cast<float>(bits << 16 | low);
      disagreements += half_from_single(value) != kHalf.encode(value);
      disagreements += brain_from_single(value) != kBrain.encode(value);
      const double finer = value * (random() % 2 ? 1 + 0x1p-40 : 1 - 0x1p-40);
      disagreements += half_from_single(single_rounded_to_odd(finer)) != kHalf.encode(finer);
      disagreements += brain_from_single(single_rounded_to_odd(finer)) != kBrain.encode(finer);
    }
  }
  CHECK(disagreements == 0);
}

TEST_CASE("every row of the table can be decoded, and can then be carried out") {
  for (const Family& family : all_families()) {
    for (const Form& form : family.forms) {
      const Pattern pattern(form);
      std::string opcode(pattern.name);
      for (const Pattern::Choice& choice : pattern.choices) {
        const std::string among = list_modifiers(choice.among);
        if (choice.required) opcode += among.substr(0, among.find(','));
      }
      for (const std::vector<Type>& among : pattern.types) opcode.append(".").append(name_of(among.back()));
      INFO(opcode);
      const Decoded decoded = decode(opcode);
      REQUIRE(decoded.form);
      CHECK((decoded.form->expand || decoded.instruction.execute || decoded.instruction.kind != Kind::Compute));
    }
  }
}

}  // namespace
TEST_CASE("division of 32 bits is exact at the edges") {
  const std::array<s64, 9> edges{0, 1, -1, 3, -7, INT32_MAX, INT32_MIN, INT32_MAX - 1, 65537};
  for (const s64 a : edges) {
    for (const s64 b : std::span(edges).subspan(1)) {
      const std::string operands = " %r0, " + std::to_string(a) + ", " + std::to_string(b) + ";";
      CAPTURE(operands);
      CHECK(result_of("div.s32" + operands) == static_cast<u32>(a / b));
      CHECK(result_of("rem.s32" + operands) == static_cast<u32>(a % b));
      CHECK(result_of("div.u32" + operands) == static_cast<u32>(a) / static_cast<u32>(b));
      CHECK(result_of("rem.u32" + operands) == static_cast<u32>(a) % static_cast<u32>(b));
    }
  }
}

TEST_CASE("a load gives each lane its word, whatever the pattern and wherever the array ends") {
  const u32 factor = GENERATE(0, 1, 3, 31), mask = GENERATE(1, 15, 31, 63), first = GENERATE(0, 62);
  const u32 last = 63, guard = GENERATE(0, 5);
  const PtxRun run = run_ptx(
      "mad.lo.u32 %r1, %t, 4, tile; add.u32 %r2, %t, 100; st.shared.u32 [%r1], %r2; bar.sync 0; mul.lo.u32 %r1, %t, " +
          std::to_string(factor) + "; and.b32 %r1, %r1, " + std::to_string(mask) + "; add.u32 %r1, %r1, " +
          std::to_string(first) + "; min.u32 %r1, %r1, 63; mad.lo.u32 %r1, %r1, 4, tile; setp.ge.u32 %p0, %t, " +
          std::to_string(guard) + "; @%p0 ld.shared.u32 %r0, [%r1];",
      {.threads = 64, .globals = ".shared .u32 tile[64];"});
  for (u32 t = 0; t < 64; ++t)
    REQUIRE(run.out[t] == (t < guard ? 0 : 100 + std::min(last, (t * factor & mask) + first)));
}

}  // namespace warpline::isa::testing
