#include "arch/core/scheduler.h"

#include <catch2/catch.hpp>

#include "arch/core/register_file.h"
#include "arch/core/shared_memory.h"
#include "test/arch/core_bench.h"

namespace warpline::arch::testing {
namespace {

// The rest of a core, for kernels that only compute.
struct FakeCore final : CorePort, MemoryPipelinePort, FetchPort, Observer {
  void wave_ended(Wave&) override { ++ended; }
  void call_host(Wave&, const WaveLanes&) override {}
  ReadyCycle count_arrival(Wave&) override { return {}; }
  bool issue(Wave&, const WaveLanes&) override { return false; }
  void fence(Wave&, bool) override {}
  ReadyCycle fetch(Wave&, u32) override { return {}; }
  void invalidate() override {}
  void issued(const IssueEvent& event) override {
    if (event.in.is("add")) additions.push_back(event.cycle);
  }

  u32 ended = 0;
  std::vector<Cycle> additions;
};

struct SchedulerBench : CoreBench {
  SchedulerBench() { config.registers.reads_per_bank = 8; }

  // Returns the cycles in which additions issued, from the first on.
  std::vector<Cycle> issue(const std::string& body, u32 warps = 1) {
    load(body, warps);
    observers.all = {&core};
    Scheduler scheduler("scheduler", partition, environment());
    RegisterFile registers("registers", partition, config.registers);
    SharedMemory shared("shared", partition, environment());
    scheduler.core(core);
    scheduler.registers(registers);
    scheduler.shared_memory(shared);
    scheduler.memory(core);
    scheduler.instructions(core);
    scheduler.constants(core);
    run_from([&] {
      for (Wave& wave : waves) scheduler.start(wave, 0);
    });
    std::vector<Cycle> cycles = core.additions;
    for (Cycle& cycle : cycles) cycle -= core.additions.front();
    return cycles;
  }

  FakeCore core;
};

using Cycles = std::vector<Cycle>;
const std::string kChain = "add.u32 %r0, %r0, 1; add.u32 %r0, %r0, 1;";
const std::string kIndependent = "add.u32 %r0, %r0, 1; add.u32 %r1, %r1, 1; add.u32 %r2, %r2, 1;";

// Issues nothing before a cycle, and notes what it is shown.
template <Cycle kFrom>
struct Late final : WarpScheduler {
  Late(const Context&, const Environment& of_scheduler) : environment(of_scheduler) {}
  u32 pick(WaveMask ready, WaveMask) override {
    if (environment.now() < kFrom) return kNone;
    story += std::string(waves().next_instruction(0).name) + ' ';
    return std::countr_zero(ready);
  }
  void ended(u32) override { story += "ended"; }

  Environment environment;
  static inline std::string story;
};

}  // namespace

TEST_CASE_METHOD(SchedulerBench, "an instruction waits for its operand's latency, which another wave can fill") {
  config.pipes[0].latency = 6;
  CHECK(issue(kChain, 2) == Cycles{0, 1, 6, 8});  // the first wave's exit takes cycle 7
  CHECK(partition.counters[Stall::Dependency] == 4);
  CHECK(core.ended == 2);
}

TEST_CASE_METHOD(SchedulerBench, "a result takes longer to reach another pipe than its own") {
  config.core.forwarding_latency = 3;
  const bool crosses = GENERATE(false, true);
  const Cycles cycles = issue(crosses ? "add.u32 %r0, %r0, 1; add.f32 %r0, %r0, %r0;" : kChain);
  CHECK(cycles == Cycles{0, config.pipes[0].latency + (crosses ? 3U : 0U)});
}

TEST_CASE_METHOD(SchedulerBench, "only a branch that splits its warp costs the divergence latency") {
  config.core.divergence_latency = 100;
  const u32 lanes = GENERATE(0, 16, 32);
  const Cycles cycles =
      issue(fmt::format(".reg .pred %p; mov.u32 %r1, %laneid; setp.lt.u32 %p, %r1, {};"
                        "add.u32 %r0, %r0, 1; @%p bra $over; xor.b32 %r1, %r1, 1;"
                        "$over: add.u32 %r2, %r2, 1;",
                        lanes));
  REQUIRE(cycles.size() == 2);
  CHECK((cycles[1] > 100) == (lanes == 16));
}

TEST_CASE_METHOD(Bench, "a scheduler gives the load/store unit an instruction only every few cycles") {
  const u32 cycles = config.load_store.issue_cycles = GENERATE(2, 4);
  FunctionalUnits units(config, partition.counters, partition.local_arena);
  units.enter_queue(isa::Unit::Memory, 10);
  CHECK(units.free_at(static_cast<size_t>(isa::Unit::Memory)) == 10 + cycles);
}

TEST_CASE_METHOD(SchedulerBench, "a pipe of half a warp's width takes an instruction every other cycle") {
  config.pipes[0].lanes = 16;
  CHECK(issue(kIndependent) == Cycles{0, 2, 4});
  CHECK(partition.counters[Stall::Pipe] == 2);
  CHECK(partition.counters[isa::Unit::Integer] == 3);
  CHECK(partition.counters[busy_pipe(0)] == 6 * Throughput::kOneCycle);
}

TEST_CASE_METHOD(SchedulerBench, "a scheduler of width two issues two independent instructions in a cycle") {
  config.core.issue_width = 2;
  config.pipes[0].lanes = 64;
  CHECK(issue(kIndependent) == Cycles{0, 0, 1});
}

TEST_CASE_METHOD(SchedulerBench, "a policy sees each next instruction and the end, and its throttling is counted") {
  Registry<WarpScheduler>::add<Late<11>>(config.core.scheduler = "late");
  issue(kChain);
  CHECK(Late<11>::story == "add add exit ended");
  CHECK(partition.counters[Stall::Throttled] == 10);
}

TEST_CASE_METHOD(SchedulerBench, "a policy that never issues is reported") {
  Registry<WarpScheduler>::add<Late<kNever>>(config.core.scheduler = "never");
  CHECK_THROWS_WITH(issue(kChain, 3), Catch::Contains("'never' has issued nothing") && Catch::Contains("3 waves"));
}

}  // namespace warpline::arch::testing
