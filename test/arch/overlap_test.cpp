// Launches that share the GPU.
#include <catch2/catch.hpp>
#include <deque>
#include <numeric>

#include "arch/gpu.h"

namespace warpline::arch::testing {
namespace {

// Each thread adds up `turns` words that lie a line apart, keeping the sum in local memory, and stores it.
constexpr std::string_view kSum = R"(.version 7.0
.target sm_80
.address_size 64
.entry k(.param .u64 data, .param .u64 out, .param .u32 turns) {
  .local .u32 sums[2]; .reg .b32 %i, %n, %x, %y; .reg .b64 %a, %l; .reg .pred %p;
  mov.u32 %i, %ctaid.x; mov.u32 %x, %ntid.x; mov.u32 %y, %tid.x; mad.lo.u32 %i, %i, %x, %y;
  and.b32 %x, %i, 1; mov.u64 %l, sums; mad.wide.u32 %l, %x, 4, %l; st.local.u32 [%l], %i;
  ld.param.u64 %a, [data]; ld.param.u32 %n, [turns];
again:
  ld.global.u32 %x, [%a]; ld.volatile.local.u32 %y, [%l]; add.u32 %y, %y, %x; st.volatile.local.u32 [%l], %y;
  add.u64 %a, %a, 128; sub.u32 %n, %n, 1; setp.ne.u32 %p, %n, 0; @%p bra again;
  ld.param.u64 %a, [out]; mad.wide.u32 %a, %i, 4, %a; st.global.u32 [%a], %y;
  ret;
})";

struct OverlapBench {
  struct Arguments {
    u64 data, out;
    u32 turns;
  };

  explicit OverlapBench(u32 threads = 1) {
    config.cores = 6;
    config.clusters = 2;
    config.l1.size_kib = 2;
    config.constant.size_kib = config.instruction.size_kib = 2;
    gpu.emplace(config, memory, GpuOptions{.threads = threads});
    std::memset(memory.host(data), 1, 1 << 16);
  }

  const isa::Launch& prepare(u32 blocks, u32 turns, u32 shared_bytes = 0) {
    const Arguments arguments{data, memory.allocate(u64{4} * 64 * blocks, "out").address, turns};
    const u64 parameters = memory.allocate(sizeof arguments, "parameters", 256, true).address;
    std::memcpy(memory.host(parameters), &arguments, sizeof arguments);
    isa::Launch& launch = launches.emplace_back(isa::Launch{.program = &program,
                                                            .grid = {blocks},
                                                            .block = {64},
                                                            .dynamic_shared_bytes = shared_bytes,
                                                            .memory = &memory,
                                                            .parameter_base = parameters});
    launch.prepare();
    return launch;
  }
  bool is_right(const isa::Launch& launch) {
    Arguments arguments{};
    std::memcpy(&arguments, memory.host(launch.parameter_base), sizeof arguments);
    std::vector<u32> sums(64 * launch.grid.volume()), expected(sums.size());
    std::memcpy(sums.data(), memory.host(arguments.out), 4 * sums.size());
    std::iota(expected.begin(), expected.end(), 0x01010101 * arguments.turns);
    return sums == expected;
  }

  GpuConfig config;
  isa::GlobalMemory memory;
  const u64 data = memory.allocate(1 << 16, "data").address;
  std::shared_ptr<isa::Module> module = std::make_shared<isa::Module>("k.ptx", std::string(kSum));
  isa::Program program = isa::compile(module, module->kernel_named("k"), {config.target()});
  std::deque<isa::Launch> launches;
  std::optional<Gpu> gpu;
};

// Starts a random launch every 1,000 cycles, looking in every `step`. Returns the times of each.
auto overlap_randomly(u64 seed, Cycle step, u32 threads) {
  OverlapBench bench(threads);
  std::map<u64, std::pair<Cycle, u64>> results;
  const auto run_for = [&](Cycle cycles) {
    while (cycles > 0 && !bench.gpu->is_idle()) {
      const Gpu::Progress progress = bench.gpu->run_for(std::min(step, cycles));
      cycles -= std::min(cycles, progress.cycles);
      for (const auto& [launch, result] : progress.ended) {
        CHECK(bench.is_right(*launch));
        CHECK(result.counters[Counter::Blocks] == launch->grid.volume());
        CHECK(result.counters[Counter::GlobalStoreSectors] == 8 * launch->grid.volume());
        results[launch->parameter_base] = {result.cycles, result.counters[Counter::WarpCycles]};
      }
    }
  };
  for (u64 index = 0; index < 8; ++index) {
    const u64 dice = split_mix(seed, index);
    bench.gpu->start(bench.prepare(dice % 4 ? 1 + dice / 4 % 8 : 150, 1 + dice / 32 % 20),
                     {.priority = -static_cast<int>(dice >> 63)});
    run_for(1000);
  }
  run_for(kNever);
  REQUIRE(results.size() == 8);
  return results;
}

}  // namespace

TEST_CASE_METHOD(OverlapBench, "small launches run side by side, each with its own counters") {
  const LaunchResult alone = gpu->run(prepare(1, 100));
  gpu->flush();
  for (u32 count = 0; count < 3; ++count) gpu->start(prepare(1, 100));
  Cycle cycles = 0;
  while (!gpu->is_idle()) {
    const Gpu::Progress progress = gpu->run_for();
    cycles += progress.cycles;
    for (const auto& [launch, result] : progress.ended) {
      CHECK(is_right(*launch));
      for (const Counter counter : {Counter::WarpInstructions, Counter::GlobalLoadSectors, Counter::LocalStoreSectors})
        CHECK(result.counters[counter] == alone.counters[counter]);
    }
  }
  CHECK(cycles < alone.kernel_cycles * 5 / 4);
}

TEST_CASE("overlapping launches give the same values and cycles in steps of any length, on any number of threads") {
  const u64 seed = GENERATE(1, 2, 3, 4);
  CHECK((overlap_randomly(seed, kNever, 1) == overlap_randomly(seed, 77, 2)));
}

TEST_CASE_METHOD(OverlapBench, "a launch waits for an idle GPU if it needs another carve-out, or is watched") {
  config.shared.sizes_kib = {16, 48};
  gpu.reset();
  gpu.emplace(config, memory);
  gpu->start(prepare(1, 10));
  CHECK(gpu->can_start(prepare(1, 10, 16 << 10)));
  CHECK(!gpu->can_start(prepare(1, 10, 17 << 10)));
  Observer observer;
  gpu->add_observer(observer);
  CHECK(!gpu->can_start(prepare(1, 10)));
}

}  // namespace warpline::arch::testing
