// An in-order queue of memory instructions before a first-level cache. A core has three: the load/store unit, the
// texture unit and the constant unit.
#pragma once

#include "arch/base/pool.h"
#include "arch/core/access_timing.h"

namespace warpline::arch {

class Cache;

class AccessUnit final : public Part {
 public:
  // What the unit needs of its core.
  class Owner {
   public:
    virtual void left_queue(WaveAccess& access) = 0;
    virtual void answered(WaveAccess& access) = 0;

   protected:
    ~Owner() = default;
  };

  AccessUnit(Island& island, const GpuConfig& config, isa::Unit unit, u32 core, Owner& owner, SharedMemory& shared);

  void connect(MemoryPort& cache);
  void invalidate_cache() { cache_->invalidate(); }
  void begin_launch(const Job& job) { job_ = &job; }
  void push(WaveAccess& access);
  void stop_borrowing(BlockRange blocks);

 private:
  friend struct WaveAccess;

  void tick() override;
  void expect_tick() override;

  void begin(WaveAccess& access);
  void borrow(WaveAccess& access);
  void count_traffic(const WaveAccess& access, const Census& census);
  bool send_pieces(WaveAccess& access);
  bool send_ticket(WaveAccess& access);
  void warm_ahead();
  void take_hits(WaveAccess& access);
  void describe(const WaveAccess& access, const Piece& piece);
  Packet& make_packet(WaveAccess& access, const Piece& piece);
  void load(WaveAccess& access, const Piece& piece, const u8* line) const;
  void take_answer(WaveAccess& access, const Packet& packet, Cycle at);
  void complete(WaveAccess& access, Packet& packet, Cycle at);
  void count_answer(WaveAccess& access, Cycle at);

  isa::Unit unit_;
  bool is_full_ = false;
  u32 most_requests_, free_requests_;
  Owner& owner_;
  MemoryPort* cache_ = nullptr;
  Cache* l1_ = nullptr;  // the same, if it is one: it is called directly
  const Job* job_ = nullptr;
  Chain<WaveAccess> queue_;

  // Of the instruction at the head, once it has begun.
  bool has_begun_ = false;
  bool are_alike_ = false;  // `intent_` and `hints_` hold for all its pieces
  bool expects_hits_ = false;
  bool is_ragged_ = false;
  bool uses_tickets_ = false;
  Hints hints_{};
  Intent intent_;
  const Piece *next_ = nullptr, *end_ = nullptr;
  Packet* refused_ = nullptr;

  Pool<Packet> packets_{quarters()};
  Pool<Carrier> carriers_{arena()};
  Pool<LooseBlock> late_blocks_{arena()};  // for packets whose loan has been recalled
  Coalescer coalescer_;
  AccessTiming timing_;
};

}  // namespace warpline::arch
