// The corners of PTX's grammar that ptxas accepts. Each runs as written and lowered, and both must give the value.
#include "test/isa/lowering.h"

namespace warpline::isa::testing {
namespace {

using Catch::Contains;
using Case = std::tuple<std::string, std::string, u32>;

// What thread 3 leaves in %r0.
u32 value_of(const std::string& body, const std::string& globals = "") {
  INFO(globals << '\n' << body);
  return lower_body(body, {}, "", globals).lowered.out[3];
}

// The same for a whole file, whose `body` is the kernel's.
u32 old_value_of(const std::string& header, const std::string& body) {
  const bool lists_parameters = !header.starts_with(".version 1.3");
  return run_module(header + (lists_parameters ? " .entry k(.param .u64 out) {" : " .entry k { .param .u64 out;") +
                    ".reg .b32 %r<4>; .reg .b64 %d; " + body +
                    " ld.param.u64 %d, [out]; st.global.u32 [%d], %r0; exit; }")
      .out[0];
}

TEST_CASE("constant expressions follow C, with PTX's rules for signs") {
  const auto [expression, expected] = GENERATE(table<std::string, u32>({
      {"1 < 2 ? 3 : 4", 3},
      {"0 ? 1 : 0 ? 2 : 3", 3},
      {"1 == 2 || 3 != 4 && 1 >= 0", 1},
      {"-1 < 1", 1},
      {"-1 < 1U", 0},
      {"(.u64) -1 >> 60", 15},
      {"(.s64) ~0 >> 60", ~0U},
      {"~0 >> 60", 15},
      {"-8 / 2", -4},
      {"-8U / 0x4000000000000000", 3},
      {"-7 % 4", 1},
      {"!0 + WARP_SZ", 33},
      {"1.5 <= 2.0", 1},
      {"1.0 / 4.0 + 2.0", 0x40100000},
  }));
  CHECK(value_of("mov.b32 %r0, " + expression + ";") == expected);
}

TEST_CASE("operands take offsets, subscripts and components") {
  const std::string table = ".global .u32 g[4] = {10, 11, 12, 13}; .const .u16 c[] = {20, 21, 22, 23, 24};";
  const auto [body, expected] = GENERATE(Catch::Generators::table<std::string, u32>({
      {"add.u32 %r0, %t+1, %t+-2*3;", 1},
      {"mov.u32 %r0, %laneid+4;", 7},
      {"mov.u64 %d1, 0xFFFFFFFF; mov.b64 {_, %r0}, %d1+1;", 1},
      {"ld.global.u32 %r0, g[2];", 12},
      {"and.b32 %r1, %t, 3; ld.u32 %r0, g[%r1];", 13},
      {"and.b32 %r1, %t, 3; ld.const.u16 %r0, c[%r1+1];", 24},
      {"and.b32 %r1, %t, 3; ld.u16 %r0, c[%r1];", 23},
      {"mov.u64 %d1, g[3]; ld.global.u32 %r0, [%d1+0xFFFFFFFC];", 12},
      {".shared .u32 s[64]; .reg .b16 %h; st.shared.u32 s[%t], %t; mov.u16 %h, s[%t]; ld.shared.u32 %r0, [%h];", 3},
      {"ld .global /* why not */ .u32 %r0, [g+4].unified;", 11},
      {"mov.v4.u32 {%r1, %r2, %r3, %r4}, %ntid; add.u32 %r0, %r1, %r2; add.u32 %r0, %r0, %r4;", 65},
      {"mov.u32 %r0, %tid .r;", 3},
      {"mov.u32 %r01, 5; mov.u32 %r0, %r1;", 5},
      {".reg .b128 %q, %w; mov.b128 %q, {1, 2, %t, 4}; mov.b128 %w, %q; mov.b128 {_, %d1}, %w; cvt.u32.u64 %r0, %d1;",
       3},
      {".reg .b128 %q; st.u32 [%out+256], -5; ld.s32 %q, [%out+256]; mov.b128 {_, _, _, %r0}, %q;", ~0U},
  }));
  CHECK(value_of(body, table) == expected);
}

TEST_CASE("variables can be declared wherever ptxas allows") {
  const auto [globals, body, expected] = GENERATE(values<Case>({
      {"",
       ".global .u32 g = 1; { .global .u32 g = 2; ld.u32 %r1, [g]; } ld.u32 %r0, [g]; mad.lo.u32 %r0, %r1, 10, %r0;",
       21},
      {"", ".const .u32 c[2] = {8, 9}; ld.const.u32 %r0, [c+4];", 9},
      {"", ".local .u32 l<3>; st.local.u32 [l1], 1; st.local.u32 [l2], %t; ld.local.u32 %r0, [l2];", 3},
      {".align 4 .global .u8 g[4] = {0xFF(1000 + 546), 0xFF00(131187), !0};", "ld.u32 %r0, [g];", 0x1000A},
      {".global .attribute(.managed, .unified(1, 2)) .b128 g = 7;", "ld.u32 %r0, [g];", 7},
      {".extern .global .u32 g;", "ld.u32 %r0, [g];", 0},
      {".local .u32 l; .func f { .reg .b32 x; ld.local.u32 x, [l]; st.local.u32 [l], x+5; }",
       "st.local.u32 [l], %t; call f; ld.local.u32 %r0, [l];", 8},
      {".reg .u32 %g<2>; .reg .pred %odd; .func f { @%odd add.u32 %g0, %g1, 5; }",
       "mov.u32 %g0, 0; mov.u32 %g1, %t; setp.eq.u32 %odd, %t, 3; call f; mov.u32 %r0, %g0;", 8},
      {"\n#line 7 \"a.cu\"\n@@DWARF .byte 0x2b\n", "\n# 3 \"a.cu\"\n.target sm_80\nmov.u32 %r0, 1;", 1},
  }));
  CHECK(value_of(body, globals) == expected);
}

TEST_CASE("calls pass predicates, vectors and arrays of any size") {
  const std::string square = ".func (.param .u32 r) f(.param .u32 a)";
  const std::string square_body = "{ .reg .b32 x; ld.param.u32 x, [a]; mul.lo.u32 x, x, x; st.param.u32 [r], x; }";
  const std::string last =
      ".func (.reg .u32 r) last(.reg .u32 n, .param .align 4 .b8 rest[]) { .local .align 8 .u32 l[4]; .reg .b64 a;"
      "st.local.v2.u32 [l], {0, 0}; mov.u64 a, rest; mad.wide.u32 a, n, 4, a; ld.local.u32 r, [a+-4];"
      "ld.param.u32 n, [rest]; add.u32 r, r, n; }";
  const std::string pass_three =
      ".param .align 4 .b8 a[12]; st.param.u32 [a], 100; st.param.u32 [a+8], %t; call (%r0), last, (3, a);";
  const auto [globals, body, expected] = GENERATE_COPY(values<Case>({
      {square + square + square_body, "call (%r0), f, (%t);", 9},
      {square + square_body,
       ".param .u32 p<2>; st.param.u32 [p0], %t; call (p1),\nA:\nf, (p0); ld.param.u32 %r0, [p1];", 9},
      {square + square_body, ".extern " + square + "; call (%r0), f, ((1 + 2) * 2);", 36},
      {square + square_body,
       "P: .callprototype (.param .u32 _) _ (.param .u32 _) .abi_preserve 8; mov.u32 %r1, f; call (%r0), %r1, (%t), P;",
       9},
      {".func (.reg .u32 h, .reg .pred odd) f(.reg .u32 n, .reg .pred go) { shr.u32 h, n, 1; mov.pred odd, go; }",
       "setp.eq.u32 %p0, %t, 3; call (%r0, %p1), f, (%t, %p0); @%p1 add.u32 %r0, %r0, 100;", 101},
      {".func (.reg .v2 .u32 r) f(.reg .v2 .u32 a) { mov.v2.u32 r, {a.y, a.x}; }",
       ".reg .v2 .u32 %v; mov.v2.u32 %v, {7, %t}; call (%v), f, (%v); mad.lo.u32 %r0, %v.x, 10, %v.y;", 37},
      {last, pass_three, 103},
      {last + ".func (.reg .u32 %r0) g(.reg .u32 %t) {" + pass_three + "}", "call (%r0), g, (%t);", 103},
      {".func (.reg .u64 r) f(.reg .u64 a) { ld.param::entry.u64 r, [a]; cvta.param.u64 a, a; ld.u64 a, [a]; sub.u64 "
       "r, r, a; }",
       "mov.u64 %d1, out; call (%d1), f, (%d1); cvt.u32.u64 %r0, %d1+4;", 4},
      {"", "T: .branchtargets N<2>; and.b32 %r1, %t, 1; brx.idx %r1, T; N1: mov.u32 %r0, 6; N0:", 6},
  }));
  CHECK(value_of(body, globals) == expected);
}

TEST_CASE("alloca gives each thread its own size, and a function gives back what it took") {
  const std::string fill =
      ".func (.reg .u32 sum) fill(.reg .u32 n) { .reg .u32 a, x; .reg .pred p; mov.u32 sum, 0; setp.eq.u32 p, n, 0;"
      "@p ret; mul.lo.u32 x, n, 4; alloca.u32 a, x; st.local.u32 [a], n; sub.u32 n, n, 1; call (sum), fill, (n);"
      "ld.local.u32 x, [a]; add.u32 sum, sum, x; }";
  CHECK(
      value_of(
          "stacksave.u32 %r1; call (%r0), fill, (%t); stacksave.u32 %r2; add.u32 %r0, %r0, %r1; sub.u32 %r0, %r0, %r2;",
          fill) == 6);
  CHECK(value_of("L: stacksave.u64 %d1; alloca.u64 %d2, 4000, 64; st.local.u32 [%d2], %r0; ld.local.u32 %r0, [%d2];"
                 "cvt.u32.u64 %r1, %d2; and.b32 %r1, %r1, 63; add.u32 %r0, %r0+1, %r1; stackrestore.u64 %d1;"
                 "setp.lt.u32 %p0, %r0, 50; @%p0 bra L;") == 50);
  CHECK_THAT(fault_in("L: alloca.u32 %r1, 4000; bra L;"), Contains("stack overflow"));
}

TEST_CASE("PTX 1 means what it meant") {
  const std::string halve_least = "mov.b32 %r1, 0x00800000; mul.f32 %r0, %r1, 0.5;";
  CHECK(old_value_of(".version 1.4 .target sm_10, map_f64_to_f32", halve_least) == 0);
  CHECK(old_value_of(".version 2.3 .target sm_20", halve_least) == 0x00400000);
  CHECK(old_value_of(".version 1.3 .target sm_13", "sqrt.f32 %r1, 16.0; div.f32 %r0, %r1, 2.0;") == 0x40000000);
  CHECK(old_value_of(".version 1.3 .target sm_13", "div.f64 %d, 1.0, 3.0; cvt.u32.u64 %r0, %d;") == 0x55555555);
  CHECK(old_value_of(".version 1.4 .target sm_13 .tex .u64 t;", "cvt.u32.u16 %r0, %ntid.x;") == 1);
}

TEST_CASE("every special register can be read") {
  CHECK(value_of("mov.b32 %r0, %envreg31; mov.u32 %r1, %gridid; add.u32 %r0, %r0, %r1;") == 1);
  CHECK(value_of(".shared .b8 s[130]; mov.u32 %r0, %total_smem_size;") == 256);
  CHECK(value_of(".shared .b8 s[130]; mov.u32 %r0, %aggr_smem_size;") == 1280);
  CHECK(
      value_of(
          "mov.u32 %r0, %reserved_smem_offset_end; mov.u32 %r1, %reserved_smem_offset_begin; sub.u32 %r0, %r0, %r1;") ==
      512);
  CHECK_THAT(complaint_about("mov.u32 %r0, %envreg32;"), Contains("unknown register"));
}

TEST_CASE("a kernel's parameters are neither constants nor outside global memory") {
  const auto spaces_of = [](const std::string& address) {
    return value_of(address +
                        "isspacep.param %p0, %d1; isspacep.const %p1, %d1; isspacep.global %p2, %d1;"
                        "@%p0 add.u32 %r0, %r0, 1; @%p1 add.u32 %r0, %r0, 2; @%p2 add.u32 %r0, %r0, 4;",
                    ".const .u32 c;");
  };
  CHECK(spaces_of("cvta.param.u64 %d1, out;") == 5);
  CHECK(spaces_of("cvta.const.u64 %d1, c;") == 2);
}

TEST_CASE("nounroll holds for a module, a kernel or a loop") {
  const auto loads = [](const std::string& globals, const std::string& directives, const std::string& in_loop) {
    return lower_body("mov.u32 %r0, %x; mov.u32 %r1, 0; L:" + in_loop +
                          "mad.wide.u32 %d1, %r1, 4, %mine; ld.global.u32 %r2, [%d1]; add.u32 %r0, %r0, %r2;"
                          "add.u32 %r1, %r1, 1; setp.lt.u32 %p0, %r1, %n; @%p0 bra L;",
                      {}, directives, globals)
               .count(Kind::Load, Space::Global) -
           1;  // of %x
  };
  const std::string pragma = ".pragma \"nounroll\";";
  CHECK(loads("", "", "") > 1);
  CHECK(loads(pragma, "", "") == 1);
  CHECK(loads("", pragma, "") == 1);
  CHECK(loads("", "", pragma) == 1);
}

TEST_CASE("what is accepted and not modelled is said once") {
  const Program program = lower_body(
                              ".pragma \"frequency 3\", \"frequency 4\", \"used_bytes_mask 0x3\";"
                              "mov.u32 %r1, %pm0; mov.u64 %d1, %pm7_64; call f;",
                              {}, "", ".func f .abi_preserve 8 {}")
                              .program;
  CHECK(program.warnings ==
        std::set<std::string>{"test.ptx: '.abi_preserve' is not modelled, and has no effect",
                              "test.ptx: the performance counters %pm0 to %pm7 are not modelled, and read as 0",
                              "test.ptx: the pragma 'frequency' is not modelled, and has no effect"});
}

}  // namespace
}  // namespace warpline::isa::testing
