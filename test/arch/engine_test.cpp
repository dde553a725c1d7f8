#include <catch2/catch.hpp>

#include "arch/memory/crossbar.h"
#include "arch/memory/inlet.h"
#include "test/arch/bench.h"

namespace warpline::arch::testing {
namespace {

struct Receiver final : Module {
  using Module::Module;
  void receive(const Message& message) override { taken.emplace_back(now(), message.number); }
  std::vector<std::pair<Cycle, u64>> taken;
};

// An island that the cores' islands can reach in a cycle.
struct MailBench {
  static Routes routes() {
    Routes one_way;
    one_way.add(kCores, kMemory, 1);
    return one_way;
  }

  const KernelContext kernel;
  Engine engine{"engine", routes(), 1000};
  Receiver receiver{"receiver", engine.add_island(kMemory)};
};

}  // namespace

TEST_CASE_METHOD(
    MailBench,
    "messages come in order of time, then of their islands, then of sending, however far islands run at once") {
  struct Sender final : Module {
    using Module::Module;
    void tick() override {
      for (u32 i = 0; i < 50; ++i, ++number) island().send(to, {now() + 1 + split_mix(1, number) % spread, number});
      if (now() < 400) wake_at(now() + 20);
    }
    using Module::wake_at;
    Address to;
    u64 number = 0, spread = 0;
  };
  engine.longest_lead = GENERATE(1, 30, 1024);
  const u64 spread = GENERATE(4, 300, 100'000);
  Sender first("first", engine.add_island(kCores)), second("second", engine.add_island(kCores));
  second.number = 1'000'000;
  for (Sender* sender : {&second, &first}) {
    sender->to = sender->island().address_of(receiver);
    sender->spread = spread;
    sender->wake_at(0);
  }
  engine.run(1, {});
  CHECK(receiver.taken.size() == 2 * first.number);
  CHECK(std::ranges::is_sorted(receiver.taken));
}

TEST_CASE_METHOD(MailBench, "messages keep their order when many islands fall silent and begin again") {
  constexpr u64 kSenders = 150, kMessages = 20, kPeriod = 100;
  struct Sender final : Module {
    using Module::Module;
    void tick() override {
      island().send(to, {now() + 1, number});
      if (++sent < kMessages) wake_at(now() + kPeriod * (1 + split_mix(number, sent) % 40));
    }
    using Module::wake_at;
    Address to;
    u64 number = 0, sent = 0;
  };
  engine.longest_lead = GENERATE(30, 1024);
  engine.reverse_order = GENERATE(false, true);
  std::deque<Sender> senders;
  for (u64 number = 0; number < kSenders; ++number) {
    Sender& sender = senders.emplace_back(sc_core::sc_gen_unique_name("sender"), engine.add_island(kCores));
    sender.to = sender.island().address_of(receiver);
    sender.number = number;
    sender.wake_at(kPeriod * (kSenders - number));
  }
  engine.run(1, {});
  CHECK(receiver.taken.size() == kSenders * kMessages);
  CHECK(std::ranges::is_sorted(receiver.taken));
}

TEST_CASE("an island gets every message that it sends itself while it takes others") {
  constexpr u64 kMessages = 1000;
  struct Echo final : Module {
    using Module::Module;
    void tick() override {
      while (sent < in_flight) send();
    }
    void receive(const Message&) override {
      taken.push_back(now());
      if (sent < kMessages) send();
    }
    void send() { island().send_here(*this, {.at = now() + 1 + split_mix(1, sent) % spread, .number = sent++}); }
    using Module::wake_at;
    u64 in_flight = 0, spread = 0, sent = 0;
    std::vector<Cycle> taken;
  };
  const KernelContext kernel;
  Engine engine("engine", Routes(), 1000);
  Echo echo("echo", engine.add_island(kCores));
  echo.in_flight = GENERATE(1, 7, Chunk::kRoom, 90);
  echo.spread = GENERATE(1, 50, 5000);
  echo.wake_at(0);
  engine.run(1, {});
  CHECK(echo.taken.size() == kMessages);
  CHECK(std::ranges::is_sorted(echo.taken));
}

TEST_CASE("a stage may run until the first message that anything now due could lead to") {
  Routes routes;
  routes.add(kCores, kRequestPorts, 10);
  routes.add(kMemory, kCores, 30);
  routes.add(kRequestPorts, kMemory, 20);
  CHECK(routes.round_trip(kCores, kMemory) == 60);
  const StageMasks awaited{1 << kMemory};
  StageCycles due;
  due.fill(kNever);
  due[kCores] = 100;
  CHECK(routes.earliest_arrivals(kCores, due, awaited)[kMemory] == 160);
  due[kRequestPorts] = 105;
  CHECK(routes.earliest_arrivals(kCores, due, awaited)[kMemory] == 155);
  CHECK(routes.earliest_arrivals(kCores, due, awaited)[kDispatch] == kNever);

  SECTION("an answer that nobody awaits leads to nothing") {
    due[kMemory] = 50;
    CHECK(routes.earliest_arrivals(kRequestPorts, due, awaited)[kCores] == 90);
    CHECK(routes.earliest_arrivals(kRequestPorts, due, {})[kCores] == 110);
  }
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
  Outlet outlet(far, config, responses);
  Inlet inlet("inlet", far, {&outlet}, false);
  const std::vector<Part*> slices(config.l2.slices, &inlet);
  RequestPort requests("requests", engine.add_island(kRequestPorts), config, map, 0, slices, nullptr);
  Link link("link", near, config.core_link, {.crossbar = &requests});
  Script script("script", near);
  PlainMemory memory("memory", far, bytes);
  script.to(link);
  responses.links.add(link, 0, 1);
  inlet.target(memory);

  const Word &first = script.read(0, base), &second = script.read(0, base + 128);
  engine.run(1, {});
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
