#include "arch/core/fetch_unit.h"

#include <catch2/catch.hpp>

#include "arch/cache/private_cache.h"
#include "test/arch/core_bench.h"

namespace warpline::arch::testing {

TEST_CASE_METHOD(CoreBench, "waves that miss in the instruction cache are resumed together, and a hit costs nothing") {
  config.instruction = {.size_kib = 4, .sector_bytes = 128, .latency = 0};
  load("", 2);
  FakeScheduler scheduler;
  PrivateCache cache("cache", partition, environment(), traits_of(config, Level::Instruction), bytes, listeners);
  FetchUnit unit("unit", partition, config.instruction, Client::Instruction);
  cache.lower(memory);
  unit.cache(cache);
  unit.schedulers(scheduler);
  const auto line = static_cast<u32>(base / 128);
  run_from([&] {
    for (Wave& wave : waves) CHECK(unit.fetch(wave, line).is_pending());
  });
  CHECK(scheduler.resumed ==
        decltype(scheduler.resumed){{&waves[0], PlainMemory::kLatency}, {&waves[1], PlainMemory::kLatency}});
  CHECK(memory.requests.size() == 1);

  const u64 asked = count(Level::Instruction, CacheCounter::ReadSectors);
  CHECK(unit.fetch(waves[0], line).cycle() == 0);
  CHECK(count(Level::Instruction, CacheCounter::ReadSectors) == asked);  // the unit holds the last few lines
  unit.invalidate();
  CHECK(unit.fetch(waves[0], line).cycle() == partition.now());
  CHECK(count(Level::Instruction, CacheCounter::ReadSectors) == asked + 4);
}

}  // namespace warpline::arch::testing
