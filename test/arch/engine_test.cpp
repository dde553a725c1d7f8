#include "arch/engine/engine.h"

#include <catch2/catch.hpp>

#include "arch/engine/throughput.h"
#include "arch/protocol/stages.h"

namespace warpline::arch::testing {
namespace {

struct Receiver final : Component {
  using Component::Component;
  void receive(const Message& message) override { taken.emplace_back(now(), message.payload); }
  std::vector<std::pair<Cycle, u64>> taken;
};

// A partition that the cores' partitions can reach in a cycle.
struct MailBench {
  static Routes routes() {
    Routes one_way;
    one_way.add(kCores, kMemory, 1);
    return one_way;
  }

  const SimulationContext kernel;
  Engine engine{"engine", routes(), 1000};
  Receiver receiver{engine.add_partition(kMemory)};
};

}  // namespace

TEST_CASE_METHOD(
    MailBench,
    "messages come in order of time, then of their partitions, then of sending, however far partitions run at once") {
  struct Sender final : Component {
    using Component::Component;
    void tick() override {
      for (u32 i = 0; i < 50; ++i, ++number) partition().send(to, now() + 1 + split_mix(1, number) % spread, number);
      if (now() < 400) wake_at(now() + 20);
    }
    using Component::wake_at;
    Endpoint to;
    u64 number = 0, spread = 0;
  };
  engine.longest_lead = GENERATE(1, 30, 1024);
  const u64 spread = GENERATE(4, 300, 100'000);
  Sender first(engine.add_partition(kCores)), second(engine.add_partition(kCores));
  second.number = 1'000'000;
  for (Sender* sender : {&second, &first}) {
    sender->to = sender->partition().endpoint_of(receiver);
    sender->spread = spread;
    sender->wake_at(0);
  }
  engine.run(1, {});
  CHECK(receiver.taken.size() == 2 * first.number);
  CHECK(std::ranges::is_sorted(receiver.taken));
}

TEST_CASE_METHOD(MailBench, "messages keep their order when many partitions fall silent and begin again") {
  constexpr u64 kSenders = 150, kMessages = 20, kPeriod = 100;
  struct Sender final : Component {
    using Component::Component;
    void tick() override {
      partition().send(to, now() + 1, number);
      if (++sent < kMessages) wake_at(now() + kPeriod * (1 + split_mix(number, sent) % 40));
    }
    using Component::wake_at;
    Endpoint to;
    u64 number = 0, sent = 0;
  };
  engine.longest_lead = GENERATE(30, 1024);
  engine.reverse_order = GENERATE(false, true);
  std::deque<Sender> senders;
  for (u64 number = 0; number < kSenders; ++number) {
    Sender& sender = senders.emplace_back(engine.add_partition(kCores));
    sender.to = sender.partition().endpoint_of(receiver);
    sender.number = number;
    sender.wake_at(kPeriod * (kSenders - number));
  }
  engine.run(1, {});
  CHECK(receiver.taken.size() == kSenders * kMessages);
  CHECK(std::ranges::is_sorted(receiver.taken));
}

TEST_CASE("a partition gets every message that it sends itself while it takes others") {
  constexpr u64 kMessages = 1000;
  struct Echo final : Component {
    using Component::Component;
    void tick() override {
      while (sent < in_flight) send();
    }
    void receive(const Message&) override {
      taken.push_back(now());
      if (sent < kMessages) send();
    }
    void send() { partition().send_here(*this, now() + 1 + split_mix(1, ++sent) % spread, 0); }
    using Component::wake_at;
    u64 in_flight = 0, spread = 0, sent = 0;
    std::vector<Cycle> taken;
  };
  const SimulationContext kernel;
  Engine engine("engine", Routes(), 1000);
  Echo echo(engine.add_partition(kCores));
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

TEST_CASE_METHOD(MailBench, "a message that would be faster than its route, or has none, is refused") {
  Receiver core(engine.add_partition(kCores));
  const Endpoint to = core.partition().endpoint_of(receiver);
  CHECK_THROWS_WITH(core.partition().send(to, 0, 0), Catch::Contains("its route takes 1"));
  CHECK_THROWS_WITH(receiver.partition().endpoint_of(core), Catch::Contains("no route"));
}

}  // namespace warpline::arch::testing
