// The tensor memory accelerator. It takes bulk copies in order, fetches a tensor's map, and makes one request for each
// line of each row. These go around the L1's lines on the core's one way to the L2, and their bytes land as they come.
#pragma once

#include <list>

#include "arch/core/async/ports.h"
#include "arch/protocol/output_queue.h"
#include "isa/exec/bulk_copy.h"

namespace warpline::arch {

// A copy, from its issue until its last piece has arrived.
struct BulkJob {
  isa::BulkCopy copy;
  Wave* wave;  // only while the copy holds its block
  const KernelContext* kernel;
  Header header;
  u32 read_group = 0, write_group = 0, epoch = 0;  // of a store
  u32 outstanding = 1;                             // pieces, and one more until all are sent
  bool has_begun = false;
  std::list<BulkJob>::iterator place;
};

struct CachedMap {
  u64 address;
  u32 missing;  // parts that are on their way
  bool is_stale;
  std::array<u8, sizeof(isa::TensorMap)> bytes;
};

// The part of a run that lies in one segment.
struct BulkPiece : Packet {
  const u8* first_byte() const { return &contents[run.address % kSegmentBytes]; }

  BulkJob* job;  // none for a part of a map, which has these two instead
  CachedMap* map;
  const KernelContext* kernel;
  isa::BulkCopy::Run run;
  u32 receivers;  // that it has yet to land in
  SegmentData contents;
};

class Tma final : public Module, public TmaPort, private Requester {
 public:
  Tma(const sc_core::sc_module_name& name, ChipPartition& partition, const GpuConfig& config)
      : Module(name, partition), config_(config) {}

  MemoryOutput cache{"cache"}, constant_cache{"constant_cache"};
  sc_core::sc_port<BlocksPort> blocks{"blocks"};
  sc_core::sc_port<OrderingPort> ordering{"ordering"};
  sc_core::sc_port<SharedMemoryPort> shared_memory{"shared_memory"};
  sc_core::sc_port<MbarrierPort> mbarriers{"mbarriers"};
  sc_core::sc_port<PeersPort> peers{"peers"};
  SchedulerPorts schedulers{"schedulers"};

  bool issue(Wave& wave, LaneMask lanes) override;
  void forget_maps() override;
  void receive_piece(BulkPiece& piece, u32 rank) override;
  void piece_landed(BulkPiece& piece) override;

 private:
  struct Landing {
    BulkPiece* piece;
    ResidentBlock* block;
    bool is_own;  // the piece is this core's
  };
  // A store that has been read from shared memory, and so ends its groups.
  struct Sent {
    Cycle due;
    BulkJob* job;
    bool is_written;
  };
  template <class Entry>
  using Timed = Ring<std::pair<Cycle, Entry>>;

  void tick() override;
  void receive_response(Packet& packet, Cycle at) override;
  ByteMask byte_mask_of(const Packet& packet) const override;
  u32 execute_atomic(const Packet& packet, u8* segment) override;

  bool begin(BulkJob& job);
  const CachedMap& map_for(const BulkJob& job);
  bool send_pieces(BulkJob& job);
  BulkPiece& cut_piece(BulkJob& job);
  void request(BulkPiece& piece);
  void leave_queue(BulkJob& job);
  void distribute(BulkPiece& piece);
  void queue_landing(Landing landing);
  void land(Landing landing);
  void end_groups(Sent sent);
  void end_piece(BulkPiece& piece);
  void release(BulkJob& job);
  void notify(BulkEvent::Point point, const BulkJob& job) const;

  const GpuConfig& config_;
  std::list<BulkJob> jobs_;
  Timed<BulkJob*> queue_{local_arena()};
  std::vector<Wave*> awaiting_room_;
  std::list<CachedMap> maps_;  // the last used first

  // Of the copy at the head.
  size_t next_run_ = 0;
  u32 run_done_ = 0;
  BulkPiece* refused_ = nullptr;

  Resource requests_{counters()[Busy::Tma]};
  Throughput starts_, writes_;
  Timed<Landing> landings_{local_arena()};
  std::vector<Sent> sent_;
  Pool<BulkPiece> pieces_{arena(), local_arena()};
  OutputQueue to_constant_cache_{constant_cache, local_arena()};
};

}  // namespace warpline::arch
