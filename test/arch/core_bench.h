// Drives modules of a core alone: waves run a few lines of PTX, and fakes stand at the other ends of the ports.
#pragma once

#include "arch/core/ports.h"
#include "isa/compile.h"
#include "test/arch/bench.h"

namespace warpline::arch::testing {

// Notes the cycle from which each wave may go on.
struct FakeScheduler final : SchedulerPort {
  void start(Wave&, Cycle) override {}
  void resume(Wave& wave, ReadyCycle at) override { resumed.emplace_back(&wave, at.cycle()); }
  void note_miss(const Wave&) override { ++misses; }
  void entered_queue(isa::Unit) override { ++queued; }
  void left_queue(isa::Unit) override { --queued; }
  void queued_for_shared(Cycle) override {}

  std::vector<std::pair<Wave*, Cycle>> resumed;
  u32 misses = 0, queued = 0;
};

// Does something in the first cycle, when the ports are bound.
struct Starter final : Module {
  Starter(const sc_core::sc_module_name& name, ChipPartition& partition, std::function<void()> first)
      : Module(name, partition), action(std::move(first)) {
    wake_at(0);
  }
  void tick() override { action(); }

  std::function<void()> action;
};

struct CoreBench : Bench {
  CoreBench() { script.to(memory); }

  // One block of a kernel with this body, which is run as it is written.
  void load(const std::string& body, u32 warps) {
    const auto module = std::make_shared<isa::Module>("k.ptx",
                                                      ".version 7.0\n.target sm_80\n.address_size 64\n.entry k() {\n"
                                                      ".reg .b32 %r<9>; .reg .b64 %base, %a; .reg .f64 %d<3>;\n" +
                                                          body + "\nexit; }");
    program = isa::compile_functional(module, module->kernel_named("k"));
    launch = {.program = &program, .grid = {1}, .block = {kWarpLanes * warps}, .memory = &bytes};
    launch.prepare();
    kernel.emplace(config, launch, 1, Occupancy{1, warps}, KernelContext::Layout{});
    block.start(launch, 0);
    for (u32 index = 0; index < warps; ++index) {
      Wave& wave = waves.emplace_back(1, partition.local_arena);
      wave.kernel = &*kernel;
      wave.next = wave.code = kernel->code.data();
      wave.launch = kernel->number;
      wave.slot = index;
      wave.make_room(program, partition.local_arena, partition.arena);
      wave.warps[0].start(block, index, wave.registers, wave.predicates);
      wave.warps[0].slot = index;
    }
  }
  void run_from(std::function<void()> first) {
    const Starter starter("starter", partition, std::move(first));
    run();
  }

  PlainMemory memory{"memory", partition, bytes};
  isa::Program program;
  isa::Launch launch;
  std::optional<KernelContext> kernel;
  isa::Block block;
  std::deque<Wave> waves;
};

}  // namespace warpline::arch::testing
