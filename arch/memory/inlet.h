// Where packets that come from other islands wait until a cache takes them. Their senders' credits bound the queue.
#pragma once

#include "arch/base/pool.h"
#include "arch/memory/cache.h"
#include "arch/memory/link.h"
#include "arch/memory/read_merger.h"

namespace warpline::arch {

class Inlet final : public Module {
 public:
  // `outlets` has one for each cluster that sends here. If they take no turns, the oldest packet goes first.
  Inlet(const sc_core::sc_module_name& name, Island& island, const std::vector<Exit*>& outlets, bool take_turns)
      : Module(name, island),
        outlets_(outlets.begin(), outlets.end(), &quarters()),
        queues_(take_turns ? outlets_.size() : 1, &quarters()) {}

  MemoryOutput target{"target"};
  std::optional<ReadMerger> merger;
  bool trusts_labels = false;  // until a loan is recalled

 private:
  void end_of_elaboration() override;
  void receive(const Message& message) override;
  void tick() override;
  void expect(const Message& message) override;

  void expect_turn(const Message& message);
  Cycle pass_on(const Message& message);
  Cycle offer(const Message& message, bool is_merged);
  bool is_plain_read(Label label) const { return trusts_labels && slice_ && label.is_plain_read(); }

  std::pmr::vector<Exit*> outlets_;
  std::pmr::vector<Ring<Message>> queues_;
  Cache* slice_ = nullptr;  // the target, if it is one of the L2
  u64 waiting_ = 0;
  u32 last_served_ = 63;
  u8 recent_misses_ = 1;  // which of the last requests needed their packets
};

}  // namespace warpline::arch
