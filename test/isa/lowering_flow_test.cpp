// The passes that move code and give it registers. `lower_body` also checks results and the count of PTX instructions.
#include <set>

#include "isa/kernel_reader.h"
#include "isa/lower/liveness.h"
#include "test/isa/lowering.h"

namespace warpline::isa::testing {
namespace {

size_t count_in(std::span<const Instruction> code, std::string_view opcode) {
  return std::ranges::count(code, opcode, &Instruction::name);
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

TEST_CASE("a counter of 64 bits counts a loop too") {
  const Lowering result = lower_body(
      "cvt.u64.u32 %d1, %t; add.u64 %d1, %d1, 0xfffffff0; mov.u64 %d2, 0xffffffef; $top: ld.global.u32 %r3, [%mine];"
      "mad.lo.u32 %r0, %r0, 3, %r3; add.u64 %mine, %mine, 4; add.u64 %d2, %d2, 1; setp.lt.u64 %p1, %d2, %d1; @%p1 bra "
      "$top;");
  CHECK(count_in(result.loop(), "ld") == 4);
}

TEST_CASE("a known number of turns is laid out in full if it is small, and otherwise many at a time") {
  const auto [ending, in_all, in_loop] = GENERATE(table<std::string, size_t, size_t>({
      {"add.s32 %r1, %r1, 1; setp.lt.s32 %p1, %r1, 30; @%p1 bra $top;", 32, 0},
      {"add.s32 %r1, %r1, 3; setp.le.s32 %p1, %r1, 4; @%p1 bra $top;", 3, 0},
      {"add.s32 %r1, %r1, -2; setp.lt.s32 %p1, %r1, -10; @!%p1 bra $top;", 5, 0},
      {"add.s32 %r1, %r1, 5; setp.gt.s32 %p1, 0, %r1; @%p1 bra $top;", 1, 0},
      {"add.s32 %r1, %r1, 1; setp.ne.s32 %p1, %r1, 1000; @%p1 bra $top;", 64 + 1002 % 64, 64},
  }));
  CAPTURE(ending);
  const Lowering result = lower_body(
      "mov.u32 %r1, -2; $top: ld.global.u32 %r3, [%mine]; mad.lo.u32 %r0, %r0, 3, %r3; add.u64 %mine, %mine, 4;" +
      ending);
  CHECK(result.count("ld") == 1 + in_all);
  CHECK(count_in(result.loop(), "ld") == in_loop);
}

TEST_CASE("a loop yields if it has a load that others can change, and its end depends on one") {
  const auto yields = [](const std::string& before, const std::string& test, const CompileOptions& options) {
    const std::string body = "and.b32 %r2, %t, 7;" + before +
                             "$top: .pragma \"nounroll\"; ld.global.u32 %r1, [%mine];" +
                             "add.u64 %mine, %mine, 4; add.u32 %r0, %r0, 1;" + test + "@%p1 bra $top;";
    return lower_and_run({kernel_of(body), 1, 64, 4096, 128}, options).count("yield");
  };
  const std::string walk = "setp.lt.s32 %p1, %r1, 0;", counted = "setp.lt.u32 %p1, %r0, %r2;";
  const CompileOptions bypassed{.load_cache = LoadCache::Cg};
  CHECK(yields("", walk, {}) == 0);
  CHECK(yields("", walk, bypassed) == 1);
  CHECK(yields("", walk, {.load_cache = LoadCache::Ca}) == 1);
  CHECK(yields("", walk, {.load_cache = LoadCache::Cs}) == 0);
  CHECK(yields("", walk, {.target = {.independent_threads = false}, .load_cache = LoadCache::Cg}) == 0);
  CHECK(yields("", counted, bypassed) == 0);
  CHECK(yields("and.b32 %r2, %x, 7;", counted, bypassed) == 1);
}

TEST_CASE("lanes that leave a yielding loop in different turns stay apart") {
  const auto active_after = [](const std::string& load) {
    const Lowering result = lower_and_run({kernel_of("and.b32 %r2, %t, 3; $top:" + load +
                                                     ".u32 %r1, [%mine];"
                                                     "and.b32 %r1, %r1, 0x80000000; shr.u32 %r1, %r1, 31; and.b32 %r1, "
                                                     "%r1, %n; add.s32 %r2, %r2, %r1; add.s32 %r2, %r2, -1;"
                                                     "setp.ge.s32 %p1, %r2, 0; @%p1 bra $top; activemask.b32 %r0;"),
                                           1, 64, 4096, 128});
    return result.lowered.out[1];
  };
  CHECK(active_after("ld.global") == 0xFFFFFFFF);
  CHECK(active_after("ld.global.cg") == 0x22222222);
}

TEST_CASE("lanes that yield at the same instruction go on together") {
  // Odd and even lanes leave the first loop apart, and then take the same turns of the second.
  const auto loop = [](const std::string& label, const std::string& turns) {
    return turns + label +
           ": .pragma \"nounroll\"; ld.global.cg.u32 %r1, [%mine]; shr.u32 %r1, %r1, 31; and.b32 %r1, %r1, %n;"
           "add.s32 %r2, %r2, %r1; add.s32 %r2, %r2, -1; setp.ge.s32 %p1, %r2, 0; @%p1 bra " +
           label + ";";
  };
  const std::string first = loop("$first", "and.b32 %r2, %t, 1;");
  const auto active_after = [](const std::string& loops) {
    return lower_and_run({kernel_of(loops + "activemask.b32 %r0;"), 1, 64, 4096, 128}).lowered.out[1];
  };
  CHECK(active_after(first) == 0xAAAAAAAA);
  CHECK(active_after(first + loop("$second", "mov.b32 %r2, 4;")) == 0xFFFFFFFF);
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

TEST_CASE("in a loop, a longer arm runs under a guard if it has a load") {
  const auto branches = [](const std::string& first) {
    return lower_body("$top: setp.lt.u32 %p1, %t, %r0; @%p1 bra $over;" + first +
                      for_each_number(1, 12, "mad.lo.u32 %x, %x, %x, %r0;") +
                      "$over: mad.lo.u32 %r0, %r0, 2, 1; setp.lt.u32 %p1, %r0, %n; @%p1 bra $top; mov.u32 %r0, %x;")
        .count("bra");
  };
  CHECK(branches("") == 2);
  CHECK(branches("ld.global.u32 %r1, [%mine+4]; xor.b32 %x, %x, %r1;") == 1);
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
  const std::string unless_same = "setp.ne.u32 %p2, %r1, %x; @%p2 bra $over;";
  CHECK(spins("setp.ne.u32 %p1, %r1, %x;") == 1);
  CHECK(spins(unless_same + "mov.u32 %r0, 0; $over: setp.ne.u32 %p1, %r0, 0;") == 1);
  CHECK(spins("st.global.u32 [%mine], %r1; ld.global.u32 %r2, [%mine]; setp.ne.u32 %p1, %r2, %x;") == 1);
  CHECK(spins("setp.lt.u32 %p1, %r0, %n;") == 0);
  CHECK(spins(unless_same + "mov.u32 %x, 0; $over: setp.lt.u32 %p1, %r0, %n;") == 0);
}

TEST_CASE("a matrix instruction stays behind the barrier that it follows") {
  const std::string barrier = GENERATE("bar.sync 0;", "bar.warp.sync -1;");
  const Lowering result =
      lower_body("ld.global.u32 %r5, [%mine+4]; st.global.u32 [%mine], %x; setp.eq.u32 %p1, %r5, 3; @%p1 membar.gl;" +
                 barrier + "mma.sync.aligned.m8n8k16.row.col.s32.u8.u8.s32 {%r0, %r1}, {%t}, {%t}, {%t, %t};");
  const std::vector<Instruction>& code = result.program.code;
  CHECK(std::ranges::find_if(code, [](const Instruction& in) { return in.name.starts_with("bar"); }) <
        std::ranges::find(code, "mma", &Instruction::name));
}

TEST_CASE("a variable that some path leaves unset is not live before anything could set it") {
  GlobalMemory memory;
  const auto module =
      load_ptx(kernel_around(for_each_number(1, 30,
                                             "setp.eq.u32 %p1, %t, {0}; @%p1 bra $a{0}; mov.u32 %r{0}, %t;"
                                             "$a{0}: add.u32 %r0, %r0, %r{0};")),
               memory);
  const Function function = read_kernel(module, module->kernel_named("k")).functions[0];
  for (const lower::Indices& live : lower::Liveness(function, lower::FlowGraph(function)).out) CHECK(live.size() <= 6);
}

TEST_CASE("loops may be nested a thousand deep, and no deeper") {
  const auto nest = [](u32 depth) {
    std::string text = for_each_number(1, depth, "$a{0}: add.u32 %r0, %r0, 1;") + "setp.eq.u32 %p1, %r0, 0;";
    while (depth > 0) text += fmt::format("@%p1 bra $a{};", depth--);
    return text;
  };
  CHECK(lower_body(nest(1000)).lowered.out[0] == 1000);
  CHECK_THROWS_WITH(lower_body(nest(1001)), Catch::Contains("test.ptx:2") && Catch::Contains("1000 deep"));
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

TEST_CASE("the two levels of a gather overlap, within 32 registers") {
  const Lowering result = lower_body(
      for_each_number(1, 16,
                      "ld.global.u8 %r1, [%mine+{1}]; mad.wide.u32 %d1, %r1, 4, %in; ld.global.u32 %r2, [%d1];"
                      "ld.global.u32 %r3, [%mine+{1}00]; mad.lo.u32 %r0, %r2, %r3, %r0;"));
  // Waiting for one load is taken to be enough for all those before it.
  std::set<Operand> in_flight;
  u32 waits = 0;
  for (const Instruction& in : result.program.code) {
    if (std::ranges::any_of(in.src, [&](Operand use) { return in_flight.contains(use); })) {
      ++waits;
      in_flight.clear();
    }
    if (in.is("ld")) in_flight.insert(in.dst[0]);
  }
  CHECK(result.program.registers_per_thread <= 32);
  CHECK(waits <= 6);
}

}  // namespace warpline::isa::testing
