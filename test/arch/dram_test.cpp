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

// As a user's policy might, it asks FR-FCFS through the public interface.
struct Wrapper final : DramScheduler {
  explicit Wrapper(const Context& dram) : inner(Registry<DramScheduler>::make("fr_fcfs", dram)) {}
  size_t pick(const Queue& queue) override { return inner->pick(queue); }

  std::unique_ptr<DramScheduler> inner;
};

// Bursts of reads and writes, which mostly keep to a few rows, with pauses and refreshes between.
std::vector<Cycle> answer_times(const std::string& scheduler, u32 queue, double turnaround_ns) {
  DramBench bench;
  bench.config.dram = {.gigabytes_per_second = 8,
                       .banks = 4,
                       .queue = queue,
                       .scheduler = scheduler,
                       .turnaround_ns = turnaround_ns,
                       .refresh_interval_ns = 700,
                       .refresh_ns = 30};
  bench.build();
  std::vector<const Word*> words;
  Cycle at = 1;
  for (u64 i = 0; i < 4000; ++i) {
    const auto below = [&](u64 question, u64 end) { return split_mix(question, i) % end; };
    at += below(1, 50) == 0 ? below(2, 600) : 0;
    const u64 row = (i / 200 + below(3, below(4, 20) == 0 ? 32 : 3)) % 32;
    const u64 address = bench.base + row * bench.config.dram.row_bytes;
    words.push_back(below(5, 3) == 0 ? &bench.script.write(at, address, 0) : &bench.script.read(at, address));
  }
  bench.run();
  std::vector<Cycle> times(words.size());
  std::ranges::transform(words, times.begin(), &Word::answered);
  return times;
}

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

TEST_CASE("FR-FCFS picks the request that can go soonest; of those, one for an open row; of those, the oldest") {
  using Queue = DramScheduler::Queue;
  u64 draws = 0;
  const auto below = [&](u32 end) { return static_cast<u32>(split_mix(1, draws++) % end); };
  for (u32 round = 0; round < 500; ++round) {
    std::vector<Queue::Bank> banks(4);
    for (Queue::Bank& bank : banks) bank = {below(4), below(30), 80 + below(30), 60 + below(30)};
    std::vector<Queue::Request> requests(1 + below(12));
    Cycle arrival = 50;
    for (Queue::Request& request : requests) {
      request = {arrival += below(5), below(4), static_cast<u8>(below(4)), 1, below(2) == 0};
    }
    const Queue queue{requests, banks, 100, {100 + below(2), 100 + below(2)}};
    const auto rank = [&](size_t index) {
      return std::pair(queue.outlook(index).delay, !queue.outlook(index).row_hit);
    };
    size_t best = 0;
    for (size_t index = 1; index < queue.size(); ++index) best = rank(index) < rank(best) ? index : best;
    REQUIRE(Registry<DramScheduler>::make("fr_fcfs", DramConfig{})->pick(queue) == best);
  }
}

TEST_CASE("FR-FCFS picks the same whether it follows the queue or searches it afresh") {
  Registry<DramScheduler>::add<Wrapper>("wrapper");
  const u32 queue = GENERATE(1, 2, 8, 63, 64, 65, 200);
  const double turnaround_ns = GENERATE(0, 6, 40);
  CHECK(answer_times("fr_fcfs", queue, turnaround_ns) == answer_times("wrapper", queue, turnaround_ns));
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
