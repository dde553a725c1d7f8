#include <catch2/catch.hpp>

#include "arch/cache/l2_slice.h"
#include "arch/interconnect/input_queue.h"
#include "arch/interconnect/ports.h"
#include "test/arch/bench.h"

namespace warpline::arch::testing {
namespace {

Routes routes_to_memory() {
  Routes routes;
  routes.add(kCores, kRequestPorts, 10);
  routes.add(kRequestPorts, kMemory, 20);
  routes.add(kMemory, kResponsePorts, 20);
  routes.add(kResponsePorts, kCores, 10);
  return routes;
}

// A slice behind an input queue, to which the test sends reads as clusters would.
struct QueueBench : Bench {
  void build(u32 sources) {
    queue.emplace("queue", partition, output, bytes, sources);
    slice.emplace("slice", partition, environment(), traits_of(config, Level::L2), bytes, map);
    script.to(memory);
    slice->lower(memory);
    queue->target(*slice);
  }
  const Word& arrive(Cycle at, u64 address, u32 cluster = 0) {
    Word& word = script.read(kNever, address);
    partition.send(partition.endpoint_of(*queue), at, word.as_payload(), cluster);
    return word;
  }

  AddressMap map{config};
  PlainMemory memory{"memory", partition, bytes};
  StraightBack output{partition};
  std::optional<InputQueue> queue;
  std::optional<L2Slice> slice;
};

}  // namespace

TEST_CASE("a request crosses the link and the interconnect and comes back, at the pace of the narrowest") {
  Bench bench(routes_to_memory(), kCores);
  GpuConfig& config = bench.config;
  config.l2.latency = 0;
  config.core_link = {{.latency = 10, .response_bytes_per_cycle = GENERATE(32.0, 8.0)}, GENERATE(1U, 64U)};
  config.crossbar.latency = 20;
  const AddressMap map(config);
  const auto topology = Registry<Interconnect>::make("crossbar", config.crossbar, bench.environment());
  ChipPartition& far = bench.add_partition(kMemory);
  ResponsePort responses("responses", bench.add_partition(kResponsePorts), config, 0, *topology);
  const std::array<u8, 1> cluster_of_core{};
  OutputPort output(far, config, 0, std::array{&responses}, cluster_of_core);
  InputQueue queue("queue", far, output, bench.bytes);
  const std::vector<Component*> slices(config.l2.slices, &queue);
  RequestPort requests("requests", bench.add_partition(kRequestPorts), config, map, 0, *topology, slices, nullptr);
  Link link("link", bench.partition, config.core_link, {.request_port = &requests});
  PlainMemory memory("memory", far, bench.bytes);
  bench.script.to(link);
  responses.links.add(link, 0, 1);
  queue.target(memory);

  const Word &first = bench.script.read(0, bench.base), &second = bench.script.read(0, bench.base + 128);
  bench.run();
  const Cycle round_trip = 60 + PlainMemory::kLatency;
  CHECK(first.answered == round_trip);
  const auto sector_time = static_cast<Cycle>(32 / config.core_link.response_bytes_per_cycle);
  CHECK(second.answered - first.answered == (config.core_link.max_outstanding == 1 ? round_trip : sector_time));
}

TEST_CASE_METHOD(QueueBench, "reads of one sector merge, up to the limit and while the first is recent") {
  config.crossbar.merge_limit = 2;
  config.crossbar.merge_cycles = 10;
  build(1);
  queue->coalescer.emplace(config, partition.arena);
  for (const Cycle at : {1, 2, 3, 50}) arrive(at, base + 4);
  run();
  CHECK(partition.counters[Counter::MergedSectors] == 1);
  CHECK(count(Level::L2, CacheCounter::ReadSectors) == 3);
}

TEST_CASE_METHOD(QueueBench, "a busy slice takes the oldest request, or the clusters' in turn") {
  const bool take_turns = GENERATE(false, true);
  config.l2.requests_per_cycle = 0.1;
  build(take_turns ? 2 : 1);
  for (u64 line = 0; line < 5; ++line) arrive(1, base + 128 * line);
  const Word& latecomer = arrive(2, base + 4096, 1);
  run();
  CHECK(latecomer.answered == 1 + 10 * (take_turns ? 2 : 5) + PlainMemory::kLatency + config.l2.latency);
}

TEST_CASE_METHOD(Bench, "in a mesh a trip takes time for each hop, and waits only for the links that it needs") {
  config.clusters = 1;
  config.l2.slices = config.dram.channels = 8;  // three by three, with the cluster in the middle
  config.policy_settings = {{"mesh.hop_latency", 2U}, {"mesh.link_bytes_per_cycle", 8.0}};
  const auto mesh = Registry<Interconnect>::make("mesh", config.crossbar, environment());
  constexpr u32 kCorner = 0, kLeft = 3, kRight = 4;
  const auto delay = [&](u32 slice, u32 sectors, Cycle start) { return mesh->delay({true, 0, slice, sectors, start}); };
  CHECK(delay(kCorner, 0, 100) == 2 * (1 + 2));
  CHECK(delay(kLeft, 4, 200) == 17 + 2);
  CHECK(delay(kLeft, 0, 200) == 17 + 1 + 2);
  CHECK(delay(kRight, 0, 200) == 1 + 2);
  CHECK(delay(kLeft, 0, 150) == 1 + 2);  // the link is free until the first of those sets out
}

TEST_CASE("a TLB delays a page until it is known, and forgets the least recently used") {
  Arena arena;
  Counters counters;
  Tlb tlb({.entries = 2, .page_kib = 4, .miss_latency = 100}, arena, Counter::Tlb1Misses);
  const auto known = [&](u64 page, Cycle now) { return tlb.translate(page << 12, now, counters); };
  CHECK(known(1, 0) == 100);
  CHECK(known(2, 10) == 110);
  CHECK(known(1, 20) == 100);
  CHECK(known(3, 500) == 600);
  CHECK(known(1, 700) == 100);
  CHECK(known(2, 700) == 800);
}

}  // namespace warpline::arch::testing
