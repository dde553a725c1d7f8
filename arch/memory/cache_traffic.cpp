// What a cache asks of the next level: fills and write-backs.
#include <utility>

#include "arch/memory/cache.h"
#include "arch/memory/link.h"
#include "arch/policies/coalescing.h"

namespace warpline::arch {

// The next level puts the bytes straight into the line, where nothing reads them until the fill has come back.
[[gnu::noinline, gnu::flatten]] void Cache::fetch(const Intent& cause, Hints hints, const Lookup& where,
                                                  SectorMask sectors) {
  Line& line = *where.line;
  Fill& fill = fills_.take();
  fill.start(cause, block_of(where.tag), sectors, *this);
  fill.operation = Operation::Read;
  fill.data = holds_bytes() && !line.borrows ? data_at(where.slot) : nullptr;
  fill.hints = hints.borrowing(line.borrows);
  if (holds_bytes() && line.partly_written) {
    // What has been written to these sectors goes down first, and so comes back with them. Until then a read that waits
    // for other sectors may count on it, so the fill keeps out of the line.
    if (line.dirty & sectors) write_back(where.slot, where.tag);
    written_[where.slot] &= ~bytes_in(sectors);
    fill.data = loose_blocks_.take().bytes.data();
  }
  fill.lanes = std::bit_cast<u64>(where.slot);
  await_fill(where, sectors);
  send_down(fill, level_, where.is_copy);
}

void Cache::await_fill(const Lookup& where, SectorMask sectors) {
  where.line->pending |= sectors;
  where.line->pinned = true;
  // Copies are bounded by the credits of the link to the twin.
  free_miss_registers_ -= !where.is_copy;
  count(CacheCounter::FillSectors, count_sectors(sectors));
}

[[gnu::noinline]] void Cache::prefetch_after(Intent cause, Hints hints, u32 tag) {
  cause.origin = isa::kNowhere;
  hints.may_borrow = false;
  for (u32 ahead = 1; ahead <= prefetch_lines_ && free_miss_registers_; ++ahead) {
    const u64 address = u64{tag + ahead} << line_shift_;
    // Other memory belongs to other rules: local lines are another core's, coherent ones must stay out.
    if (cause.client == Client::Local || !memory_.is_backed(address, config_.line_bytes)) return;
    const isa::Allocation* buffer = memory_.find(address);
    if (buffer ? buffer->coherent || buffer->data_share : cause.client <= Client::Texture) return;
    Lookup where = look_up(tag + ahead, level_);
    if (where.line || !allocate(cause.client, hints, where)) continue;
    where.line->prefetched = true;
    fetch(cause, hints, where, round_sectors(1 << address / kSectorBytes % kSectorsPerBlock, config_.line_bytes));
  }
}

// A fill leads to its line, and that to the reads that wait. Each call takes the second step for the fill before.
void Cache::expect_fill(Slot slot) {
  for (const Waiter* waiter = warming_line_ ? warming_line_->waiting() : nullptr; waiter; waiter = waiter->next()) {
    prefetch(waiter->errand.address());
  }
  prefetch(warming_line_ = &line_at(slot));
  data_.expect(slot);
}

void Cache::complete(Packet& packet, Cycle at) {
  if (packet.operation == Operation::Write) {
    auto& done = static_cast<WriteBack&>(packet);
    done.serial = 0;
    return write_backs_.give_back(done);
  }
  if (at <= now()) return take_fill(static_cast<Fill&>(packet));
  DelayLine& way_in = is_for_copy(packet) ? from_twin_ : from_below_;
  way_in.push(packet, at);
  wake_at(way_in.due());
}

[[gnu::noinline, gnu::flatten]] void Cache::take_fill(Fill& fill) {
  free_miss_registers_ += !is_for_copy(fill);
  if (holds_bytes() && line_at(fill.slot()).partly_written) {
    copy_sectors(data_at(fill.slot()), fill.data, fill.sectors);
    loose_blocks_.give_back(LooseBlock::at(fill.data));
  }
  fill.hints.may_borrow = false;
  fills_.give_back(fill);
  fill_line(fill.slot(), fill.sectors, fill.progress.found_in);
}

void Cache::fill_line(Slot slot, SectorMask sectors, LevelMask found_in) {
  island().warm_next_island();
  Line& line = line_at(slot);
  line.present |= sectors;
  line.pending &= ~sectors;

  // Only for observers, who see no tickets.
  for (const Waiter* waiter = found_in ? line.waiting() : nullptr; waiter; waiter = waiter->next()) {
    waiter->errand.packet().progress.found_in |= found_in;
  }
  // Answers go out last, since a requester may come straight back to this cache.
  auto [waiting, served] = Waiters::after_arrival(line.waiting(), sectors);
  line.set_waiting(waiting);
  while (served) {
    const Errand errand = waiters_.pop(served);
    if (errand.is_ticket()) {
      if (!line.borrows) errand.ticket().take_bytes(sectors, data_at(slot));
      errand.ticket().redeem(sectors);
    } else {
      answer(errand.packet(), level_, slot, line);
    }
  }
  line.pinned = line.pending;
  island().unblock();
}

[[gnu::noinline]] void Cache::write_back(Slot slot, u32 tag) {
  Line& line = line_at(slot);
  const SectorMask sectors = line.dirty;
  line.dirty = 0;
  ByteMask bytes = bytes_in(sectors & (line.present | line.pending));
  if (line.partly_written) bytes |= written_[slot] & bytes_in(sectors);
  WriteBack& packet = write_backs_.take();
  const bool is_private = level_ == Level::L1;
  const Intent intent{Operation::Write, is_private ? Client::Local : Client::Global,
                      is_private ? static_cast<u16>(instance_ * config_.shared_by) : Intent::kNoCore};
  packet.start(intent, block_of(tag), sectors, *this);
  packet.data = packet.contents.data();
  packet.written = bytes;
  packet.form.is_ragged = bytes != bytes_in(sectors);
  packet.serial = ++last_serial_;
  if (holds_bytes()) copy_sectors(packet.data, data_at(slot), sectors);
  count(CacheCounter::WriteBackSectors, count_sectors(sectors));
  send_down(packet, level_, false);
}

[[gnu::noinline]] void Cache::drop(Slot slot) {
  const u32 tag = tags_.tag_at(slot);
  tags_.remove(slot);
  // Without its tag a recall would not find it.
  if (line_at(slot).borrows && line_at(slot).pending) take_own_bytes(slot, block_of(tag));
  recall_copy(line_at(slot), tag);
  if (line_at(slot).dirty) write_back(slot, tag);
}

void Cache::recall_copy(Line& line, u32 tag) {
  if (!line.copied_by_peer) return;
  line.copied_by_peer = false;
  ++counters()[Counter::PeerInvalidations];
  // A copy is never dirty, so there is no more to dropping it.
  twin->tags_.remove_soon(twin->set_of(tag, Level::L2, true), tag);
}

void Cache::send_down(Packet& packet, Level level, bool to_home) {
  Chain<Packet>& queue = to_home ? going_across_ : going_down_;
  if (!queue.empty()) return queue.push(packet);
  const Cycle retry = to_home                      ? to_twin->offer(packet)
                      : level < Level::L2 && link_ ? link_->offer(packet)
                                                   : lower->offer(packet);
  if (retry == kTaken) return;
  queue.push(packet);
  retry_at(retry);
}

void Cache::expect_tick() {
  from_below_.expect_pops();
  from_twin_.expect_pops();
}

void Cache::tick() {
  for (DelayLine* way_in : {&from_below_, &from_twin_}) {
    while (way_in->due() <= now()) {
      if (const Packet* later = way_in->behind_front(3)) expect_answer(*later);
      take_fill(static_cast<Fill&>(way_in->pop()));
    }
  }
  wake_at(std::min(from_below_.due(), from_twin_.due()));
  const auto drain = [&](Chain<Packet>& queue, auto& port) {
    while (!queue.empty()) {
      Packet& packet = queue.pop();
      if (const Cycle retry = port->offer(packet); retry != kTaken) {
        queue.push_front(packet);
        return retry_at(retry);
      }
      if (queue.empty()) island().unblock();
    }
  };
  drain(going_down_, lower);
  drain(going_across_, to_twin);
}

}  // namespace warpline::arch
