#include "arch/cache/cache.h"

namespace warpline::arch {

Cache::Cache(const sc_core::sc_module_name& name, ChipPartition& partition, const Environment& environment,
             const CacheTraits& traits, isa::GlobalMemory& memory, std::pmr::memory_resource& for_fills)
    : Module(name, partition),
      port_(counters()[busy_cache(traits.level)]),
      tags_(
          environment.gpu().cache(traits.level),
          traits.bytes / environment.gpu().cache(traits.level).ways / environment.gpu().cache(traits.level).line_bytes,
          local_arena(), environment),
      mshrs_(environment.gpu().cache(traits.level).miss_registers, local_arena()),
      memory_(memory),
      bytes_(traits.bytes),
      instance_(environment.instance()),
      config_(environment.gpu().cache(traits.level)),
      traits_(traits),
      written_(tags_.sets(), arena()),
      counts_(&counters().of(traits.level, CacheCounter{})),
      fills_(for_fills, local_arena()) {
  request_cost_ = Throughput::cost_of(1 / config_.requests_per_cycle);
  merged_read_cost_ = Throughput::cost_of(traits.merged_read_cycles);
  line_shift_ = std::countr_zero(config_.line_bytes);
  latency_ = config_.latency;
  set_fetch_bytes(config_.fetch_bytes);
  sector_read_cost_ = Throughput::cost_of(kSectorBytes / config_.read_bytes_per_cycle);
  // Writes that have a queue of their own are paced there, and take the port only for as long as reads do.
  sector_write_cost_ =
      traits.write_queue_cycles ? sector_read_cost_ : Throughput::cost_of(kSectorBytes / config_.write_bytes_per_cycle);
}

// A read can be served from a sector that is not present, if every byte that it needs has been written.
Cache::Lack Cache::lack_of(const Packet& packet, const Lookup& where) {
  if (!where.line) return {packet.sectors, packet.sectors};
  SectorMask missing = packet.sectors & ~where.line->present;
  if (missing && where.line->partly_written && packet.operation == Operation::Read)
    missing &= sectors_touched(packet.bytes() & ~written_[where.slot]);
  return {missing, static_cast<SectorMask>(missing & ~where.line->pending)};
}

Cache::Shortage Cache::claim_line(const Request& request, Priority priority, Lookup& where, bool needs_mshr) {
  if (needs_mshr && mshrs_.is_full()) return Shortage::Mshr;
  if (where.line) {
    tags_.touch(where.slot, priority, request);
    return Shortage::None;
  }
  partition().host_prefetch_next();
  const Slot slot = tags_.make_room(where.slot.set, request);
  if (!slot.exists()) return Shortage::Way;
  if (tags_.tag_at(slot)) {
    count(CacheCounter::Evictions, 1);
    replace(slot);
  }
  tags_.insert(slot, where.tag, priority, request);
  where.slot = slot;
  where.line = &(tags_.entry_at(slot) = {.local = traits_.is_first_level && request.client == Client::Local});
  has_local_lines_ |= where.line->local;
  return Shortage::None;
}

Cycle Cache::stall(Shortage shortage) {
  shortage_ = shortage;
  stalled_at_ = now();
  return kNever;
}

void Cache::end_stall() {
  if (shortage_ == Shortage::None) return;
  count(shortage_ == Shortage::Mshr ? CacheCounter::MshrStalls : CacheCounter::WayStalls, now() - stalled_at_);
  shortage_ = Shortage::None;
}

bool Cache::observe(Packet& packet, SectorMask hits, bool bypassed) {
  if (observers().any() && hits) packet.progress.found_in |= level_bit(traits_.level);
  if (packet.progress.is_merged) {
    counters()[Counter::MergedSectors] += count_sectors(packet.sectors);
    port_.reserve(now(), merged_read_cost_);
    return false;
  }
  if (observers().any()) {
    observers().notify(
        &Observer::looked_up,
        CacheEvent{observers().in_launch(now()), traits_.level, instance_, bytes_ ? tags_.capacity() : 0,
                   config_.line_bytes, packet.request(), hits, bypassed, is_from_remote(packet), &packet});
  }
  return true;
}

[[gnu::cold, gnu::noinline]] void Cache::notify_line(LineEvent::Change change, Slot slot, SectorMask sectors) {
  const bool stays = change < LineEvent::Change::Evicted;
  const Line line = stays ? tags_.entry_at(slot) : Line{};
  observers().notify(&Observer::line_changed,
                     LineEvent{observers().in_launch(now()), change, traits_.level, instance_, tags_.sets(), slot.set,
                               slot.way, address_of(tags_.tag_at(slot)), sectors, line.present, line.pending,
                               line.dirty, stays ? bytes_at(slot) : nullptr});
}

bool Cache::counts_as_other(const Packet& packet) const {
  return traits_.counts_other_clients_apart && (packet.client > Client::Texture || is_from_remote(packet));
}

void Cache::accept(Packet& packet, SectorMask hits, SectorMask merged_misses) {
  if (!observe(packet, hits, false)) return;
  const u32 sectors = count_sectors(packet.sectors);
  const Throughput::Cost cost = packet.operation == Operation::Read    ? sector_read_cost_ * sectors
                                : packet.operation == Operation::Write ? sector_write_cost_ * sectors
                                                                       : request_cost_ * packet.progress.passes;
  port_.reserve(now(), std::max(cost, request_cost_));
  if (counts_as_other(packet)) {
    count(CacheCounter::OtherSectors, sectors);
  } else if (packet.operation == Operation::Read) {
    count(CacheCounter::ReadSectors, sectors);
    count(CacheCounter::ReadHits, count_sectors(hits));
    count(CacheCounter::PresentSectors, count_sectors(hits & ~merged_misses));
    count(CacheCounter::MergedMissSectors, count_sectors(merged_misses));
  } else if (packet.operation == Operation::Write) {
    count(CacheCounter::WriteSectors, sectors);
  }
}

// Only the tags are used, so the size does not matter.
void Cache::accept_bypass(Packet& packet) {
  if (!observe(packet, 0, true)) return;
  port_.reserve(now(), request_cost_);
  const u32 sectors = count_sectors(packet.sectors);
  if (counts_as_other(packet)) {
    count(CacheCounter::OtherSectors, sectors);
  } else if (packet.operation == Operation::Read) {
    count(CacheCounter::ReadSectors, sectors);
    count(CacheCounter::BypassSectors, sectors);
  } else if (packet.operation == Operation::Write) {
    count(CacheCounter::WriteSectors, sectors);
  }
}

bool Cache::accept_read(Packet& packet, Line& line, Lack lack) {
  const SectorMask hits = packet.sectors & ~lack.absent;
  accept(packet, hits, lack.missing & hits);
  if (lack.missing) mshrs_.add_target(line.targets, packet, lack.missing);
  line.reused |= hits != 0;
  if (!line.prefetched) return false;
  line.prefetched = false;
  count(CacheCounter::UsefulPrefetches, 1);
  count(CacheCounter::LatePrefetches, lack.missing != lack.absent);
  return true;
}

void Cache::mark_written(const Packet& packet, const Lookup& where) {
  Line& line = *where.line;
  if (packet.covers_its_sectors()) line.present |= packet.sectors;
  if (!(packet.sectors & ~line.present)) return;
  const ByteMask bytes = packet.bytes();
  line.present |= sectors_covered(bytes);
  if (!(packet.sectors & ~line.present)) return;
  ByteMask& written = written_[where.slot];
  written = line.partly_written ? written | bytes : bytes;
  line.present |= sectors_covered(written);
  line.partly_written = true;
}

SectorMask Cache::sectors_to_fetch(const Line& line, SectorMask absent, u32 least_bytes) const {
  const u32 bytes = std::min(std::max(fetch_bytes_, least_bytes), 1U << line_shift_);
  return round_sectors(absent, bytes) & ~line.present & ~line.pending;
}

Cache::Fill& Cache::begin_fill(const Header& cause, CacheControl control, const Lookup& where, SectorMask sectors) {
  Fill& fill = fills_.take();
  fill.start(cause, address_of(where.tag) / kSegmentBytes, sectors, *this);
  fill.operation = Operation::Read;
  fill.control = control;
  fill.is_copy = where.is_copy;
  fill.slot = where.slot;
  where.line->pending |= sectors;
  where.line->pinned = true;
  // Copies are bounded by the credits of the link to their home.
  if (!where.is_copy) mshrs_.allocate();
  count(CacheCounter::FillSectors, count_sectors(sectors));
  if (observers().any()) notify_line(LineEvent::Change::Fetching, where.slot, sectors);
  return fill;
}

Cache::WriteBack& Cache::begin_write_back(const Header& header, Slot slot, u32 tag) {
  Line& line = tags_.entry_at(slot);
  const SectorMask sectors = std::exchange(line.dirty, 0);
  WriteBack& packet = write_backs_.take();
  packet.start(header, address_of(tag) / kSegmentBytes, sectors, *this, packet.contents.data());
  packet.written = bytes_in(sectors & (line.present | line.pending));
  if (line.partly_written) packet.written |= written_[slot] & bytes_in(sectors);
  packet.is_byte_masked = packet.written != bytes_in(sectors);
  packet.serial = ++last_serial_;
  count(CacheCounter::WriteBackSectors, count_sectors(sectors));
  return packet;
}

void Cache::receive_response(Packet& packet, Cycle at) {
  if (packet.operation == Operation::Read) return receive_fill(static_cast<Fill&>(packet), at);
  auto& done = static_cast<WriteBack&>(packet);
  done.serial = 0;
  write_backs_.give_back(done);
}

void Cache::delay_fill(DelayLine& delay, Fill& fill, Cycle at) {
  delay.push(fill, at);
  wake_at(delay.due());
}

void Cache::take_fill(Fill& fill) {
  partition().host_prefetch_next();
  const Slot slot = fill.slot;
  Line& line = tags_.entry_at(slot);
  line.present |= fill.sectors;
  line.pending &= ~fill.sectors;
  if (observers().any()) notify_line(LineEvent::Change::Filled, slot, fill.sectors);
  if (const LevelMask found_in = fill.progress.found_in)
    mshrs_.for_each(line.targets, [&](Packet& target) { target.progress.found_in |= found_in; });
  MshrTable::Targets served = mshrs_.take_served(line.targets, fill.sectors);
  if (!fill.is_copy) mshrs_.release();
  fills_.give_back(fill);
  // Responses go out last, since a requester may come straight back to this cache.
  while (served) respond_from(slot, mshrs_.pop(served));
  line.pinned = line.pending;
  partition().unblock();
}

// A fill leads to its line, that to its targets, and those to their requesters. Each call takes a step for each of the
// last few fills.
void Cache::host_prefetch_response(const Packet& packet) {
  auto& lines = lines_being_prefetched_;
  if (lines[0]) mshrs_.for_each(lines[0]->targets, [](Packet& target) { host_prefetch(&target); });
  if (lines[3] && traits_.is_first_level)
    mshrs_.for_each(lines[3]->targets, [](Packet& target) { target.requester->host_prefetch_response(target); });
  lines = {&tags_.entry_at(static_cast<const Fill&>(packet).slot), lines[0], lines[1], lines[2]};
  host_prefetch(lines[0]);
}

void Cache::send(OutputQueue& queue, Packet& packet) {
  if (const Cycle retry = queue.send(packet); retry != kAccepted) retry_at(retry);
}

void Cache::drain(OutputQueue& queue) {
  if (queue.empty()) return;
  const Cycle retry = queue.drain();
  retry == kAccepted ? partition().unblock() : retry_at(retry);
}

void Cache::before_launch(bool cache_actions, bool others_run) {
  const std::string_view action = cache_actions ? std::string_view(config_.between_launches) : "keep";
  const bool cleans = action != "keep", empties = action == "invalidate";
  if (!cleans && !has_local_lines_) return;
  has_local_lines_ &= others_run;
  if (!tags_.empty()) partition().count_for_host();
  tags_.for_each([&](Slot slot) {
    Line& line = tags_.entry_at(slot);
    if (line.local && others_run) return;
    if (cleans && !line.local) count(CacheCounter::WriteBackSectors, count_sectors(line.dirty));
    if (cleans) line.dirty = 0;
    if (empties || line.local) remove_line(slot, LineEvent::Change::Invalidated);
  });
}

void Cache::invalidate_range(u64 address, u64 bytes) {
  if (tags_.empty() || bytes == 0) return;
  const u64 first = address >> line_shift_, last = (address + bytes - 1) >> line_shift_;
  if (last - first >= tags_.capacity() / 4) {
    return tags_.for_each([&](Slot slot) {
      if (tags_.tag_at(slot) >= first && tags_.tag_at(slot) <= last) remove_line(slot, LineEvent::Change::Invalidated);
    });
  }
  for (u64 tag = first; tag <= last; ++tag) {
    if (const Lookup where = look_up(tag); where.line) remove_line(where.slot, LineEvent::Change::Invalidated);
  }
}

}  // namespace warpline::arch
