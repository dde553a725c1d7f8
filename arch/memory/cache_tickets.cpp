// What an L1 does with reads that have tickets, and with the tickets of its own fills. Each comes to the same as what
// cache.cpp does with a packet.
#include "arch/memory/cache.h"
#include "arch/memory/link.h"
#include "arch/policies/coalescing.h"

namespace warpline::arch {
namespace {

// A fill's note is its slot.
constexpr u32 kWayBits = 6, kMostSets = 1 << (16 - kWayBits);
u16 note_of(Slot slot) { return slot.set << kWayBits | slot.way; }
Slot slot_of(u16 note) { return {u32{note} >> kWayBits, note & ((1U << kWayBits) - 1)}; }

}  // namespace

bool Cache::takes_tickets(Hints read) const {
  if (!read.suit_a_ticket() || !link_ || !link_->carries_tickets) return false;
  return read.around ||
         (lets_all_in_ && !prefetch_lines_ && !read.only_if_present && bytes_ && tags_.sets() <= kMostSets);
}

Cache::Reading Cache::pass_ticket_by(Ticket ticket, const Piece& piece, u32 core) {
  if (link_->refusal() != kTaken) return Reading::NeedsPacket;
  port_.reserve(now(), request_cost_);
  count(CacheCounter::ReadSectors, count_sectors(piece.sectors));
  count(CacheCounter::BypassSectors, count_sectors(piece.sectors));
  link_->send(ticket, Label::for_plain_read(core, piece.block, piece.sectors));
  return Reading::Waits;
}

Cache::Reading Cache::read_with_ticket(Ticket ticket, const Piece& piece, const Intent& intent, Hints hints) {
  if (free_miss_registers_ == 0) return Reading::NeedsPacket;
  Lookup where = look_in(piece.set, tag_of(piece.block, piece.sectors), false);
  if (where.line) {
    if (!where.line->borrows) return Reading::NeedsPacket;
    tags_.touch(where.slot, hints.inner);
  } else if (!allocate(Client::Global, hints, where)) {
    return Reading::NeedsPacket;
  }
  Line& line = *where.line;
  const SectorMask lacking = piece.sectors & ~line.present, absent = lacking & ~line.pending;
  const u32 sectors = count_sectors(piece.sectors), hits = sectors - count_sectors(absent);
  port_.reserve(now(), read_costs_[sectors]);
  count(CacheCounter::ReadSectors, sectors);
  count(CacheCounter::ReadHits, hits);
  counters()[Counter::GlobalLoadSectorHits] += hits;
  if (!lacking) return Reading::Hits;
  wait_for(Errand(ticket), line, lacking);
  if (!absent) return Reading::Waits;
  const SectorMask wanted = round_sectors(absent, fetch_bytes_) & ~line.present & ~line.pending;
  if (going_down_.empty() && link_->refusal() == kTaken) {
    await_fill(where, wanted);
    link_->send({*this, note_of(where.slot)}, Label::for_plain_read(intent.core, piece.block, wanted));
  } else {
    fetch(intent, hints, where, wanted);
  }
  return Reading::Waits;
}

[[gnu::flatten]] void Cache::redeem(u16 note, SectorMask sectors) {
  ++free_miss_registers_;
  fill_line(slot_of(note), sectors, 0);
}

void Cache::expect_redeem(u16 note) { expect_fill(slot_of(note)); }

void Cache::take_bytes(u16 note, SectorMask sectors, const u8* block) {
  copy_sectors(data_at(slot_of(note)), block, sectors);
}

}  // namespace warpline::arch
