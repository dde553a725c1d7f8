// Where packets that come from other islands wait until a cache takes them. Their senders' credits bound the queue.
#pragma once

#include "arch/base/island.h"
#include "arch/base/pool.h"
#include "arch/memory/read_merger.h"

namespace warpline::arch {

class Inlet final : public Module {
 public:
  // `outlets` has one for each cluster that sends here. If they take no turns, the oldest packet goes first.
  Inlet(const sc_core::sc_module_name& name, Island& island, std::vector<const Waypoint*> outlets, bool take_turns)
      : Module(name, island), outlets_(std::move(outlets)), queues_(take_turns ? outlets_.size() : 1) {}

  MemoryOutput target{"target"};
  std::optional<ReadMerger> merger;

 private:
  void receive(const Message& message) override;
  void tick() override;
  void expect(const Message& message) override;

  void expect_turn(const Message& message);
  Cycle pass_on(const Message& message);
  Cycle offer_with_merging(Packet& packet, const Message& message);

  std::vector<const Waypoint*> outlets_;
  std::vector<Ring<Message>> queues_;
  u64 waiting_ = 0;
  u32 last_served_ = 63;
};

}  // namespace warpline::arch
