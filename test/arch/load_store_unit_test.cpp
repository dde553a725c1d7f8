#include "arch/core/lsu/load_store_unit.h"

#include <fmt/format.h>

#include <catch2/catch.hpp>

#include "arch/core/lsu/memory_pipeline.h"
#include "arch/core/shared_memory.h"
#include "test/arch/core_bench.h"

namespace warpline::arch::testing {
namespace {

struct UnitBench : CoreBench {
  // Issues, in cycle 0, a load by each wave of the words that are `stride` bytes apart; then perhaps a fence.
  void issue_loads(u32 stride, u32 warps = 1, bool then_fence = false) {
    load(fmt::format("mov.u32 %r0, %laneid; mad.wide.u32 %a, %r0, {}, {}; ld.global.u32 %r1, [%a]; {}", stride, base,
                     afterwards),
         warps);
    SharedMemory shared("shared", partition, environment());
    MemoryPipeline pipeline("pipeline", partition, config);
    LoadStoreUnit unit("unit", partition, environment(), isa::Unit::Memory);
    for (auto* port : {&pipeline.load_store_unit, &pipeline.texture_unit, &pipeline.constant_unit}) port->bind(unit);
    pipeline.shared_memory(shared);
    pipeline.schedulers(scheduler);
    unit.cache(memory);
    unit.pipeline(pipeline);
    unit.shared_memory(shared);
    run_from([&] {
      for (Wave& wave : waves) {
        for (; !wave.next->in->is_access(); ++wave.next)
          wave.next->in->execute(*wave.next->in, wave.warps[0], kAllLanes);
        pipeline.issue(wave, {kAllLanes});
      }
      if (then_fence) pipeline.fence(waves[0], false);
    });
  }
  Cycle result_ready(u32 wave = 0) const { return waves[wave].scoreboard.operands_ready(*waves[wave].next).cycle(); }

  FakeScheduler scheduler;
  std::string afterwards;
};

}  // namespace

TEST_CASE_METHOD(UnitBench, "a load makes a request for each line, which knows its launch, warp and PC") {
  const u32 stride = GENERATE(4, 8, 128);
  issue_loads(stride, 2);
  CHECK(memory.requests.size() == 2 * stride / 4);
  const Request& last = memory.requests.back();
  CHECK(std::tuple(last.launch, last.warp, last.pc) == std::tuple(1, 1, waves[1].next->pc));
  CHECK(waves[1].warps[0].row(waves[1].next->in->dst[0])[31] == 31 * stride / 4);
  CHECK(std::tuple(scheduler.misses, scheduler.queued) == std::tuple(2, 0));
}

TEST_CASE_METHOD(UnitBench, "each bank of the tags looks up one line in a cycle, and the next instruction waits") {
  const u32 banks = config.load_store.tag_banks = GENERATE(1, 4);
  issue_loads(128, 2);
  CHECK(result_ready(0) == PlainMemory::kLatency + config.load_store.latency + 32 / banks - 1);
  CHECK(result_ready(1) == result_ready(0) + 32 / banks);
  CHECK(partition.counters[Counter::GlobalLoadLatency] == result_ready(0) + result_ready(1));
}

TEST_CASE_METHOD(UnitBench, "a load's address may be overwritten only once its turn in the unit has come") {
  const u32 latency = config.load_store.source_latency = GENERATE(0, 10);
  afterwards = "mov.b64 %a, 0;";
  issue_loads(128, 2);
  const auto may_overwrite = [](const Wave& wave) { return wave.scoreboard.operands_ready(wave.next[1]).cycle(); };
  CHECK(may_overwrite(waves[0]) == latency);
  CHECK(may_overwrite(waves[1]) == (latency ? 32 + latency : 0));
  CHECK(waves[1].loads_in_flight == 0);
}

TEST_CASE_METHOD(CoreBench, "warps' local memory lies a whole stack apart, however little of it they use") {
  config.load_store.stack_bytes = 1024;
  const auto stride_for = [&](u32 bytes) {
    program.local_bytes = bytes;
    return KernelContext::local_bytes_per_warp(config, program) / kWarpLanes;
  };
  CHECK(std::tuple(stride_for(0), stride_for(8), stride_for(2000)) == std::tuple(0, 1024, 2000));
}

TEST_CASE_METHOD(UnitBench, "the unit has only so many requests in flight") {
  config.load_store.max_outstanding = 1;
  issue_loads(12);
  CHECK(result_ready() == 3 * PlainMemory::kLatency + 2 + config.load_store.latency + 2);
}

TEST_CASE_METHOD(UnitBench, "a fence waits for the earlier accesses of every wave") {
  config.core.fence_latency = 7;
  issue_loads(4, 3, true);
  REQUIRE(scheduler.resumed.size() == 1);
  CHECK(scheduler.resumed[0].second == 2 + PlainMemory::kLatency + 7);
}

}  // namespace warpline::arch::testing
