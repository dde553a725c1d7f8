#include "arch/memory/dram.h"

#include <catch2/catch.hpp>

#include "test/arch/bench.h"

namespace warpline::arch::testing {
namespace {

struct DramBench : Bench {
  // One bank. At 1000 MHz a nanosecond is a cycle, and a burst takes four.
  DramBench() { config.dram = {.gigabytes_per_second = 8, .banks = 1, .refresh_ns = 0}; }

  void build() {
    map.emplace(config);
    dram.emplace("dram", island, config, *map, clock, 0);
    bridge.socket(dram->socket);
    script.to(bridge);
  }

  TlmClock clock{engine.period()};
  MemoryBridge bridge{"bridge", island, clock, bytes, 0, false};
  std::optional<AddressMap> map;
  std::optional<DramChannel> dram;
};

}  // namespace

TEST_CASE_METHOD(DramBench, "a read takes longer if its row is closed, and longer still if another is open") {
  build();
  const Word &closed = script.read(100, base), &open = script.read(500, base + 32);
  const Word& conflicting = script.read(900, base + config.dram.row_bytes);
  run();
  const Cycle from_open_row = 4 + config.dram.latency;
  CHECK(open.answered - open.sent == from_open_row);
  CHECK(closed.answered - closed.sent == from_open_row + 14);
  CHECK(conflicting.answered - conflicting.sent == from_open_row + 14 + 14);
}

TEST_CASE_METHOD(DramBench, "FR-FCFS serves the open row first, and FCFS does not") {
  const bool reorders = GENERATE(false, true);
  config.dram.scheduler = reorders ? "fr_fcfs" : "fcfs";
  build();
  for (u64 i = 0; i < 8; ++i) script.read(1, base + i % 2 * config.dram.row_bytes + 32 * i);
  run();
  CHECK(island.counters[Counter::DramRowMisses] == (reorders ? 2 : 8));
}

TEST_CASE_METHOD(DramBench, "a full queue pushes back, and the bus sets the pace") {
  config.dram.queue = 2;
  build();
  std::vector<const Word*> words(40);
  for (size_t i = 0; i < words.size(); ++i) words[i] = &script.read(1, base + 32 * i);
  run();
  CHECK(words.back()->answered - words.front()->answered == 4 * (words.size() - 1));
  CHECK(island.counters[Counter::DramReadBytes] == 32 * words.size());
}

}  // namespace warpline::arch::testing
