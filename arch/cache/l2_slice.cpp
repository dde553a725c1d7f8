#include "arch/cache/l2_slice.h"

#include "arch/memory/storage.h"

namespace warpline::arch {

L2Slice::L2Slice(const sc_core::sc_module_name& name, ChipPartition& partition, const Environment& environment,
                 const CacheTraits& traits, isa::GlobalMemory& memory, const AddressMap& map)
    : Cache(name, partition, environment, traits, memory, partition.local_arena),
      map_(map),
      writes_back_(config_.write_policy == "back"),
      keeps_copies_(traits.is_point_of_coherence && environment.gpu().l2.partitions > 1),
      partial_write_cost_(Throughput::cost_of(traits.partial_write_cycles)),
      partial_sector_cost_(Throughput::cost_of(traits.partial_sector_cycles)),
      queued_sector_cost_(Throughput::cost_of(kSectorBytes / config_.write_bytes_per_cycle)),
      rewrite_cost_(Throughput::cost_of(traits.rewrite_cycles)),
      crossing_cycles_(environment.gpu().l2.partition_latency),
      updated_until_(tags_.sets(), arena()) {}

[[gnu::flatten]] Cycle L2Slice::try_send(Packet& packet) {
  // The other partition never waits for something that waits for it. It also goes first at the port, or a busy slice
  // would starve it.
  const bool from_remote = packet.progress.from_remote;
  if (!to_lower_.empty() || (!to_remote_.empty() && !from_remote)) return kNever;
  if (const Cycle head_start = from_remote; port_.free_at() > now() + head_start) return port_.free_at() - head_start;
  partition().count_for(packet.launch);
  end_stall();
  Lookup where = look_up(tag_of(packet.segment, packet.sectors));
  if (packet.control.is_prefetch) return prefetch(packet, where);
  if (packet.operation == Operation::Read) return read(packet, where);
  return packet.operation == Operation::Write ? write(packet, where) : atomic(packet, where);
}

// A hit is served at once. A miss waits on its line, which fetches from below or, if it is a copy, from its home.
Cycle L2Slice::read(Packet& packet, Lookup& where) {
  if (must_bypass(packet)) return bypass(packet, where);
  const Lack lack = lack_of(packet, where);
  const Shortage shortage = claim_line(packet.request(), packet.control.outer, where, lack.absent && !where.is_copy);
  // Copies that wait for the other partition may pin every way, so it must not wait for one.
  if (shortage == Shortage::Way && is_from_remote(packet)) return bypass(packet, where);
  if (shortage != Shortage::None) return stall(shortage);
  where.line->has_remote_copy |= is_from_remote(packet);
  perform(packet);
  accept_read(packet, *where.line, lack);
  if (lack.absent) {
    const u32 least_bytes = traits_.is_point_of_coherence ? packet.control.fetch_bytes : 0;
    fetch(packet, where, sectors_to_fetch(*where.line, lack.absent, least_bytes));
  } else if (!lack.missing) {
    respond_from(where.slot, packet);
  }
  return kAccepted;
}

Cycle L2Slice::write(Packet& packet, Lookup& where) {
  if (where.is_copy) return write_to_copy(packet, where);
  const bool may_stay = !must_bypass(packet), hit = where.line;
  const bool stays = may_stay && writes_back_;
  if (hit || (may_stay && config_.write_allocate)) {
    const Shortage shortage = claim_line(packet.request(), packet.control.outer, where, false);
    if (shortage != Shortage::None && stays && !packet.progress.from_remote) return stall(shortage);
  }
  perform(packet);
  accept(packet, hit ? packet.sectors : 0);
  queue_write(queued_sector_cost_ * count_sectors(packet.sectors) + (packet.carries_mask() ? partial_write_cost_ : 0));
  const Line before = where.line ? *where.line : Line{};
  if (where.line) {
    mark_written(packet, where);
    if (!is_from_remote(packet)) invalidate_copy(*where.line, where.tag);
    where.line->has_remote_copy |= is_from_remote(packet) && makes_copy(packet);
  }
  if (!where.line || !stays) {
    send_on(packet, where);
    return kAccepted;
  }
  where.line->dirty |= packet.sectors;
  if (packet.carries_mask()) port_.reserve(now(), merge_cost(packet, before));
  const SectorMask partial = packet.sectors & ~where.line->present & ~where.line->pending;
  if (partial && config_.fill_on_write && !mshrs_.is_full()) fetch(packet, where, partial);
  if (!before.dirty) clean(dirty_line_beyond_limit(where.slot));
  if (partial_sectors(*where.line) && !partial_sectors(before))
    clean(tags_.next_beyond(traits_.partial_ways, where.slot, partial_sectors));
  respond(packet, now() + latency_);
  return kAccepted;
}

// It goes on to the home, and never waits for a line.
Cycle L2Slice::write_to_copy(Packet& packet, Lookup& where) {
  if (where.line || (makes_copy(packet) && !must_bypass(packet)))
    claim_line(packet.request(), packet.control.outer, where, false);
  perform(packet);
  accept_bypass(packet);
  if (where.line) mark_written(packet, where);
  if (rewrite_cost_) {
    const Crossing last =
        std::exchange(crossings_[where.tag * 0x9E3779B9 >> (32 - kCrossingBits)], {where.tag, static_cast<u32>(now())});
    if (last.tag == where.tag && static_cast<u32>(now()) - last.since < crossing_cycles_)
      port_.reserve(now(), rewrite_cost_);
  }
  send_on(packet, where);
  return kAccepted;
}

// What a sector already has is read first, one sector at a time, to renew its check bits.
Throughput::Cost L2Slice::merge_cost(const Packet& write, const Line& before) const {
  const SectorMask held = write.sectors & (before.present | before.dirty);
  if (count_sectors(held) < 2) return partial_write_cost_;
  const u32 merged = count_sectors(held & ~sectors_covered(write.bytes()));
  return partial_write_cost_ + partial_sector_cost_ * (std::max(merged, 1U) - 1);
}

// Reads go on while the queue drains, but once it is full everything waits.
void L2Slice::queue_write(Throughput::Cost cost) {
  if (!traits_.write_queue_cycles) return;
  write_queue_.reserve(now(), cost);
  const Cycle room_until = port_.free_at() + traits_.write_queue_cycles;
  if (write_queue_.free_at() > room_until)
    port_.reserve(now(), (write_queue_.free_at() - room_until) * Throughput::kOneCycle);
}

// An atomic takes its time in the line's home, once the sectors are there.
[[gnu::noinline]] Cycle L2Slice::atomic(Packet& packet, Lookup& where) {
  if (where.is_copy) return bypass(packet, where);
  const Lack lack = lack_of(packet, where);
  const Shortage shortage = claim_line(packet.request(), packet.control.outer, where, lack.absent);
  if (shortage == Shortage::Way && is_from_remote(packet)) {  // as for a read
    accept(packet, 0);
    respond(packet, now() + latency_);
    return kAccepted;
  }
  if (shortage != Shortage::None) return stall(shortage);
  Line& line = *where.line;
  perform(packet);
  accept(packet, packet.sectors & ~lack.absent);
  count(CacheCounter::AtomicSectors, count_sectors(packet.sectors));
  if (packet.carries_mask())
    port_.reserve(now(), partial_write_cost_ * packet.progress.passes / count_sectors(packet.sectors));
  const bool was_dirty = line.dirty;
  line.dirty |= packet.sectors;
  if (!is_from_remote(packet)) invalidate_copy(line, where.tag);
  if (lack.missing) {
    mshrs_.add_target(line.targets, packet, lack.missing);
    if (lack.absent) fetch(packet, where, sectors_to_fetch(line, lack.absent));
  } else {
    respond_from(where.slot, packet);
  }
  if (!writes_back_ || traits_.texture_only) write_back(where.slot, where.tag);
  if (!was_dirty) clean(dirty_line_beyond_limit(where.slot));
  return kAccepted;
}

// A prefetch that would have to wait is dropped.
[[gnu::noinline]] Cycle L2Slice::prefetch(Packet& packet, Lookup& where) {
  port_.reserve(now(), request_cost_);
  if (!where.line && !must_bypass(packet) &&
      claim_line(packet.request(), packet.control.outer, where, !where.is_copy) == Shortage::None) {
    where.line->prefetched = true;
    count(CacheCounter::Prefetches, 1);
    fetch(packet, where, sectors_to_fetch(*where.line, packet.sectors));
  }
  respond(packet, now() + latency_);
  return kAccepted;
}

[[gnu::noinline]] Cycle L2Slice::bypass(Packet& packet, const Lookup& where) {
  if (where.line && (packet.operation == Operation::Atomic || packet.control.invalidates_line)) replace(where.slot);
  perform(packet);
  accept_bypass(packet);
  send_on(packet, where);
  return kAccepted;
}

// The first slice to accept a request fixes its place in the order that all cores agree on.
void L2Slice::perform(Packet& packet) {
  if (!traits_.is_point_of_coherence || packet.progress.from_remote) return;
  perform_on_memory(packet, memory_);
  if (observers().any() && packet.operation != Operation::Read && packet.client == Client::Global) {
    observers().notify(&Observer::written, WriteEvent{observers().in_launch(now()), packet.request(), packet.bytes(),
                                                      memory_.host(packet.address())});
  }
}

void L2Slice::fetch(const Packet& cause, const Lookup& where, SectorMask sectors) {
  Fill& fill = begin_fill(cause, cause.control, where, sectors);
  fill.control.is_prefetch = false;
  send_on(fill, where);
}

void L2Slice::receive_fill(Fill& fill, Cycle at) {
  at <= now() ? take_fill(fill) : delay_fill(fill.is_copy ? from_remote_ : from_lower_, fill, at);
}

void L2Slice::respond_from(Slot slot, Packet& packet) {
  Cycle ready = now();
  if (packet.operation == Operation::Atomic) {
    // Updates of one sector follow each other more slowly than those of different sectors.
    const auto cycles =
        static_cast<u32>(traits_.atomic_cycles * packet.progress.passes / count_sectors(packet.sectors));
    counters()[Busy::AtomicLines] += cycles * Throughput::kOneCycle;
    Cycle& until = updated_until_[slot];
    until = std::max(now(), until) + cycles;
    ready = std::max(port_.free_at(), until);
  }
  respond(packet, ready + latency_);
}

void L2Slice::tick() {
  for (DelayLine* fills : {&from_lower_, &from_remote_}) {
    while (fills->due() <= now()) {
      if (const Packet* later = fills->behind_front(3)) host_prefetch_response(*later);
      take_fill(static_cast<Fill&>(fills->pop()));
    }
  }
  while (completions_.ready.due() <= now()) send(to_lower_, completions_.ready.pop());
  wake_at(std::min({from_lower_.due(), from_remote_.due(), completions_.ready.due()}));
  drain(to_lower_);
  drain(to_remote_);
}

// A copy may not outlive its line at home.
void L2Slice::replace(Slot slot) {
  const u32 tag = tags_.tag_at(slot);
  tags_.remove(slot);
  invalidate_copy(tags_.entry_at(slot), tag);
  if (tags_.entry_at(slot).dirty) write_back(slot, tag);
}

void L2Slice::invalidate_copy(Line& line, u32 tag) {
  if (!line.has_remote_copy) return;
  line.has_remote_copy = false;
  ++counters()[Counter::PeerInvalidations];
  remote_copies->back_invalidate(tag);
}

// A copy is never dirty.
void L2Slice::back_invalidate(u32 tag) {
  if (const Slot slot = tags_.find(set_of(tag, true), tag); slot.exists()) tags_.remove(slot);
}

Slot L2Slice::dirty_line_beyond_limit(Slot newest) const {
  return tags_.next_beyond(traits_.dirty_ways, newest, [](const Line& line) { return line.dirty; });
}

void L2Slice::clean(Slot slot) {
  if (slot.exists()) write_back(slot, tags_.tag_at(slot));
}

// DRAM's check bits cover whole sectors, so the rest of one that is partly written is read first.
[[gnu::noinline]] void L2Slice::write_back(Slot slot, u32 tag) {
  Line& line = tags_.entry_at(slot);
  const SectorMask partial = traits_.fills_on_write_back ? partial_sectors(line) : 0;
  line.present |= partial;
  WriteBack& write = begin_write_back({Operation::Write}, slot, tag);
  if (!partial) return send(to_lower_, write);
  Completions::Read& read = completions_.reads.take();
  read.start({Operation::Read}, write.segment, partial, completions_);
  read.write_back = &write;
  count(CacheCounter::FillSectors, count_sectors(partial));
  send(to_lower_, read);
}

void L2Slice::Completions::receive_response(Packet& packet, Cycle at) {
  auto& read = static_cast<Read&>(packet);
  ready.push(*read.write_back, std::max(at, slice.now() + 1));
  reads.give_back(read);
  slice.wake_at(ready.due());
}

L2Slice::Warmed L2Slice::warm(u64 address, SectorMask sectors, SectorMask written, bool wants_copy) {
  const Request request{address - address % kSegmentBytes, sectors};
  Lookup where = look_up(address >> line_shift_);
  Warmed warmed;
  if (where.line) {
    tags_.touch(where.slot, Priority::Normal, request);
  } else {
    where.slot = tags_.make_room(where.slot.set, request);
    if (!where.slot.exists()) return {};
    where.line = &tags_.entry_at(where.slot);
    if (const u32 victim = tags_.tag_at(where.slot)) {
      if (where.line->has_remote_copy) remote_copies->back_invalidate(victim);
      warmed.written_back += count_sectors(where.line->dirty);
      tags_.remove(where.slot);
    }
    tags_.insert(where.slot, where.tag, Priority::Normal, request);
    *where.line = {};
  }
  where.line->has_remote_copy |= wants_copy && !where.line->reused;
  if (!where.is_copy) warmed.fetched = count_sectors(sectors & ~written & ~where.line->present);
  where.line->present |= sectors & ~where.line->pending;
  if (written && writes_back_ && !std::exchange(where.line->dirty, where.line->dirty | written)) {
    const Slot oldest = dirty_line_beyond_limit(where.slot);
    if (oldest.exists()) warmed.written_back += count_sectors(std::exchange(tags_.entry_at(oldest).dirty, 0));
  }
  warmed.has_copy = where.line->has_remote_copy;
  return warmed;
}

u32 L2Slice::set_of(u32 tag, bool is_copy) const {
  if (!traits_.is_point_of_coherence) return tags_.set_for(map_.within_channel(address_of(tag)) >> line_shift_);
  // A copy has the same number as one of the slice's own lines, so it goes half the sets further.
  return tags_.set_for(map_.within_slice(tag) + (tags_.sets() / 2 & all_if(is_copy)));
}

Cache::Lookup L2Slice::look_up(u32 tag) const {
  const bool copy = is_copy(tag);
  return find(set_of(tag, copy), tag, copy);
}

[[gnu::flatten]] void L2Slice::host_prefetch_request(u32 segment, SectorMask sectors) {
  const u32 tag = tag_of(segment, sectors);
  tags_.host_prefetch_set(set_of(tag, is_copy(tag)));
}

void L2Slice::host_prefetch_tick() {
  from_lower_.host_prefetch_front();
  from_remote_.host_prefetch_front();
}

}  // namespace warpline::arch
