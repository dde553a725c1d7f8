// The passes that change what is computed. `lower_body` also checks each kernel's results and its count of PTX.
#include "test/isa/lowering.h"

namespace warpline::isa::testing {

TEST_CASE("a product is fused into sums exactly where ptxas fuses it") {
  // (1 + 2^-12)^2 - 1 keeps its last bit only if the product is not rounded.
  constexpr u32 kFused = 0x3A000400, kRounded = 0x3A000000;
  const auto result = [](const std::string& code) {
    return result_of("mov.b32 %r1, 0x3F800800; mov.b32 %r2, 0x3F800000; " + code);
  };
  CHECK(result("mul.f32 %r3, %r1, %r1; sub.f32 %r0, %r3, %r2;") == kFused);
  CHECK(result("mul.f32 %r3, %r1, %r1; neg.f32 %r4, %r3; add.f32 %r0, %r2, %r4;") == (kFused | 1U << 31));
  CHECK(result("mul.f32 %r1, %r1, %r1; add.f32 %r5, %r1, %r2; sub.f32 %r0, %r1, %r2;") == kFused);
  CHECK(result("mul.f32 %r3, %r1, %r1; mul.f32 %r4, %r2, %r2; sub.f32 %r0, %r3, %r4;") == kFused);
  CHECK(result("mul.f32 %r3, %r1, %r1; mul.f32 %r4, %r2, %r2; sub.f32 %r0, %r4, %r3;") == (kRounded | 1U << 31));
  CHECK(result("mul.rn.f32 %r3, %r1, %r1; sub.f32 %r0, %r3, %r2;") == kRounded);
  CHECK(result("mul.ftz.f32 %r3, %r1, %r1; sub.f32 %r0, %r3, %r2;") == kRounded);
  CHECK(result("mul.f32 %r3, %r1, %r1; sub.f32 %r0, %r3, %r2; st.global.u32 [%mine+4], %r3;") == kRounded);
}

TEST_CASE("constants fold, equal values are computed once, and unused ones not at all") {
  const Lowering result = lower_body(
      "mov.u32 %r1, 6; mul.lo.u32 %r2, %r1, 7; popc.b32 %r3, %x; mov.u32 %r4, %x; popc.b32 %r5, %r4; brev.b32 %r6, %x;"
      "mad.lo.u32 %r0, %r3, %r2, %r5;");
  CHECK(result.count("mul") == 0);
  CHECK(result.count("popc") == 1);
  CHECK(result.count("brev") == 0);
}

TEST_CASE("a branch on a constant disappears with the code that it skips") {
  const Lowering result = lower_body("setp.lt.u32 %p1, 1, 2; @%p1 bra $over; popc.b32 %r0, %x; bar.sync 0; $over:");
  CHECK(result.count("bra") + result.count("popc") == 0);
}

TEST_CASE("pairs of operations become the hardware's single instructions") {
  const auto [code, single, gone] = GENERATE(table<std::string, std::string, std::string>({
      {"add.u32 %r1, %x, %t; sub.u32 %r0, 5, %r1;", "add3", "add"},
      {"shl.b32 %r1, %x, 3; add.u32 %r0, %r1, %t;", "lea", "shl"},
      {"shr.s32 %r1, %x, 3; add.u32 %r0, %t, %r1;", "lea", "shr"},
      {"not.b32 %r1, %x; and.b32 %r2, %r1, %t; xor.b32 %r0, %r2, 9;", "lop3", "and"},
      {"max.s32 %r1, %x, %t; max.s32 %r0, %r1, 40;", "max3", "max"},
      {"and.b32 %r1, %x, 4; setp.eq.u32 %p1, %r1, 0; selp.b32 %r0, %x, 2, %p1;", "test", "setp"},
      {"setp.lt.s32 %p1, %x, 0; setp.lt.u32 %p2, %t, 9; or.pred %p3, %p1, %p2; selp.b32 %r0, %x, 2, %p3;", "selp",
       "or"},
      {"cvt.u64.u32 %d1, %t; shl.b64 %d2, %d1, 3; add.u64 %d3, %in, %d2; atom.global.or.b32 %r0, [%d3], 0;", "atom",
       "shl"},
      {"cvt.rn.f32.s32 %f1, %x; abs.f32 %f2, %f1; neg.f32 %f3, %f2; min.f32 %r0, %f3, %f1;", "min", "neg"},
  }));
  CAPTURE(code);
  const Lowering result = lower_body(code);
  CHECK(result.count(single) == 1);
  CHECK(result.count(gone) == 0);
}

TEST_CASE("a double's lower word and each byte of a vector take instructions of their own") {
  const auto numbers = [](const std::string& addend) {
    return lower_body("cvt.rn.f64.u32 %d1, %x; add.f64 %d1, %d1, " + addend + "; cvt.rzi.u32.f64 %r0, %d1;")
        .count("number");
  };
  CHECK(numbers("0.1") == numbers("0.5") + 2);
  CHECK(lower_body("ld.global.v4.u8 {%r1, %r2, %r3, %r4}, [%mine]; mad.lo.u32 %r0, %r1, %r2, %r4;").count("prmt") == 3);
}

TEST_CASE("a mask stays unless the row of its source says that it has no higher bits") {
  const auto masks = [](const std::string& load) {
    return lower_body(".shared .align 16 .b32 s[4];" + load + " %r1, [s]; and.b32 %r0, %r1, 0xffff;").count("and");
  };
  CHECK(masks("ld.shared.u16") == 0);
  CHECK(masks("ldmatrix.sync.aligned.m8n8.x1.shared.b16") == 1);
}

TEST_CASE("the constant part of an address moves into the access") {
  const Lowering result = lower_body(
      ".shared .b32 s[128]; add.u64 %d1, %mine, 64; ld.global.u32 %r1, [%d1+4];"
      "add.u32 %r2, %t, 3; shl.b32 %r3, %r2, 2; mov.u32 %r4, s; add.u32 %r5, %r3, %r4; st.shared.u32 [%r5], %r1;");
  CHECK(result.count("add") == 0);
  CHECK(result.count_if([](const Instruction& in) { return in.is("ld") && in.immediate == 68; }) == 1);
  CHECK(result.count_if([](const Instruction& in) { return in.is("st") && in.immediate == 12; }) == 1);
}

TEST_CASE("neighbouring shared accesses are joined only as far as their alignment is certain") {
  const auto [stride, accesses] = GENERATE(table<u32, size_t>({{16, 1}, {24, 2}, {20, 4}}));
  const Lowering result =
      lower_body(fmt::format(".shared .align 16 .b32 s[512]; mov.u32 %r1, s; mad.lo.u32 %r1, %t, {}, %r1;", stride) +
                 for_each_number(0, 3, "add.u32 %r2, %x, {0}; st.shared.u32 [%r1+{1}], %r2;") + "bar.sync 0;" +
                 for_each_number(0, 3, "ld.shared.u32 %r2, [%r1+{1}]; mad.lo.u32 %r0, %r0, 3, %r2;"));
  CHECK(result.count(Kind::Load, Space::Shared) == accesses);
  CHECK(result.count(Kind::Store, Space::Shared) == accesses);
}

TEST_CASE("a division costs the hardware's sequence, and divisions by one number share its reciprocal") {
  const Lowering one = lower_body("div.u32 %r0, %x, %t;");
  const Lowering two = lower_body("div.u32 %r1, %x, %t; rem.u32 %r0, %r1, %t;");
  CHECK(one.count("step") == 17);
  CHECK(one.count(Unit::Transcendental) == 3);
  CHECK(two.count(Unit::Transcendental) == 3);
}

TEST_CASE("the branch inside an expanded operation is taken by the whole warp") {
  const std::string operation = GENERATE("div.rn.f32 %r0, %f1, %f1;", "sqrt.rn.f32 %r0, %f1;", "rcp.rn.f32 %r0, %f1;",
                                         "div.rn.f64 %d2, %d1, %d1;", "sqrt.rn.f64 %d2, %d1;", "rcp.rn.f64 %d2, %d1;",
                                         "rsqrt.approx.f64 %d2, %d1;");
  const Lowering result = lower_body("cvt.rn.f32.u32 %f1, %x; cvt.rn.f64.u32 %d1, %x; mov.b64 %d2, 0;" + operation +
                                     "cvt.u32.u64 %r1, %d2; xor.b32 %r0, %r0, %r1;");
  CHECK(result.count_if(
            [](const Instruction& in) { return in.is("bra") && in.guard.is_predicate() && in.is_guarded(); }) == 1);
}

TEST_CASE("values that all lanes share use the uniform path, on a GPU that has one") {
  const std::string body = "mov.u32 %r1, %ctaid.x; mad.lo.u32 %r2, %r1, %n, 5; xor.b32 %r0, %r2, %x;";
  const Lowering with = lower_body(body), without = lower_body(body, {.target = {.has_uniform_path = false}});
  CHECK(with.count_if([](const Instruction& in) { return in.is("mad") && in.unit == Unit::Uniform; }) == 1);
  CHECK(with.program.first_uniform_row < with.program.register_rows);
  CHECK(without.count(Unit::Uniform) == 0);
  CHECK(without.program.first_uniform_row == without.program.register_rows);
}

TEST_CASE("a load is uniform if its address is, and no store can have changed its value") {
  const auto uniform_loads = [](const std::string& body) {
    return lower_body(body, {.target = {.uniform_loads = true}}).count_if(std::mem_fn(&Instruction::is_uniform));
  };
  CHECK(uniform_loads("ld.global.u32 %r0, [%in+8];") == 1);
  CHECK(uniform_loads("st.global.u32 [%out+400], 1; ld.global.u32 %r0, [%in+8];") == 0);
  CHECK(uniform_loads("st.global.u32 [%out+400], 1; ld.global.nc.u32 %r0, [%in+8];") == 1);
  CHECK(uniform_loads("mov.u64 %d1, %in; setp.lt.u32 %p1, %t, 3; @%p1 bra $a; add.u64 %d1, %in, 4; $a: ld.global.u32 "
                      "%r0, [%d1];") == 0);
}

TEST_CASE("when a warp adds to one word, one lane does so and each still gets its own old value") {
  const Lowering result = lower_body("atom.global.add.u32 %r0, [%out+400], %t;");
  CHECK(result.count_if([](const Instruction& in) { return in.is("atom") && in.is_guarded(); }) == 1);
  CHECK(result.lowered.out[5] == 0 + 1 + 2 + 3 + 4);
  CHECK(result.lowered.out[100] == 63 * 64 / 2);
}

TEST_CASE("a default or forced cache operator gives the program that writing it would") {
  // `{0}` stands where a default applies, `{1}` where only a forced operator does, and `{2}` on a read-only load.
  const auto listing = [](const std::array<std::string, 5>& operators, const CompileOptions& options) {
    const Lowering result = lower_body(
        fmt::format(
            "$top: ld{0}.u32 %r1, [%mine+4]; ld.global{1}.u32 %r2, [%mine+8]; ld.global.nc{2}.u32 %r3, [%mine+12];"
            "add.u32 %r0, %r0, 1; setp.lt.u32 %p1, %r1, %r0; @%p1 bra $top;"
            "ld.volatile.global.u32 %r4, [%mine+16]; ld.global.L1::evict_last.u32 %r5, [%mine+20];"
            "st.global{3}.u32 [%out+400], 1; st{4}.u32 [%out+404], 1; st.volatile.global.u32 [%out+408], 1;",
            operators[0], operators[1], operators[2], operators[3], operators[4]),
        options);
    std::string text;
    for (const Instruction& in : result.program.code) {
      const bool is_in_body = !in.is_access() || in.immediate != 0;
      if (is_in_body) text += disassemble(in, result.program.constants) + (in.may_spin ? " spins\n" : "\n");
    }
    return text;
  };
  const bool forces = GENERATE(false, true);
  const size_t choice = GENERATE(1, 2, 3, 4, 5), store_choice = std::min<size_t>(choice, 4);
  const std::string load = "." + std::string(kLoadCacheNames[choice]);
  const std::string store = "." + std::string(kStoreCacheNames[store_choice]);
  CAPTURE(forces, load, store);
  CHECK(listing({"", ".cs", "", "", ".wt"}, {.load_cache = static_cast<LoadCache>(choice),
                                             .store_cache = static_cast<StoreCache>(store_choice),
                                             .forces_load_cache = forces,
                                             .forces_store_cache = forces}) ==
        listing({load, forces ? load : ".cs", load == ".cs" ? load : "", store, forces ? store : ".wt"}, {}));
}

}  // namespace warpline::isa::testing
