// What is kept in registers, and what happens when they run out. `lower_body` also checks results.
#include "test/isa/lowering.h"

namespace warpline::isa::testing {
namespace {

// A loop that keeps `values` words alive.
std::string many_live(u32 values) {
  return for_each_number(1, values, "mul.lo.u32 %r{0}, %x, {0}1;") + "mov.u32 %x, 3; $top: .pragma \"nounroll\";" +
         for_each_number(1, values, "mad.lo.u32 %r{0}, %r{0}, %r{0}, %t;") +
         "sub.u32 %x, %x, 1; setp.ne.u32 %p1, %x, 0; @%p1 bra $top;" +
         for_each_number(1, values, "xor.b32 %r0, %r0, %r{0};");
}

}  // namespace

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

TEST_CASE("the more values have to be spilled, the more follow for the sake of early reloads") {
  const auto slots_at = [](u32 limit) {
    return lower_body(many_live(50), {.max_registers = limit}).program.local_bytes / 4;
  };
  u32 enough = 64;
  while (slots_at(enough - 1) == 0) --enough;
  CHECK(slots_at(enough - 2) <= 6);
  CHECK(slots_at(enough - 30) >= 38);
}

TEST_CASE("in a crowded block, arithmetic does not take the last registers to start early") {
  // Whether most products wait for the shift just before them.
  const auto is_serial = [](u32 values) {
    const std::string body = for_each_number(1, values, "ld.volatile.global.u32 %r{0}, [%in];") +
                             "$top: .pragma \"nounroll\";" +
                             for_each_number(1, values, "shr.u32 %r0, %r{0}, 3; mad.lo.u32 %r{0}, %r{0}, %t, %r0;") +
                             "sub.u32 %x, %x, 1; setp.ne.u32 %p1, %x, 0; @%p1 bra $top;" +
                             for_each_number(1, values, "xor.b32 %r0, %r0, %r{0};");
    const std::vector<Instruction> code = lower_body("mov.b32 %x, %n;" + body).program.code;
    u32 waits = 0;
    for (size_t at = 1; at < code.size(); ++at)
      waits += code[at - 1].is("shr") && std::ranges::count(code[at].src, code[at - 1].dst[0]);
    return waits > values / 2;
  };
  // Registers come in eights, so these leave each number of them spare.
  const auto serial = std::ranges::count_if(std::views::iota(41U, 49U), is_serial);
  CHECK(serial >= 4);
  CHECK(serial <= 6);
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

TEST_CASE("a call that is seldom made spills only on its own path") {
  const std::string callee = ".func (.reg .b32 y) f(.reg .b32 x) { .reg .b32 v<21>; mov.b32 y, 0;" +
                             for_each_number(1, 20, "ld.volatile.shared.u32 v{0}, [x];") +
                             for_each_number(1, 20, "st.volatile.shared.u32 [x], v{0};") + "ret; }";
  const Lowering result = lower_body(for_each_number(1, 20, "ld.volatile.global.u32 %r{0}, [%mine];") +
                                         "setp.ne.u32 %p1, %t, 99; @%p1 bra $over; call (%r0), f, (%t); $over:" +
                                         for_each_number(1, 20, "st.volatile.global.u32 [%mine], %r{0};"),
                                     {.max_registers = 32}, "", callee);
  const std::vector<Instruction>& code = result.program.code;
  const auto branch = std::ranges::find(code, Kind::Branch, &Instruction::kind);
  const auto spills = std::count_if(branch, code.begin() + branch->targets[0], std::mem_fn(&Instruction::is_spill));
  CHECK(spills > 20);
  CHECK(result.count_if(std::mem_fn(&Instruction::is_spill)) == size_t(spills));
}

TEST_CASE("a double is spilled in one access, and values that are never live together share a slot") {
  const auto phase = [](u32 first) {
    return for_each_number(first, first + 19, ".reg .f64 v{0}; ld.volatile.global.f64 v{0}, [%in+{1}0];") +
           for_each_number(first, first + 19, "st.volatile.global.f64 [%in+{1}0], v{0};");
  };
  const Lowering once = lower_body(phase(1), {.max_registers = 24});
  const Lowering twice = lower_body(phase(1) + phase(21), {.max_registers = 24});
  CHECK(once.count_if([](const Instruction& in) { return in.is_spill && in.bytes == 8; }) >= 20);
  CHECK(twice.program.spill_store_bytes > 1.8 * once.program.spill_store_bytes);
  CHECK(twice.program.local_bytes <= once.program.local_bytes + 8);
}

TEST_CASE("an address is computed again rather than spilled") {
  const Program program = lower_body(for_each_number(1, 30,
                                                     ".reg .b64 a{0}; mad.wide.u32 a{0}, %t, {1}, %in;"
                                                     "ld.volatile.global.u32 %r0, [a{0}];") +
                                         for_each_number(1, 30, "ld.volatile.global.u32 %r0, [a{0}];"),
                                     {.max_registers = 24})
                              .program;
  CHECK(program.registers_per_thread <= 24);
  CHECK(program.local_bytes == 0);
}

TEST_CASE("a kernel that asks for it spills to shared memory first") {
  const auto lower = [](const std::string& pragma) {
    return lower_body(pragma + many_live(70), {}, ".maxntid 64 .maxnreg 40");
  };
  const Lowering local = lower(""), shared = lower(".pragma \"enable_smem_spilling\";");
  CHECK(shared.program.static_shared_bytes == 20 * 4 * 64);
  CHECK(shared.program.registers_per_thread <= 40);
  CHECK(shared.count(Kind::Store, Space::Shared) >= 20);
  CHECK(shared.count(Kind::Store, Space::Shared) + shared.count(Kind::Store, Space::Local) ==
        local.count(Kind::Store, Space::Local));
}

TEST_CASE("a binary's count of registers is the budget, and never a reason to spill") {
  const auto first_batch = [](u32 known) {
    const Program program =
        lower_body("mov.b32 %f1, %x;" +
                       for_each_number(1, 60, "ld.global.f32 %f2, [%mine+{1}]; max.f32 %f1, %f1, %f2;") +
                       "mov.b32 %r0, %f1;",
                   {.known_registers = known})
            .program;
    CHECK(program.registers_per_thread == known);
    const auto first_use = std::ranges::find(program.code, "max", &Instruction::name);
    return std::count_if(program.code.begin(), first_use, [](const Instruction& in) { return in.is("ld"); });
  };
  CHECK(first_batch(16) < 13);
  CHECK(first_batch(56) > 40);
  CHECK(lower_body(many_live(50), {.known_registers = 40}).program.local_bytes == 0);
}

TEST_CASE("a private array of up to 14 words stays in registers, and is still checked") {
  const auto lower_array = [](u32 words, u32 indices) {
    return lower_body(fmt::format(".local .b32 a[{}];", words) +
                      for_each_number(0, words - 1, "add.u32 %r1, %x, {0}; st.local.u32 [a+{1}], %r1;") +
                      fmt::format("rem.u32 %r1, %t, {}; mov.u32 %r2, a; mad.lo.u32 %r1, %r1, 4, %r2;", indices) +
                      "ld.local.u32 %r3, [%r1]; setp.lt.s32 %p1, %x, 0; @%p1 st.local.u32 [%r1], %t;"
                      "ld.local.u32 %r0, [a+4]; add.u32 %r0, %r0, %r3;");
  };
  CHECK(lower_array(14, 14).program.local_bytes == 0);
  CHECK(lower_array(15, 15).program.local_bytes == 60);

  const std::string overrun =
      kernel_of(".local .b32 a[8]; shl.b32 %r1, %t, 2; st.local.u32 [%r1], %t; ld.local.u32 %r0, [a];");
  CHECK_THROWS_WITH(lower_and_run({overrun, 1, 64, 4096, 128}),
                    Catch::Contains("thread (8,0,0)") && Catch::Contains("in 32 bytes of local memory"));
}

}  // namespace warpline::isa::testing
