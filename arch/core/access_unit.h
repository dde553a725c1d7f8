// An in-order queue of memory instructions before a first-level cache. A core has three: the load/store unit, the
// texture unit and the constant unit.
#pragma once

#include "arch/base/pool.h"
#include "arch/core/access_timing.h"

namespace warpline::arch {

class AccessUnit : public Module {
 public:
  // What the unit needs of its core.
  class Owner {
   public:
    virtual void left_queue(WaveAccess& access) = 0;
    virtual void answered(WaveAccess& access) = 0;

   protected:
    ~Owner() = default;
  };

  AccessUnit(const sc_core::sc_module_name& name, Island& island, const GpuConfig& config, isa::Unit unit, u32 core,
             Owner& owner, SharedMemory& shared);

  MemoryOutput cache{"cache"};

  void begin_launch(const Job& job) { job_ = &job; }
  void push(WaveAccess& access);

 private:
  friend struct WaveAccess;

  struct LanePacket : Packet {
    BlockData block;
  };

  void tick() override;

  void begin(WaveAccess& access);
  bool send_pieces(WaveAccess& access);
  void count_traffic(const WaveAccess& access);
  Hints hints_for(const WaveAccess& access, const Piece& piece) const;
  LanePacket& make_packet(WaveAccess& access, const Piece& piece, Hints hints);
  void take_hit(WaveAccess& access, const Piece& piece, const MemoryPort::Hit& hit);
  void take_answer(WaveAccess& access, const Packet& packet, Cycle at);
  void complete(WaveAccess& access, LanePacket& packet, Cycle at);

  isa::Unit unit_;
  bool is_full_ = false;
  u32 free_requests_;
  Owner& owner_;
  const Job* job_ = nullptr;
  Chain<WaveAccess> queue_;
  std::vector<Piece> pieces_;  // of the instruction at the head, once it has begun
  size_t sent_ = 0;
  std::vector<std::pair<const Piece*, MemoryPort::Hit>> hits_;  // whose bytes the host is still fetching
  LanePacket* refused_ = nullptr;
  Pool<LanePacket> packets_{arena()};
  Coalescer coalescer_;
  AccessTiming timing_;
};

}  // namespace warpline::arch
