// An in-order queue of memory instructions before a first-level cache. A core has three: the load/store unit proper,
// the texture unit and the constant unit.
#pragma once

#include "arch/core/lsu/coalescer.h"
#include "arch/core/lsu/unit_timing.h"
#include "arch/engine/pool.h"

namespace warpline::arch {

class LoadStoreUnit final : public Module, public LoadStorePort {
 public:
  LoadStoreUnit(const sc_core::sc_module_name& name, ChipPartition& partition, const Environment& environment,
                isa::Unit unit);

  MemoryOutput cache{"cache"};
  sc_core::sc_port<WriteBackPort> pipeline{"pipeline"};
  sc_core::sc_port<SharedMemoryPort> shared_memory{"shared_memory"};

  void push(MemoryInstruction& instruction) override;
  void invalidate_cache() override { cache->invalidate(); }

 private:
  friend struct MemoryInstruction;

  void tick() override;
  void host_prefetch_tick() override;

  void begin(MemoryInstruction& instruction);
  void count_traffic(MemoryInstruction& instruction);
  bool send_requests(MemoryInstruction& instruction);
  LanePacket& make_packet(MemoryInstruction& instruction, const CoalescedRequest& request);
  CacheControl control_for(const MemoryInstruction& instruction, const CoalescedRequest& request) const;
  void receive_response(MemoryInstruction& instruction, LanePacket& packet, Cycle at);
  void notify_read(const MemoryInstruction& instruction, const LanePacket& packet, Cycle at) const;

  isa::Unit unit_;
  u32 free_packets_;
  bool awaits_packet_ = false;
  Ring<MemoryInstruction*> queue_{local_arena()};

  // Of the instruction at the head.
  bool has_begun_ = false;
  std::span<const CoalescedRequest> unsent_;
  LanePacket* refused_ = nullptr;

  Pool<LanePacket> packets_{arena(), local_arena()};
  Coalescer coalescer_;
  UnitTiming timing_;
};

}  // namespace warpline::arch
