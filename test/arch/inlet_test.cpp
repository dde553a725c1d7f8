#include "arch/memory/inlet.h"

#include <catch2/catch.hpp>

#include "test/arch/bench.h"

namespace warpline::arch::testing {
namespace {

constexpr Cycle kLastSending = 3000;

using Turns = std::vector<std::pair<Cycle, u32>>;  // when each block was taken

// Bursts build up a long queue, and the pauses between them let it run dry.
struct Sender final : Module {
  Sender(const sc_core::sc_module_name& name, Island& island, u32 first) : Module(name, island), next_block(first) {
    wake_at(0);
  }
  void tick() override {
    const u64 dice = split_mix(1, next_block);
    const Address& to = inlets[dice % inlets.size()];
    for (u32 left = dice / 8 % 16 ? 1 : 70; left > 0; --left) {
      Packet& packet = packets.emplace_back();
      packet.block = next_block++;
      packet.sectors = 1;
      island().send(to, Message::carrying(packet, now() + 1));
    }
    if (now() < kLastSending) wake_at(now() + 1 + dice / 128 % 16);
  }

  std::vector<Address> inlets;
  std::deque<Packet> packets;
  u32 next_block;
};

// Some packets take no time, as merged reads do.
struct Taker final : Module, MemoryPort {
  Taker(const sc_core::sc_module_name& name, Island& island, Turns& of_all) : Module(name, island), turns(of_all) {}
  Cycle free_at() const override { return busy_until; }
  Cycle offer(Packet& packet) override {
    if (busy_until > now()) return busy_until;
    turns.emplace_back(now(), packet.block);
    busy_until = now() + split_mix(2, packet.block) % 3;
    return kTaken;
  }

  Turns& turns;
  Cycle busy_until = 0;
};

Turns turns_with_rounds_of(Cycle cycles) {
  Routes routes;
  routes.add(kCores, kMemory, 1);
  const KernelContext kernel;
  Engine engine("engine", routes, 1000);
  engine.longest_lead = cycles;
  Island& island = engine.add_island(kMemory);
  Turns turns;
  StraightBack outlet(island);
  Inlet left("left", island, {&outlet}, false), right("right", island, {&outlet}, false);
  Taker after_left("after_left", island, turns), after_right("after_right", island, turns);
  left.target(after_left);
  right.target(after_right);
  Sender first("first", engine.add_island(kCores), 0), second("second", engine.add_island(kCores), 1'000'000);
  for (Sender* sender : {&first, &second}) {
    sender->inlets = {sender->island().address_of(left), sender->island().address_of(right)};
  }
  engine.run(1, {.keep_in_step = true});
  REQUIRE(turns.size() == first.packets.size() + second.packets.size());
  return turns;
}

}  // namespace

TEST_CASE("twin inlets pass each packet on in the same cycle and order, however much of their mail they queue early") {
  // In a round of one cycle, nothing is early.
  CHECK(turns_with_rounds_of(GENERATE(7, 60, 250)) == turns_with_rounds_of(1));
}

}  // namespace warpline::arch::testing
