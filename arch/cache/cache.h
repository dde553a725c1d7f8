// What a private cache and a slice of the L2 have in common: a port, a tag array of sectored lines, MSHRs, fills and
// write-backs. Each of the two says what it does with a read, a write and an atomic.
#pragma once

#include "arch/cache/mshr_table.h"
#include "arch/cache/tag_array.h"
#include "arch/cache/traits.h"
#include "arch/protocol/delay_line.h"
#include "arch/protocol/module.h"
#include "arch/protocol/output_queue.h"
#include "isa/exec/global_memory.h"

namespace warpline::arch {

class Cache : public Module, public MemoryPort, private Requester {
 public:
  MemoryOutput lower{"lower"};

  Cycle free_at() const final { return port_.free_at(); }

  // For the host, between runs. Memory has every byte but local ones, which end when no launch is running.
  void before_launch(bool cache_actions, bool others_run = false);
  void invalidate_range(u64 address, u64 bytes);
  void set_fetch_bytes(u32 bytes) { fetch_bytes_ = std::max(config_.sector_bytes, bytes); }
  // Of the line of an address: those that are present, or on their way.
  SectorMask sectors_held(u64 address) const {
    const Line* line = look_up(address >> line_shift_).line;
    return line ? line->present | line->pending : 0;
  }

 protected:
  // A line that is evicted while it awaits a fill loses its tag, but keeps its way for the reads that wait.
  struct Line {
    SectorMask present, pending, dirty;
    bool pinned : 1;
    bool prefetched : 1;      // and not read since
    bool reused : 1;          // a read has hit it
    bool partly_written : 1;  // `written_` has bytes of sectors that are not present
    bool local : 1;
    bool has_remote_copy : 1;
    MshrTable::Targets targets;
  };
  // Where an address is, or would be.
  struct Lookup {
    Slot slot;
    u32 tag;
    bool is_copy;  // of a line whose home is in the other partition of the L2
    Line* line;
  };
  // Of the sectors that a request needs: those not present, and of those, the ones not on their way either.
  struct Lack {
    SectorMask missing, absent;
  };
  enum class Shortage : u8 { None, Mshr, Way };
  struct Fill : Packet {
    bool is_copy;
    Slot slot;
  };
  struct WriteBack : Packet {
    ByteMask written;
    u64 serial = 0;  // while it is in flight
    SegmentData contents;
  };

  Cache(const sc_core::sc_module_name& name, ChipPartition& partition, const Environment& environment,
        const CacheTraits& traits, isa::GlobalMemory& memory, std::pmr::memory_resource& for_fills);

  virtual Lookup look_up(u32 tag) const = 0;
  // Takes a line out to make room for another.
  virtual void replace(Slot slot) = 0;
  // The response to a fill is ready at `at`. It must lead to `take_fill`.
  virtual void receive_fill(Fill& fill, Cycle at) = 0;
  // Responds to a request whose sectors are all present.
  virtual void respond_from(Slot slot, Packet& packet) = 0;
  // The segment that a line lies in, if the cache holds bytes of its own.
  virtual const u8* bytes_at(Slot) { return nullptr; }

  u32 tag_of(u32 segment, SectorMask sectors) const { return first_address(segment, sectors) >> line_shift_; }
  u64 address_of(u32 tag) const { return u64{tag} << line_shift_; }
  Lookup find(u32 set, u32 tag, bool is_copy = false) const {
    const Slot slot = tags_.find(set, tag);
    return {slot, tag, is_copy, slot.exists() ? &tags_.entry_at(slot) : nullptr};
  }
  Lack lack_of(const Packet& packet, const Lookup& where);
  // Tells the replacement policy of a hit, or takes a line for a miss. After a shortage nothing has changed.
  Shortage claim_line(const Request& request, Priority priority, Lookup& where, bool needs_mshr);
  // Returns the back-pressure.
  Cycle stall(Shortage shortage);
  void end_stall();

  // From these on a request cannot be refused: it takes its time at the port, and is counted and observed.
  void accept(Packet& packet, SectorMask hits, SectorMask merged_misses = 0);
  void accept_bypass(Packet& packet);
  // Returns whether this is the first read of a prefetched line.
  bool accept_read(Packet& packet, Line& line, Lack lack);
  // Notes which bytes of the line a write has made valid.
  void mark_written(const Packet& packet, const Lookup& where);

  // These two return a packet for the caller to send.
  Fill& begin_fill(const Header& cause, CacheControl control, const Lookup& where, SectorMask sectors);
  WriteBack& begin_write_back(const Header& header, Slot slot, u32 tag);
  // Makes the sectors present, and responds to the targets that lack nothing more.
  void take_fill(Fill& fill);
  // The sectors to fetch for those that are absent: aligned pieces of at least `least_bytes`.
  SectorMask sectors_to_fetch(const Line& line, SectorMask absent, u32 least_bytes = 0) const;

  // Takes a line's tag out. Its entry stays as it is.
  void remove_line(Slot slot, LineEvent::Change why) {
    if (observers().any()) notify_line(why, slot, tags_.entry_at(slot).present);
    tags_.remove(slot);
  }
  void notify_line(LineEvent::Change change, Slot slot, SectorMask sectors);

  void send(OutputQueue& queue, Packet& packet);
  void drain(OutputQueue& queue);
  void delay_fill(DelayLine& delay, Fill& fill, Cycle at);
  void count(CacheCounter counter, u64 amount) { counts_[static_cast<size_t>(counter)] += amount; }
  bool is_from_remote(const Packet& packet) const {
    return packet.progress.from_remote && traits_.is_point_of_coherence;
  }
  void host_prefetch_response(const Packet& packet) override;

  Resource port_;
  Throughput::Cost request_cost_;
  u32 line_shift_, latency_;
  TagArray<Line> tags_;
  MshrTable mshrs_;
  OutputQueue to_lower_{lower, local_arena()};
  DelayLine from_lower_{local_arena()};
  isa::GlobalMemory& memory_;
  u64 bytes_;  // that it holds now
  bool has_local_lines_ = false;
  const u32 instance_;
  const CacheConfig& config_;
  const CacheTraits traits_;
  WayTable<ByteMask> written_;
  Pool<WriteBack> write_backs_{arena(), local_arena()};

 private:
  void receive_response(Packet& packet, Cycle at) final;
  ByteMask byte_mask_of(const Packet& packet) const final { return static_cast<const WriteBack&>(packet).written; }
  // Returns false for a merged read, which has then had its time, and is not among the cache's data counters.
  bool observe(Packet& packet, SectorMask hits, bool bypassed);
  bool counts_as_other(const Packet& packet) const;

  u64* counts_;
  u32 fetch_bytes_;
  Throughput::Cost sector_read_cost_, sector_write_cost_, merged_read_cost_;
  Shortage shortage_ = Shortage::None;
  Cycle stalled_at_ = 0;
  Pool<Fill> fills_;
  std::array<const Line*, 4> lines_being_prefetched_{};  // the newest first
  u64 last_serial_ = 0;
};

}  // namespace warpline::arch
