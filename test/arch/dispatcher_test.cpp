#include "arch/dispatch/dispatcher.h"

#include <catch2/catch.hpp>

#include "test/arch/bench.h"

namespace warpline::arch::testing {
namespace {

constexpr Cycle kLatency = 10;
using Blocks = std::vector<u64>;

// Runs one block after another, each for the same time.
struct TimedCore final : Component {
  TimedCore(Partition& partition, Dispatcher& dispatcher, u32 number, Cycle for_a_block)
      : Component(partition), to(partition.endpoint_of(dispatcher)), id(number), duration(for_a_block) {}

  void receive(const Message& message) override {
    if (message.tag == Dispatcher::kRequestsClosed) {
      open_requests -= message.payload;
      return partition().got_response(kDispatch, message.payload);
    }
    launches.push_back(message.tag);
    blocks.push_back(message.payload);
    arrivals.push_back(now());
    if (resident++ == 0) wake_at(now() + duration);
  }
  void tick() override {
    ask(1);
    partition().send(to, now() + kLatency, id, launches[launches.size() - resident]);
    if (--resident) wake_at(now() + duration);
  }
  void ask(u32 count) {
    partition().await_response(kDispatch, count);
    open_requests += count;
  }

  Endpoint to;
  u32 id, resident = 0, open_requests = 0;
  Cycle duration;
  Blocks blocks, launches;
  std::vector<Cycle> arrivals;
};

struct DispatchBench : Bench {
  static Routes routes() {
    Routes both_ways;
    both_ways.add(kCores, kDispatch, kLatency);
    both_ways.add(kDispatch, kCores, kLatency);
    return both_ways;
  }
  DispatchBench() : Bench(routes(), kDispatch) {
    config.cores = 2;
    config.dispatch.latency = kLatency;
    script.to(memory);
  }

  struct Grid {
    u32 blocks, blocks_per_core;
    int priority = 0;
  };
  // The second core is much the slower. Returns the first's extent.
  Dispatcher::Extent dispatch(const std::vector<Grid>& grids) {
    Dispatcher dispatcher("dispatcher", partition, config);
    for (u32 id = 0; id < config.cores; ++id)
      dispatcher.add_core(cores.emplace_back(add_partition(kCores), dispatcher, id, id ? 10'000 : 100));
    std::deque<isa::Launch> launches;
    std::vector<Dispatcher::Extent> extents;
    for (const auto [blocks, blocks_per_core, priority] : grids) {
      launches.push_back({.grid = {blocks}});
      const CoreResources::Block needs{blocks_per_core, config.core.max_warps / blocks_per_core};
      extents.push_back(dispatcher.add_launch(launches.back(), launches.size(), needs, priority));
      for (const u32 core : dispatcher.send_first_blocks(0)) cores[core].ask(1);
    }
    run();
    for (size_t number = 1; number <= grids.size(); ++number)
      CHECK(dispatcher.finished(number) == grids[number - 1].blocks);
    for (const TimedCore& core : cores) CHECK(core.open_requests == 0);
    return extents[0];
  }
  Dispatcher::Extent dispatch(u32 blocks, u32 blocks_per_core) { return dispatch({{blocks, blocks_per_core}}); }

  PlainMemory memory{"memory", partition, bytes};
  std::deque<TimedCore> cores;
};

// Always makes the same choice.
template <bool kPlaces, u32 kCore>
struct Stubborn final : BlockScheduler {
  explicit Stubborn(const Context&) {}
  std::optional<Assignment> next(const State&) override {
    return kPlaces ? std::optional(Assignment{kCore, 0}) : std::nullopt;
  }
};

}  // namespace

TEST_CASE_METHOD(DispatchBench,
                 "blocks go to each core in turn at the dispatcher's pace, and then to wherever one ends") {
  config.dispatch.block_cycles = 3;
  dispatch(6, 2);
  CHECK(cores[0].blocks == Blocks{0, 2, 4, 5});
  CHECK(cores[1].blocks == Blocks{1, 3});
  CHECK(cores[0].arrivals == std::vector<Cycle>{10, 16, 110 + 2 * kLatency, 210 + 2 * kLatency});
}

TEST_CASE_METHOD(DispatchBench, "a small launch uses few cores, and few of their slots") {
  const auto [used_cores, used_slots] = dispatch(1, 8);
  CHECK(std::tuple(used_cores, used_slots) == std::tuple(1, 1));
}

TEST_CASE("neighbouring blocks can go to one cluster, while a small grid still reaches all clusters") {
  GpuConfig config;
  config.cores = 8;
  config.clusters = 2;
  const auto policy =
      Registry<BlockScheduler>::make("by_cluster", config.dispatch, {config, 0, nullptr, nullptr, nullptr});
  const isa::Launch launch{};
  const std::vector<u32> free_slots(config.cores, 1);
  const BlockScheduler::State state{launch, 1, free_slots, config.cores, 0, 4};
  policy->begin_launch(state);
  for (const u32 core : {0, 2, 1, 3}) CHECK(policy->next(state)->core == core);
}

TEST_CASE_METHOD(DispatchBench, "paired blocks share a core, which waits until it has room for both") {
  config.dispatch.scheduler = "paired";
  dispatch(8, 2);
  CHECK(cores[0].blocks == Blocks{0, 1, 4, 5, 6, 7});
  CHECK(cores[0].arrivals[2] == 210 + 2 * kLatency);
}

TEST_CASE_METHOD(DispatchBench, "paired blocks that all fit are all placed at once") {
  config.dispatch.scheduler = "paired";
  dispatch(6, 3);
  for (const TimedCore& core : cores) CHECK((core.blocks.size() == 3 && core.arrivals.back() < 100));
}

TEST_CASE_METHOD(DispatchBench,
                 "a block scheduler that places nothing, or a block twice, or off the GPU, is reported") {
  Registry<BlockScheduler>::add<Stubborn<false, 0>>("nothing");
  Registry<BlockScheduler>::add<Stubborn<true, 0>>("twice");
  Registry<BlockScheduler>::add<Stubborn<true, 2>>("beyond");
  const auto [name, cause] = GENERATE(std::pair("nothing", "placed no block"), std::pair("twice", "block 0, which"),
                                      std::pair("beyond", "core 2, which"));
  config.dispatch.scheduler = name;
  CHECK_THROWS_WITH(dispatch(4, 2), Catch::Contains(cause));
}

TEST_CASE_METHOD(DispatchBench, "a launch gets the room that earlier ones leave, once all their blocks are placed") {
  dispatch({{3, 1}, {4, 4}});
  CHECK(cores[0].launches == Blocks{1, 1, 2, 2, 2, 2});
  CHECK(cores[0].arrivals[2] > 200);
}

TEST_CASE_METHOD(DispatchBench, "small launches share a core") {
  dispatch({{2, 2}, {4, 4}});
  CHECK(cores[1].launches == Blocks{1, 2, 2});
  CHECK(cores[1].arrivals.back() < 100);
}

TEST_CASE_METHOD(DispatchBench, "the blocks of a launch of higher priority overtake those that wait") {
  dispatch({{4, 1}, {1, 1, -1}});
  CHECK(cores[0].launches == Blocks{1, 2, 1, 1});
}

}  // namespace warpline::arch::testing
