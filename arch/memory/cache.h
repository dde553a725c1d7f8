// The one cache class: L1, texture, constant, instruction, mid-level, L2 slice and L3.
//
//   read    hit: answered from the line. Miss: waits on the line, which fetches what is neither present nor pending.
//   write   merged into the line; then kept (write-back), or passed down (write-through), or the line is dropped.
//   atomic  takes its time in the address's home slice of the L2. Any other cache drops its line and passes it down.
//
// A cache before the crossbar holds bytes of its own, which go stale. The L2 and all behind it are coherent, so one
// copy of the bytes serves for them all: a request reads or changes it at the moment when a slice takes that request.
#pragma once

#include <utility>

#include "arch/base/island.h"
#include "arch/memory/address_map.h"
#include "arch/memory/delay_line.h"
#include "arch/memory/tag_array.h"

namespace warpline::arch {

class Cache final : public Module, public MemoryPort, private Requester {
 public:
  struct Role {
    const GpuConfig& gpu;
    isa::GlobalMemory& memory;
    Level level;
    u32 instance = 0;
    const AddressMap* map = nullptr;  // beyond the crossbar
  };

  Cache(const sc_core::sc_module_name& name, Island& island, const Role& role);

  MemoryOutput lower{"lower"};
  // For an L2 in two partitions: the way to the twin slice, and that slice, which is told when its copy must go.
  MemoryPort* to_twin = nullptr;
  Cache* twin = nullptr;

  Cycle offer(Packet& packet) override;
  Cycle free_at() const override { return level_ == Level::ClusterConstant ? 0 : port_.free_at(); }
  Hit read_if_present(const Request& request, Hints hints) override;
  void invalidate() override;
  void expect_request(const Packet& packet) override;
  Level level() const { return level_; }

  // The rest is for the host, between rounds or launches, and takes no time.
  void resize(u64 bytes);
  void before_launch(bool cache_actions);
  void forget(u64 address, u64 bytes);
  // Fills the lines of these addresses from memory, as far as they fit.
  void preload(u64 address, u64 bytes);
  // This byte, if it is dirty here or on its way down from here.
  std::optional<u8> peek(u64 address);

 private:
  using Slot = TagArray::Slot;

  // A line doubles as the miss-status register of its own fills. If it is dropped while they are pending, it loses its
  // tag but keeps its way, for the reads that wait for it.
  struct Line {
    SectorMask present, pending, dirty;
    bool local : 1, copied_by_peer : 1, prefetched : 1;
    bool partly_written : 1;  // `written_` has bytes of sectors that are not present
  };
  // Where an address is, or would be.
  struct Lookup {
    Slot slot;
    u32 tag;
    bool is_copy;  // of a line whose home is the twin
    Line* line;
  };
  struct Fill : Packet {
    Slot slot() const { return std::bit_cast<Slot>(lanes); }
  };
  struct WriteBack : Packet {
    BlockData block;
    u64 serial = 0;  // while it is in flight
  };

  void tick() override;
  void complete(Packet& packet, Island& here, Cycle at) override;
  void expect_answer(const Packet& packet) override;

  bool holds_bytes() const { return level_ < Level::L2; }
  bool is_first_level() const { return level_ < Level::ClusterConstant; }
  u32 set_of(u64 address, bool is_copy) const;
  Lookup look_up(u64 address, bool is_copy = false) const;
  bool goes_around(const Packet& packet, const Lookup& where) const;
  Priority priority_of(Hints hints) const { return holds_bytes() ? hints.inner : hints.outer; }
  Line& line_at(Slot slot) const { return tags_.entry_at<Line>(slot); }
  u8* data_at(Slot slot) const { return data_[tags_.index_of(slot)].data(); }
  u64 block_of(u32 tag) const { return u64{tag} << line_shift_ & ~u64{kMaxLineBytes - 1}; }

  // These return false if a miss register or a way is lacking.
  bool read(Packet& packet, Lookup& where);
  bool write(Packet& packet, Lookup& where);
  bool update(Packet& packet, Lookup& where);
  bool allocate(const Request& request, Hints hints, Lookup& where);

  void pass_by(Packet& packet, const Lookup& where);
  void accept(Packet& packet, SectorMask hits, bool bypassed = false);
  void tell_of_lookup(const Request& request, SectorMask hits, bool bypassed, bool from_peer) const;
  void merge_write(const Packet& packet, const Lookup& where);
  void wait_for(Packet& packet, Slot slot, SectorMask sectors) {
    packet.missing = sectors;
    packet.next = std::exchange(waiting_[tags_.index_of(slot)], &packet);
  }
  void answer(Packet& packet, Slot slot);
  void count(CacheCounter counter, u64 amount) { counts_[static_cast<size_t>(counter)] += amount; }

  // In cache_traffic.cpp.
  void fetch(const Request& cause, Hints hints, const Lookup& where, SectorMask sectors);
  void prefetch_after(Request cause, Hints hints, u32 tag);
  void take_fill(Fill& fill);
  void write_back(Slot slot, u32 tag);
  void drop(Slot slot);
  void recall_copy(Line& line, u32 tag);
  void send_down(Packet& packet, bool to_home);

  Level level_;
  bool writes_back_, write_evicts_, has_local_lines_ = false;
  u32 line_shift_, fetch_bytes_, latency_, free_miss_registers_, prefetch_lines_;
  Throughput::Cost request_cost_, read_cost_, write_cost_, partial_write_cost_;
  Throughput port_;
  Chain<Packet> going_down_, going_across_;
  u64* counts_;
  u64 bytes_;
  TagArray tags_;

  // By TagArray::index_of.
  BlockData* data_ = nullptr;  // a shorter line uses its part of the block
  Packet** waiting_;           // a list, newest first: adding to it touches no other packet
  ByteMask* written_;
  Cycle* updated_until_ = nullptr;

  const GpuConfig& gpu_;
  const CacheConfig& config_;
  isa::GlobalMemory& memory_;
  const AddressMap* map_;
  u32 instance_;
  DelayLine from_below_, from_twin_;
  Pool<Fill> fills_{arena()};
  Pool<WriteBack> write_backs_{arena()};
  u64 last_serial_ = 0;
};

}  // namespace warpline::arch
