// One slice of the L2. The L2 and all behind it are coherent, so one copy of the bytes serves for them all: a request
// reads or changes it at the moment when a slice accepts that request. The lines only have tags and dirty bits.
//
// In an L2 of two partitions a slice also keeps copies of the lines of its counterpart, their home. A part of the L3 is
// a slice too, but one that requests reach only after they have been performed.
#pragma once

#include "arch/cache/cache.h"
#include "arch/memory/address_map.h"

namespace warpline::arch {

// What a line's home tells the slice that may have a copy.
class CopyPort : public virtual sc_core::sc_interface {
 public:
  virtual void back_invalidate(u32 tag) = 0;
};

class L2Slice final : public Cache, public CopyPort {
 public:
  L2Slice(const sc_core::sc_module_name& name, ChipPartition& partition, const Environment& environment,
          const CacheTraits& traits, isa::GlobalMemory& memory, const AddressMap& map);

  // With two partitions: the way to the other's slice, and that slice itself.
  sc_core::sc_port<MemoryPort, 1, sc_core::SC_ZERO_OR_MORE_BOUND> remote{"remote"};
  sc_core::sc_port<CopyPort, 1, sc_core::SC_ZERO_OR_MORE_BOUND> remote_copies{"remote_copies"};

  Cycle try_send(Packet& packet) override;
  void back_invalidate(u32 tag) override;
  void host_prefetch_request(u32 segment, SectorMask sectors) override;

  struct Warmed {
    u32 fetched = 0, written_back = 0;  // sectors
    bool has_copy = false;              // in the other partition
  };
  // For the host: these sectors pass through in no time, and those `written` stay dirty. DRAM has the bytes of the line
  // that they replace before a kernel could tell. `wants_copy` matters until a timed read hits the line.
  Warmed warm(u64 address, SectorMask sectors, SectorMask written, bool wants_copy);

 private:
  // The write-backs that wait for the rest of their sectors.
  struct Completions final : arch::Requester {
    struct Read : Packet {
      Packet* write_back;
    };

    explicit Completions(L2Slice& of) : slice(of), reads(of.arena(), of.local_arena()), ready(of.local_arena()) {}
    void receive_response(Packet& packet, Cycle at) override;

    L2Slice& slice;
    Pool<Read> reads;
    DelayLine ready;
  };
  // A recent write to the other partition.
  struct Crossing {
    u32 tag, since;
  };
  static constexpr u32 kCrossingBits = 6;

  static SectorMask partial_sectors(const Line& line) { return line.dirty & ~line.present & ~line.pending; }

  Cycle read(Packet& packet, Lookup& where);
  Cycle write(Packet& packet, Lookup& where);
  Cycle write_to_copy(Packet& packet, Lookup& where);
  Cycle atomic(Packet& packet, Lookup& where);
  Cycle prefetch(Packet& packet, Lookup& where);
  Cycle bypass(Packet& packet, const Lookup& where);
  bool must_bypass(const Packet& packet) const { return traits_.texture_only && packet.client <= Client::Local; }
  bool makes_copy(const Packet& write) const { return traits_.writes_make_copies && !write.carries_mask(); }
  Throughput::Cost merge_cost(const Packet& write, const Line& before) const;
  void queue_write(Throughput::Cost cost);
  void perform(Packet& packet);
  void fetch(const Packet& cause, const Lookup& where, SectorMask sectors);
  void send_on(Packet& packet, const Lookup& where) { send(where.is_copy ? to_remote_ : to_lower_, packet); }
  void invalidate_copy(Line& line, u32 tag);
  Slot dirty_line_beyond_limit(Slot newest) const;
  // Writes the line back early, if there is one.
  void clean(Slot slot);
  void write_back(Slot slot, u32 tag);
  bool is_copy(u32 tag) const { return keeps_copies_ && map_.home_of(address_of(tag)) != instance_; }
  u32 set_of(u32 tag, bool is_copy) const;

  Lookup look_up(u32 tag) const override;
  void replace(Slot slot) override;
  void receive_fill(Fill& fill, Cycle at) override;
  void respond_from(Slot slot, Packet& packet) override;
  void tick() override;
  void host_prefetch_tick() override;

  const AddressMap& map_;
  bool writes_back_, keeps_copies_;
  Throughput::Cost partial_write_cost_, partial_sector_cost_, queued_sector_cost_, rewrite_cost_;
  Throughput write_queue_;
  Cycle crossing_cycles_;
  OutputQueue to_remote_{remote, local_arena()};
  DelayLine from_remote_{local_arena()};
  WayTable<Cycle> updated_until_;  // by atomics
  Completions completions_{*this};
  std::array<Crossing, 1 << kCrossingBits> crossings_{};  // by a hash of the tag
};

}  // namespace warpline::arch
