// Where packets that come from other islands wait until a cache takes them. Their senders' credits bound the queue.
#pragma once

#include <boost/circular_buffer.hpp>

#include "arch/base/island.h"
#include "arch/memory/read_merger.h"

namespace warpline::arch {

class Inlet : public Module {
 public:
  // With more than one `sources`, the clusters take turns; otherwise the oldest packet goes first.
  Inlet(const sc_core::sc_module_name& name, Island& island, u32 sources = 1)
      : Module(name, island), queues_(sources) {}

  MemoryOutput target{"target"};
  std::optional<ReadMerger> merger;

 private:
  void receive(const Message& message) override;
  void tick() override;
  void expect(const Message& message) override;

  void expect_turn(const Packet& packet);
  Cycle pass_on(Packet& packet, Cycle arrival);

  std::vector<boost::circular_buffer<Message>> queues_;
  u64 waiting_ = 0;
  u32 last_served_ = 63;
};

}  // namespace warpline::arch
