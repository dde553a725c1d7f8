// Where packets that come from other islands wait until a cache takes them. Their senders' credits bound the queue.
#pragma once

#include "arch/base/pool.h"
#include "arch/memory/cache.h"
#include "arch/memory/link.h"
#include "arch/memory/read_merger.h"
#include "arch/memory/stand_ins.h"

namespace warpline::arch {

class Inlet final : public Module {
 public:
  // `outlets` has one for each cluster that sends here. If they take no turns, the oldest packet goes first.
  Inlet(const sc_core::sc_module_name& name, Island& island, const std::vector<Waypoint*>& outlets, bool take_turns)
      : Module(name, island),
        outlets_(outlets.begin(), outlets.end(), &quarters()),
        queues_(take_turns ? outlets_.size() : 1, &quarters()),
        takes_turns_(take_turns) {}

  MemoryOutput target{"target"};
  std::optional<ReadMerger> merger;

  // Binds `target` to a slice of the L2, which is then called directly. The outlets must be the crossbar's.
  void serve(Cache& slice);
  // Labels can be trusted until a loan is recalled. `recalled` has those of this launch.
  void note_recalls(std::span<const BlockRange> recalled);

 private:
  // What takes the host long to work out is done as a message arrives, and is then ready for its turn.
  struct Arrival : Message {
    u32 set;  // in the slice
    ReadMerger::Key key;
  };

  void receive(const Message& message) override;
  void tick() override;
  void expect_tick() override;
  void expect(const Message& message) override;
  bool has_backlog() const override;
  void queue_early(Messages messages) override;

  Arrival prepare(const Message& message) const;
  void expect_first(const Message& message);
  void expect_turn(const Arrival& arrival);
  void receive_first(const Message& message);
  void enqueue(const Arrival& arrival);
  void serve_queues(bool takes_turns);
  Cycle pass_on(const Arrival& arrival);
  Cycle offer(const Arrival& arrival);
  void make_up_for_recall(const Message& read) const;
  bool is_plain_read(Label label) const { return takes_plain_reads_ && label.is_plain_read(); }
  // A hit needs nothing but the slice's tags, which are warmed with its island.
  bool needs_packet(const Message& message) const { return recent_misses_ || !is_plain_read(message.label); }

  std::pmr::vector<Waypoint*> outlets_;
  std::pmr::vector<Ring<Arrival>> queues_;
  StandIns stand_ins_{quarters(), outlets_};
  std::span<const BlockRange> recalled_;
  Cache* slice_ = nullptr;
  u64 waiting_ = 0;
  u32 last_served_ = 63;
  bool takes_turns_, takes_plain_reads_ = false;
  u8 recent_misses_ = 1;  // which of the last requests needed their packets
};

}  // namespace warpline::arch
