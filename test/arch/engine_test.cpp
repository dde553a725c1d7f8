#include <catch2/catch.hpp>

#include "arch/memory/crossbar.h"
#include "arch/memory/inlet.h"
#include "test/arch/bench.h"

namespace warpline::arch::testing {

TEST_CASE("a mailbox gives messages in order of time, and equal times in order of posting") {
  const u64 spread = GENERATE(4, 300, 1'000'000);
  Mailbox mailbox;
  std::vector<std::pair<Cycle, u64>> taken;
  u64 posted = 0;
  for (Cycle round = 0; round < 20; ++round) {
    for (u32 i = 0; i < 50; ++i, ++posted) {
      mailbox.post({.at = round * spread + split_mix(1, posted) % (3 * spread), .number = posted});
    }
    mailbox.sort();
    while (mailbox.next_time() < (round == 19 ? kNever : (round + 1) * spread)) {
      const Message& message = mailbox.take();
      taken.emplace_back(message.at, message.number);
    }
  }
  CHECK(taken.size() == posted);
  CHECK(std::ranges::is_sorted(taken));
}

TEST_CASE("a stage may run until the first message that anything now due could lead to") {
  Routes routes;
  routes.add(kCores, kRequestPorts, 10);
  routes.add(kMemory, kCores, 30);
  routes.add(kRequestPorts, kMemory, 20);
  CHECK(routes.round_trip(kCores, kMemory) == 60);
  StageCycles due;
  due.fill(kNever);
  due[kCores] = 100;
  CHECK(routes.earliest_arrivals(kCores, due)[kMemory] == 160);
  due[kRequestPorts] = 105;
  CHECK(routes.earliest_arrivals(kCores, due)[kMemory] == 155);
  CHECK(routes.earliest_arrivals(kCores, due)[kDispatch] == kNever);
}

TEST_CASE("a resource keeps fractions of a cycle") {
  Throughput resource;
  Cycle last = 0;
  for (u32 use = 0; use <= 100; ++use) last = resource.reserve(0, Throughput::cost_of(1.25));
  CHECK(last == 125);
  CHECK(resource.reserve(1000, Throughput::kOneCycle) == 1000);
}

TEST_CASE("a request crosses the link and the crossbar and comes back, at the pace of the narrowest") {
  GpuConfig config;
  config.l2.latency = 0;
  config.core_link = {{.latency = 10, .response_bytes_per_cycle = GENERATE(32.0, 8.0)}, GENERATE(1U, 64U)};
  config.crossbar.latency = 20;
  Routes routes;
  routes.add(kCores, kRequestPorts, 10);
  routes.add(kRequestPorts, kMemory, 20);
  routes.add(kMemory, kResponsePorts, 20);
  routes.add(kResponsePorts, kCores, 10);
  isa::GlobalMemory bytes;
  const u64 base = bytes.allocate(4096, "buffer").address;
  const AddressMap map(config);
  const KernelContext kernel;
  Engine engine("engine", routes, 1000);
  Island &near = engine.add_island(kCores), &far = engine.add_island(kMemory);
  ResponsePort responses("responses", engine.add_island(kResponsePorts), config);
  RequestPort requests("requests", engine.add_island(kRequestPorts), config, map, 0, responses);
  Link link("link", near, config.core_link, {.crossbar = &requests});
  Script script("script", near);
  Inlet inlet("inlet", far);
  PlainMemory memory("memory", far, bytes);
  script.to(link);
  requests.slices = {&inlet};
  inlet.target(memory);

  const Word &first = script.read(0, base), &second = script.read(0, base + 128);
  engine.run(1, [] {});
  const Cycle round_trip = 60 + PlainMemory::kLatency;
  CHECK(first.answered == round_trip);
  const auto sector_time = static_cast<Cycle>(32 / config.core_link.response_bytes_per_cycle);
  CHECK(second.answered - first.answered == (config.core_link.max_outstanding == 1 ? round_trip : sector_time));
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
