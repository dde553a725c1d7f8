// An in-order queue of memory instructions before a first-level cache. A core has three: the load/store unit, the
// texture unit and the constant unit.
#pragma once

#include "arch/base/island.h"
#include "arch/base/pool.h"
#include "arch/core/coalescer.h"
#include "arch/core/shared_memory.h"
#include "arch/core/wave.h"

namespace warpline::arch {

// A wave's memory instruction, from issue until its last request is answered.
struct WaveAccess : AtomicWork {
  WaveAccess* next = nullptr;
  const Step* step = nullptr;
  Wave* wave = nullptr;
  Scheduler* scheduler = nullptr;
  Priority policy = Priority::Normal;  // from createpolicy
  u32 unanswered = 0;
  u32 latency = 0;  // that the unit adds to the last answer
  Cycle issued = 0, ready = 0;
  u64 epoch = 0, copy_group = 0;
  std::array<u64, 2> local_base{};  // of each warp, whose slot may have a new owner before a store is sent
};

class AccessUnit : public Module, private Requester {
 public:
  // What the unit needs of its core.
  class Owner {
   public:
    virtual void left_queue(WaveAccess& access) = 0;
    virtual void answered(WaveAccess& access) = 0;
    virtual Cycle last_acquire() const = 0;

   protected:
    ~Owner() = default;
  };

  AccessUnit(const sc_core::sc_module_name& name, Island& island, const GpuConfig& config, isa::Unit unit, u32 core,
             Owner& owner, SharedMemory& shared);

  MemoryOutput cache{"cache"};

  void begin_launch(const isa::Launch& launch) { launch_ = &launch; }
  void push(WaveAccess& access);

 private:
  struct LanePacket : Packet {
    isa::Space space = isa::Space::Global;
  };

  void tick() override;
  void expect_answer(const Packet& packet, u32 depth, Warming stage) override;
  void complete(Packet& packet, Island& here, Cycle at) override;

  void split(const WaveAccess& access);
  void split_space(const WaveAccess& access, isa::Space space, u32 row);
  void split_texels(const WaveAccess& access, u32 texel);
  void occupy(WaveAccess& access);
  u32 count_tag_cycles() const;
  u32 count_quad_conflicts(const WaveAccess& access) const;
  void count_traffic(const WaveAccess& access);
  LanePacket& make_packet(WaveAccess& access, const Piece& piece);

  const GpuConfig& config_;
  isa::Unit unit_;
  u32 core_;
  Owner& owner_;
  SharedMemory& shared_;
  const isa::Launch* launch_ = nullptr;
  Coalescer coalescer_;
  Throughput::Cost instruction_cost_, word_cost_, texture_cost_;

  Chain<WaveAccess> queue_;
  Throughput pipe_;
  std::vector<Piece> pieces_;  // of the instruction at the head, once it has begun
  size_t sent_ = 0;
  bool is_full_ = false;
  LanePacket* refused_ = nullptr;
  Pool<LanePacket> packets_{arena()};
};

}  // namespace warpline::arch
