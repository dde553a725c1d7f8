// Where packets that come from other partitions wait until a cache accepts them. Their senders' credits bound it.
#pragma once

#include "arch/engine/pool.h"
#include "arch/interconnect/read_coalescer.h"
#include "arch/protocol/module.h"
#include "isa/exec/global_memory.h"

namespace warpline::arch {

class InputQueue final : public Module {
 public:
  // Responses leave by `output`. The messages' tags are below `sources`: those take turns, each with its oldest packet.
  // With one source, the oldest of all goes first.
  InputQueue(const sc_core::sc_module_name& name, ChipPartition& partition, Waypoint& output,
             const isa::GlobalMemory& memory, u32 sources = 1);

  MemoryOutput target{"target"};
  std::optional<ReadCoalescer> coalescer;

 private:
  struct Arrival {
    Cycle at;
    Packet* packet;
  };

  void receive(const Message& message) override;
  void tick() override;
  Cycle pass_on(Arrival arrival);

  void host_prefetch_message(const Message& message) override;
  void host_prefetch_tick() override;
  void host_prefetch_turn(const Packet& packet);

  Waypoint& output_;
  const isa::GlobalMemory& memory_;
  std::pmr::vector<Ring<Arrival>> queues_;
  u64 waiting_ = 0;  // a bit for each queue that is not empty
  u32 last_served_ = 63;
};

}  // namespace warpline::arch
