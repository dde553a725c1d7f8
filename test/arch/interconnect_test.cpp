#include <catch2/catch.hpp>

#include "arch/cache/l2_slice.h"
#include "arch/interconnect/input_queue.h"
#include "arch/interconnect/ports.h"
#include "arch/interconnect/store_buffer.h"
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
  Word& arrive(Cycle at, u64 address, u32 cluster = 0) {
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

struct StoreBufferBench : Bench {
  StoreBufferBench() {
    script.to(buffer);
    buffer.lower(memory);
  }
  Word& store(Cycle at, u64 address, u32 value) {
    Word& word = script.write(at, address, value);
    word.lane_count = 1;
    return word;
  }

  PlainMemory memory{"memory", partition, bytes};
  StoreBuffer buffer{"buffer", partition, {{}, 256, 2, 50}};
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
  RequestPort requests("requests", bench.add_partition(kRequestPorts), config, map, 0, *topology, slices, nullptr,
                       queue);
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

TEST_CASE_METHOD(QueueBench, "a merged read can share a response only with other cores' reads") {
  config.cores = config.crossbar.merge_cores = 2;
  config.clusters = 1;
  config.crossbar.merge_limit = 4;
  build(1);
  queue->coalescer.emplace(config, partition.arena);
  std::vector<const Word*> reads;
  for (const u16 core : {0, 0, 1, 1}) {
    Word& read = arrive(1, base);
    read.core = core;
    reads.push_back(&read);
  }
  run();
  CHECK(partition.counters[Counter::MergedSectors] == 3);
  for (size_t i = 0; i < reads.size(); ++i) CHECK(reads[i]->progress.may_share_response == (i == 2));
}

TEST_CASE_METHOD(QueueBench, "a read of another sector stops its line from merging for a while") {
  config.crossbar.merge_limit = 4;
  config.crossbar.merge_pause_cycles = GENERATE(0, 20);
  build(1);
  queue->coalescer.emplace(config, partition.arena);
  arrive(1, base + 32);
  for (const Cycle at : {2, 3, 4, 30, 31}) arrive(at, base);
  run();
  CHECK(partition.counters[Counter::MergedSectors] == (config.crossbar.merge_pause_cycles ? 1 : 3));
}

TEST_CASE_METHOD(QueueBench, "a merged read takes some of the slice's time") {
  config.crossbar.merge_limit = 4;
  config.crossbar.merged_read_cycles = GENERATE(0, 5);
  build(1);
  queue->coalescer.emplace(config, partition.arena);
  for (const Cycle at : {1, 1, 1}) arrive(at, base);
  const Word& other = arrive(1, base + 128);
  run();
  CHECK(other.answered == 2 + 2 * config.crossbar.merged_read_cycles + PlainMemory::kLatency + config.l2.latency);
}

TEST_CASE("wires take less time for a read than for a sector, and more for a write with a mask") {
  u64 busy = 0;
  Wires wires(8, busy, {.read_request_bytes = 16, .mask_bytes = 24});
  const auto cycles_for = [&](Operation operation, WordMask words, u8 lanes) {
    Packet packet;
    packet.operation = operation;
    packet.words = words;
    packet.sectors = sectors_of_words(words);
    packet.lane_count = lanes;
    const Cycle start = wires.carry_request(packet, 0);
    return wires.free_at() - start;
  };
  CHECK(cycles_for(Operation::Read, 0xFFFF, 16) == 2);
  CHECK(cycles_for(Operation::Write, 0xFFFF, 16) == 8);
  CHECK(cycles_for(Operation::Write, 1, 1) == 4 + 3);
  CHECK(cycles_for(Operation::Atomic, 1, 1) == 4);
  CHECK(cycles_for(Operation::Atomic, 3, 2) == 4 + 3);
}

TEST_CASE("a reduction's response carries no sectors") {
  Packet packet;
  packet.operation = Operation::Atomic;
  packet.sectors = 0b11;
  packet.control.is_reduction = GENERATE(false, true);
  CHECK(packet.response_sectors() == (packet.control.is_reduction ? 0 : 2));
}

TEST_CASE_METHOD(StoreBufferBench, "stores to one line leave as one, once there has been a pause") {
  const Word& first = store(1, base, 70);
  store(40, base + 64, 71);
  store(80, base, 72);
  const Word &low = script.read(500, base), &high = script.read(500, base + 64);
  run();
  CHECK(first.answered == 80 + 50 + PlainMemory::kLatency);
  CHECK(std::tuple(memory.requests.size(), memory.requests[0].sectors) == std::tuple(3, 0b101));
  CHECK(std::tuple(low.value, high.value) == std::tuple(72, 71));
  CHECK(partition.counters[Counter::MergedStoreSectors] == 1);
}

TEST_CASE_METHOD(StoreBufferBench, "a waiting store leaves ahead of a load or a strong store to its line") {
  store(1, base, 70);
  const Word& load = script.read(2, base);
  store(3, base, 71);
  Word& strong = store(4, base, 72);
  strong.control.is_strong = true;
  const Word& last = script.read(500, base);
  run();
  CHECK(std::tuple(load.value, last.value) == std::tuple(70, 72));
  CHECK(strong.answered == 4 + PlainMemory::kLatency);
}

TEST_CASE_METHOD(StoreBufferBench, "a full store buffer gives up the line that was written longest ago") {
  const Word &kept = store(1, base, 0), &given_up = store(2, base + 128, 0);
  store(3, base, 0);
  store(4, base + 256, 0);
  run();
  CHECK(given_up.answered == 4 + PlainMemory::kLatency);
  CHECK(kept.answered == 3 + 50 + PlainMemory::kLatency);
}

TEST_CASE_METHOD(StoreBufferBench, "a line that is stored to without a pause still leaves") {
  const Word& first = store(0, base, 0);
  for (Cycle at = 1; at < 1000; ++at) store(at, base, 0);
  run();
  CHECK(first.answered < 1000);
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
