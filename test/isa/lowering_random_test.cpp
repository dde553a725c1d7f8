// Random kernels, as written and lowered.
#include <set>

#include "isa/kernel_reader.h"
#include "isa/ops/pattern.h"
#include "test/isa/lowering.h"

namespace warpline::isa::testing {
namespace {

constexpr u64 kSeeds = 300;

// Operations are of one class if they are of one family, and the passes are told the same about them.
auto class_of(const Form& form) {
  const Effects& is = form.effects;
  return std::tuple(is.reads, is.writes, is.fences, is.lanes, bool{is.polls}, bool{is.pauses}, bool{is.extends},
                    bool{is.accumulates_late});
}

}  // namespace

TEST_CASE("random kernels give the same results lowered, under any limit of registers") {
  u32 spilling = 0;
  for (u64 seed = 0; seed < kSeeds; ++seed) {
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

TEST_CASE("the random kernels have every class of operation in the table") {
  std::set<const Form*> drawn;
  for (u64 seed = 0; seed < kSeeds; ++seed) {
    GlobalMemory memory;
    const auto module = load_ptx(test::random_kernel(seed).ptx, memory);
    const Kernel kernel = read_kernel(module, module->kernel_named("k"));
    for (const Origin& origin : kernel.origins) drawn.insert(decode(origin.opcode).form);
  }
  for (const Family& family : all_families()) {
    for (const Form& form : family.forms) {
      INFO("add an operation like " << form.pattern << " to test/support/random_kernel.h");
      CHECK(std::ranges::any_of(family.forms, [&](const Form& other) {
        return drawn.contains(&other) && class_of(other) == class_of(form);
      }));
    }
  }
}

}  // namespace warpline::isa::testing
