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
#include "arch/memory/line_bytes.h"
#include "arch/memory/loans.h"
#include "arch/memory/tag_array.h"
#include "arch/memory/waiters.h"

namespace warpline::arch {

class Link;

class Cache final : public Module, public MemoryPort, private Requester, private TicketHolder, private Waypoint {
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
  void expect_pieces(std::span<Piece> pieces) override;
  Hits read_present(std::span<const Piece> pieces, Hints hints, const u8** lines) override;
  void invalidate() override;
  void expect_request(const Message& message) override;
  Level level() const { return level_; }
  Cycle latency() const { return latency_; }

  // `offer`, for one who knows that this is an L1, and has the packet's Piece::set. A read that `skips` it needs none.
  Cycle offer_to_l1(Packet& packet, u32 set);
  void expect_at_l1(u64 address) const;
  static bool skips(Hints read, Level level) { return (read.around & level_bit(level)) && !read.drops_line; }

  // In cache_tickets.cpp: the same for a global load that has a ticket. The last two are for when there is no refusal.
  // If the read needs a packet, nothing has happened; if it waits, its ticket will be redeemed.
  enum class Reading : u8 { NeedsPacket, Waits, Hits };
  bool takes_tickets(Hints read) const;
  Reading pass_ticket_by(Ticket ticket, const Piece& piece, u32 core);
  Reading read_with_ticket(Ticket ticket, const Piece& piece, const Intent& intent, Hints hints);

  // For a slice's inlet. What `offer` would say to any packet now; kTaken if that depends on the packet.
  Cycle refusal_for(bool from_peer) const;
  u32 set_of(Label request) const {
    return set_of(tag_of(request.block(), request.sectors()), Level::L2, request.is_far());
  }
  void expect_set(u32 set) const { tags_.expect(set); }
  void expect_bytes(const Message& message) const;
  const u8* memory_at(u32 block) const { return memory_.host(u64{block} * kMaxLineBytes); }
  // `offer`, when there is no refusal.
  Cycle serve_at_l2(Packet& packet, u32 set);
  // A short cut for plain reads (see Label), when there is no refusal. If the first finds nothing, nothing has
  // happened; otherwise the second must follow, and returns when the answer is ready.
  bool serves_plain_reads() const { return level_ == Level::L2 && lets_all_in_; }
  bool find_plain_read(Label read, u32 set);
  Cycle serve_plain_read(Label read, bool is_merged);

  // The rest is for the host, between rounds or launches, and takes no time.
  bool empty() const { return tags_.empty(); }
  void resize(u64 bytes);
  void before_launch(bool cache_actions);
  void forget(u64 address, u64 bytes);
  // Fills the lines of these addresses from memory, as far as they fit.
  void preload(u64 address, u64 bytes);
  // This byte, if it is dirty here or on its way down from here.
  std::optional<u8> peek(u64 address);
  void stop_borrowing(BlockRange blocks);

 private:
  // A line doubles as the miss-status register of its own fills. If it is dropped while they are pending, it loses its
  // tag but keeps its way, for the reads that wait for it.
  struct Line {
    Waiter* waiting() const { return std::bit_cast<Waiter*>(join_words(waiting_low, waiting_high) * sizeof(Waiter)); }
    void set_waiting(const Waiter* first) {
      const u64 number = std::bit_cast<u64>(first) / sizeof(Waiter);
      waiting_low = number;
      waiting_high = number >> 32;
    }

    SectorMask present : 4, pending : 4, dirty : 4;
    bool pinned : 1, prefetched : 1, copied_by_peer : 1;
    bool partly_written : 1;  // `written_` has bytes of sectors that are not present
    bool local : 1;
    bool borrows : 1;  // see loans.h
    // As one field it would be read with the bytes above, which stalls the host just after one has been written.
    u16 waiting_high : 14;
    u32 waiting_low;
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
    ByteMask written;
    u64 serial = 0;  // while it is in flight
    BlockData contents;
  };

  void end_of_elaboration() override;
  void tick() override;
  void expect_tick() override;
  void complete(Packet& packet, Cycle at) override;
  void pass_back(Packet& packet, Cycle at) override { respond(packet, at + latency_); }
  void expect_answer(const Packet& packet) override { expect_fill(static_cast<const Fill&>(packet).slot()); }
  ByteMask bytes_of(const Packet& packet) const override { return static_cast<const WriteBack&>(packet).written; }
  void redeem(u16 note, SectorMask sectors) override;
  void expect_redeem(u16 note) override;
  ByteMask needed_bytes(u16, SectorMask sectors) const override { return bytes_in(sectors); }
  void take_bytes(u16 note, SectorMask sectors, const u8* block) override;

  bool holds_bytes() const { return level_ < Level::L2; }
  static bool is_first(Level level) { return level < Level::ClusterConstant; }
  static Priority priority_of(Hints hints, Level level) { return level < Level::L2 ? hints.inner : hints.outer; }
  static bool wants_copy(const Packet& packet, Level level) {
    return level == Level::L2 && packet.progress.is_far && !packet.progress.from_peer;
  }
  // Another cache's fill also visits the twin, if it goes around the L2.
  bool is_for_copy(const Packet& fill) const { return level_ == Level::L2 && fill.progress.from_peer; }
  // A `level` is always this cache's own: as an argument it can be a constant.
  u32 set_of(u32 tag, Level level, bool is_copy) const;
  Lookup look_up(u32 tag, Level level, bool is_copy = false) const;
  u32 set_of(const Packet& packet, Level level) const;
  Lookup look_in(u32 set, u32 tag, bool is_copy) const;
  Lookup look_in(u32 set, const Packet& packet, Level level) const;
  bool goes_around(const Packet& packet, Level level, const Lookup& where) const;
  Line& line_at(Slot slot) const { return tags_.entry_at(slot); }
  u8* data_at(Slot slot) { return data_.at(slot); }
  u32 tag_of(u32 block, SectorMask sectors) const {
    return 1 << line_shift_ == kMaxLineBytes ? block : first_address(block, sectors) >> line_shift_;
  }
  u32 block_of(u32 tag) const { return (u64{tag} << line_shift_) / kMaxLineBytes; }

  Cycle serve_elsewhere(Packet& packet);
  Cycle serve(Packet& packet, Level level, u32 set);
  Cycle serve_read(Packet& packet, Level level, u32 set);
  Cycle serve_change(Packet& packet, Level level, u32 set);
  // These return false if a miss register or a way is lacking.
  bool read(Packet& packet, Level level, Lookup& where);
  bool write(Packet& packet, Level level, Lookup& where);
  bool update(Packet& packet, Lookup& where);
  bool allocate(Client client, Hints hints, Lookup& where);

  Slot take_way(u32 set, u32 tag, Hints hints);
  void pass_by(Packet& packet, Level level, Lookup where);
  void pass_read_by(Packet& packet, Lookup where);
  void accept(Packet& packet, Level level, Operation operation, SectorMask hits, bool bypassed = false);
  void tell_of_lookup(Packet& packet, SectorMask hits, bool bypassed) const;
  void merge_write(const Packet& packet, Level level, const Lookup& where);
  void take_own_bytes(Slot slot, u32 block);
  void wait_for(Errand errand, Line& line, SectorMask sectors) {
    line.set_waiting(waiters_.push(line.waiting(), errand, sectors));
  }
  void answer(Packet& packet, Level level, Slot slot, const Line& line);
  void count(CacheCounter counter, u64 amount) { counts_[static_cast<size_t>(counter)] += amount; }

  // In cache_traffic.cpp.
  void fetch(const Intent& cause, Hints hints, const Lookup& where, SectorMask sectors);
  void await_fill(const Lookup& where, SectorMask sectors);
  void prefetch_after(Intent cause, Hints hints, u32 tag);
  void expect_fill(Slot slot);
  void take_fill(Fill& fill);
  void fill_line(Slot slot, SectorMask sectors, LevelMask found_in);
  void write_back(Slot slot, u32 tag);
  void drop(Slot slot);
  void recall_copy(Line& line, u32 tag);
  void send_down(Packet& packet, Level level, bool to_home);

  Level level_;
  bool writes_back_, write_evicts_, has_local_lines_ = false, has_borrowed_ = false;
  bool lets_all_in_;  // but for what a request's own hints send around
  u32 line_shift_, fetch_bytes_, latency_, free_miss_registers_, prefetch_lines_;
  Throughput::Cost request_cost_, write_cost_, partial_write_cost_;
  std::array<Throughput::Cost, kSectorsPerBlock + 1> read_costs_;
  Throughput port_;
  Chain<Packet> going_down_, going_across_;
  Link* link_ = nullptr;  // if that is what lies below, it is called directly
  u64* counts_;
  u64 bytes_;
  const AddressMap* map_;
  isa::GlobalMemory& memory_;
  TagArray<Line> tags_;
  const Line* warming_line_ = nullptr;  // see expect_fill
  Waiters waiters_{quarters(), level_ == Level::L1 || level_ == Level::L2};
  // A core has few of its fills answered in one run, and is told which.
  Pool<Fill> fills_{holds_bytes() ? static_cast<std::pmr::memory_resource&>(arena()) : quarters()};
  DelayLine from_below_{quarters()}, from_twin_{quarters()};
  LineBytes data_;
  WayTable<ByteMask> written_;
  WayTable<Cycle> updated_until_;

  const GpuConfig& gpu_;
  const CacheConfig& config_;
  u32 instance_;
  Pool<WriteBack> write_backs_{arena()};
  Pool<LooseBlock> loose_blocks_{arena()};  // for the fills of lines that are partly written
  u64 last_serial_ = 0;
};

}  // namespace warpline::arch
