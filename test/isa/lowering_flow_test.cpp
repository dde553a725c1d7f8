// The passes that move code and give it registers. `lower_body` also checks results and the count of PTX instructions.
#include "test/isa/lowering.h"

namespace warpline::isa::testing {
namespace {

size_t count_in(std::span<const Instruction> code, std::string_view opcode) {
  return std::ranges::count(code, opcode, &Instruction::name);
}

// A loop that keeps `values` words alive.
std::string many_live(u32 values) {
  return for_each_number(1, values, "mul.lo.u32 %r{0}, %x, {0}1;") +
         "mov.u32 %x, 3; $top:" + for_each_number(1, values, "mad.lo.u32 %r{0}, %r{0}, %r{0}, %t;") +
         "sub.u32 %x, %x, 1; setp.ne.u32 %p1, %x, 0; @%p1 bra $top;" +
         for_each_number(1, values, "xor.b32 %r0, %r0, %r{0};");
}

}  // namespace

TEST_CASE("a counted loop is unrolled four times, whatever number of turns each lane takes") {
  const std::string ending = GENERATE("add.s32 %r1, %r1, -1; setp.ne.s32 %p1, %r1, 0; @%p1 bra $top;",
                                      "add.u32 %r2, %r2, 2; setp.lt.u32 %p1, %r2, %r1; @%p1 bra $top;",
                                      "add.s32 %r2, %r2, 1; setp.lt.s32 %p1, %r1, %r2; @!%p1 bra $top;");
  const std::string start = "add.u32 %r1, %t, 1; mov.u32 %r2, 0; $top:";
  const std::string body = "ld.global.u32 %r3, [%mine]; mad.lo.u32 %r0, %r0, 3, %r3; add.u64 %mine, %mine, 4;" + ending;
  CHECK(count_in(lower_body(start + body).loop(), "ld") == 4);
  CHECK(count_in(lower_body(start + ".pragma \"nounroll\";" + body).loop(), "ld") == 1);
}

TEST_CASE("an unrolled loop stops at a bound next to the end of its counter's range") {
  const Lowering result = lower_body(
      "mov.u32 %r1, 0x80000000; and.b32 %r2, %t, 7; add.u32 %r2, %r2, %r1;"
      "$top: add.u32 %r0, %r0, 1; add.s32 %r1, %r1, 1; setp.lt.s32 %p1, %r1, %r2; @%p1 bra $top;");
  CHECK(result.lowered.out[2] == 2);
  CHECK(result.lowered.out[7] == 7);
}

TEST_CASE("what a loop does not change is computed before it") {
  const Lowering result =
      lower_body("$top: popc.b32 %r1, %x; mad.lo.u32 %r0, %r0, 2, %r1; setp.lt.u32 %p1, %r0, 99; @%p1 bra $top;");
  CHECK(result.count("popc") == 1);
  CHECK(result.loop().size() == 3);
}

TEST_CASE("short arms run under a guard, and long ones behind a branch with a meeting point") {
  const auto lower_arms = [](u32 length) {
    return lower_body("setp.lt.u32 %p1, %t, 40; @%p1 bra $else;" +
                      for_each_number(1, length, "mad.lo.u32 %x, %x, %x, %t;") +
                      "bra $end; $else: brev.b32 %x, %x; $end: mov.u32 %r0, %x;");
  };
  CHECK(lower_arms(7).count("bra") == 0);
  const Lowering branching = lower_arms(8);
  const auto branch = std::ranges::find(branching.program.code, Kind::Branch, &Instruction::kind);
  REQUIRE(branching.count("bra") == 2);
  CHECK(branching.program.code.at(branch->reconverge).is("bsync"));
}

TEST_CASE("a branch to the end of the kernel becomes a guarded exit") {
  const Lowering result = lower_body("setp.lt.u32 %p1, %t, 40; @%p1 bra $work; ret; $work: mov.u32 %r0, %x;");
  CHECK(result.count("bra") == 0);
  CHECK(result.count_if([](const Instruction& in) { return in.kind == Kind::Exit && in.is_guarded(); }) == 1);
}

TEST_CASE("a loop may spin only if another thread can end it") {
  const auto spins = [](const std::string& test) {
    return lower_body("$top: ld.volatile.global.u32 %r1, [%mine]; add.u32 %r0, %r0, 1;" + test + "@%p1 bra $top;")
        .count_if(std::mem_fn(&Instruction::may_spin));
  };
  CHECK(spins("setp.ne.u32 %p1, %r1, %x;") == 1);
  CHECK(spins("setp.lt.u32 %p1, %r0, %n;") == 0);
}

TEST_CASE("loads start early, as far as 32 registers allow, but never pass a store that could change them") {
  const auto first_batch = [](const std::string& step) {
    const Lowering result = lower_body("mov.b32 %f1, %x;" + for_each_number(1, 60, step) + "mov.b32 %r0, %f1;");
    CHECK(result.program.registers_per_thread <= 32);
    const std::vector<Instruction>& code = result.program.code;
    return count_in({code.begin(), std::ranges::find(code, "max", &Instruction::name)}, "ld");
  };
  CHECK(first_batch("ld.global.f32 %f2, [%mine+{1}]; max.f32 %f1, %f1, %f2;") >= 20);
  CHECK(first_batch("ld.global.f32 %f2, [%mine+{1}]; max.f32 %f1, %f1, %f2; st.global.f32 [%out+400], %f1;") == 2);
}

TEST_CASE("values are spilled only when they outnumber the registers, and more the fewer there are") {
  const Program roomy = lower_body(many_live(50)).program;
  CHECK(roomy.registers_per_thread > 50);
  CHECK(roomy.registers_per_thread <= 64);
  CHECK(roomy.local_bytes == 0);
  u32 reloaded = 0;
  for (const u32 limit : {48, 32, 16}) {
    const Lowering tight = lower_body(many_live(50), {.max_registers = limit});
    CHECK(tight.program.registers_per_thread <= limit);
    CHECK(tight.program.spill_load_bytes == 4 * tight.count(Kind::Load, Space::Local));
    CHECK(tight.program.spill_load_bytes > std::exchange(reloaded, tight.program.spill_load_bytes));
  }
}

TEST_CASE("a kernel's launch bounds limit its registers") {
  const auto [directives, limit] = GENERATE(table<std::string, u32>(
      {{".maxnreg 40", 40}, {".maxntid 1024", 64}, {".maxntid 256 .minnctapersm 8", 32}, {"", 255}}));
  const u32 registers = lower_body(many_live(280), {}, directives).program.registers_per_thread;
  CHECK(registers <= limit);
  CHECK(registers > limit - 8);
}

TEST_CASE("values are saved around a call only if the callee could overwrite them") {
  const auto saved_bytes = [](const std::string& inside) {
    const std::string function =
        ".func (.reg .b32 y) f(.reg .b32 x) { .reg .pred p; .reg .b32 z; mov.b32 y, x;" + inside + "ret; }";
    return lower_body("and.b32 %r1, %t, 3; call (%r2), f, (%r1); add.u32 %r0, %r2, %x;", {}, "", function)
        .program.spill_store_bytes;
  };
  CHECK(saved_bytes("mul.lo.u32 y, x, x;") == 0);
  CHECK(saved_bytes("setp.eq.u32 p, x, 0; @p ret; sub.u32 z, x, 1; call (z), f, (z); add.u32 y, x, z;") == 4);
}

TEST_CASE("random kernels give the same results lowered, under any limit of registers") {
  u32 spilling = 0;
  for (u64 seed = 0; seed < 300; ++seed) {
    CAPTURE(seed);
    const u32 limit = seed % 3 ? 16 + split_mix(seed) % 48 : 255;
    const Target target{
        .register_banks = 2U << seed % 2, .has_uniform_path = seed % 5 != 0, .uniform_loads = seed % 7 == 0};
    const Lowering result = lower_and_run(test::random_kernel(seed), {.target = target, .max_registers = limit});
    REQUIRE(result.lowered.out == result.as_written.out);
    REQUIRE(result.program.registers_per_thread <= limit);
    REQUIRE(result.count_if([](const Instruction& in) { return !in.guard.is_predicate(); }) == 0);
    spilling += result.program.spill_load_bytes > 100;
  }
  CHECK(spilling > 50);
}

}  // namespace warpline::isa::testing
