// How a cache serves requests. cache_traffic.cpp has what it asks of the next level.
#include "arch/memory/cache.h"

#include "arch/memory/link.h"
#include "arch/memory/storage.h"
#include "arch/policies/coalescing.h"

namespace warpline::arch {
namespace {

u64 instance_bytes(const GpuConfig& gpu, Level level) {
  const u32 instances = level == Level::L2 ? gpu.l2.slices : level == Level::L3 ? gpu.dram.channels : 1;
  return (u64{gpu.cache(level).size_kib} << 10) / instances;
}

}  // namespace

Cache::Cache(const sc_core::sc_module_name& name, Island& island, const Role& role)
    : Module(name, island),
      Waypoint(island),
      level_(role.level),
      counts_(&island.counters.of(level_, CacheCounter{})),
      bytes_(instance_bytes(role.gpu, level_)),
      map_(role.map),
      memory_(role.memory),
      tags_(role.gpu.cache(level_), bytes_ / role.gpu.cache(level_).ways / role.gpu.cache(level_).line_bytes,
            quarters()),
      data_(tags_.sets(), level_ == Level::L1, quarters(), arena()),
      written_(tags_.sets(), arena()),
      updated_until_(tags_.sets(), arena()),
      gpu_(role.gpu),
      config_(role.gpu.cache(level_)),
      instance_(role.instance) {
  writes_back_ = config_.write_policy == "back";
  write_evicts_ = config_.write_policy == "evict";
  lets_all_in_ = level_ == Level::L2 ? !gpu_.l2.texture_only : config_.merges_misses;
  line_shift_ = std::countr_zero(config_.line_bytes);
  fetch_bytes_ = std::max(config_.sector_bytes, config_.fetch_bytes);
  latency_ = level_ == Level::Instruction ? 0 : config_.latency;
  free_miss_registers_ = config_.miss_registers;
  prefetch_lines_ = config_.prefetch_lines;
  request_cost_ = Throughput::cost_of(1 / config_.requests_per_cycle);
  for (u32 sectors = 0; sectors <= kSectorsPerBlock; ++sectors) {
    read_costs_[sectors] =
        std::max(request_cost_, sectors * Throughput::cost_of(kSectorBytes / config_.read_bytes_per_cycle));
  }
  write_cost_ = Throughput::cost_of(kSectorBytes / config_.write_bytes_per_cycle);
  partial_write_cost_ = level_ == Level::L2 ? Throughput::cost_of(gpu_.l2.partial_write_cycles) : 0;
}

Cycle Cache::refusal_for(bool from_peer) const {
  // The twin never waits for something that waits for the twin.
  if (!going_down_.empty() || (!going_across_.empty() && !from_peer)) return kNever;
  // It also goes first at the port, or a busy slice would starve it.
  return port_.free_at() > now() + from_peer ? port_.free_at() - from_peer : kTaken;
}

void Cache::end_of_elaboration() { link_ = dynamic_cast<Link*>(lower[0]); }

// Most requests are for two levels, so each gets code that asks no questions about the level.
Cycle Cache::offer(Packet& packet) {
  if (level_ == Level::ClusterConstant && packet.client < Client::Constant) return lower->offer(packet);
  if (const Cycle retry = refusal_for(packet.progress.from_peer); retry != kTaken) return retry;
  return level_ == Level::L2 ? serve_at_l2(packet, set_of(packet, Level::L2)) : serve_elsewhere(packet);
}

Cycle Cache::offer_to_l1(Packet& packet, u32 set) {
  const Cycle retry = refusal_for(false);
  return retry == kTaken ? serve(packet, Level::L1, set) : retry;
}

void Cache::expect_at_l1(u64 address) const {
  const u32 set = set_of(address >> line_shift_, Level::L1, false);
  tags_.expect(set);
  data_.expect_set(set);
}

[[gnu::noinline, gnu::flatten]] Cycle Cache::serve_at_l2(Packet& packet, u32 set) {
  tags_.settle(set);
  return serve(packet, Level::L2, set);
}
[[gnu::noinline]] Cycle Cache::serve_elsewhere(Packet& packet) { return serve(packet, level_, set_of(packet, level_)); }

Cycle Cache::serve(Packet& packet, Level level, u32 set) {
  return packet.operation == Operation::Read ? serve_read(packet, level, set) : serve_change(packet, level, set);
}

Cycle Cache::serve_read(Packet& packet, Level level, u32 set) {
  if (level < Level::L2 && skips(packet.hints, level)) {
    pass_by(packet, level, {});
    return kTaken;
  }
  Lookup where = look_in(set, packet, level);
  if (!goes_around(packet, level, where)) return read(packet, level, where) ? kTaken : kNever;
  pass_read_by(packet, where);
  return kTaken;
}

Cycle Cache::serve_change(Packet& packet, Level level, u32 set) {
  Lookup where = look_in(set, packet, level);
  if (packet.operation == Operation::Write) return write(packet, level, where) ? kTaken : kNever;
  if (level == Level::L2 && !where.is_copy) return update(packet, where) ? kTaken : kNever;
  pass_by(packet, level, where);
  return kTaken;
}

// Where pieces are scattered, the host can wait for all their sets at once.
[[gnu::flatten]] void Cache::expect_pieces(std::span<Piece> pieces) {
  for (Piece& piece : pieces) tags_.expect(piece.set = tags_.set_for(tag_of(piece.block, piece.sectors)));
}

[[gnu::flatten]] MemoryPort::Hits Cache::read_present(std::span<const Piece> pieces, Hints hints, const u8** lines) {
  const Cycle cycle = now();
  if ((hints.around & level_bit(level_)) || !going_down_.empty()) return {};
  Throughput port = port_;
  const u8** next = lines;
  u32 all_sectors = 0;
  bool has_bytes = false;
  for (const Piece& piece : pieces) {
    const Slot slot = tags_.find(piece.set, tag_of(piece.block, piece.sectors));
    if (port.free_at() > cycle || !slot.exists()) break;
    const Line line = line_at(slot);
    if ((piece.sectors & ~line.present) || line.prefetched) break;
    const u32 sectors = count_sectors(piece.sectors);
    tags_.touch(slot, hints.inner);
    port.reserve(cycle, read_costs_[sectors]);
    all_sectors += sectors;
    const u8*& bytes = *next++ = nullptr;
    if (line.borrows) continue;
    bytes = data_at(slot);
    prefetch(bytes + first_offset(piece.sectors));
    has_bytes = true;
  }
  port_ = port;
  count(CacheCounter::ReadSectors, all_sectors);
  count(CacheCounter::ReadHits, all_sectors);
  return {static_cast<u32>(next - lines), all_sectors, cycle + latency_, has_bytes};
}

bool Cache::find_plain_read(Label read, u32 set) {
  tags_.settle(set);
  const Lookup where = look_in(set, tag_of(read.block(), read.sectors()), read.is_far());
  if (!where.line || (read.sectors() & ~where.line->present)) return false;
  tags_.touch(where.slot, Priority::Normal);
  return true;
}

Cycle Cache::serve_plain_read(Label read, bool is_merged) {
  const Cycle cycle = now();
  const u32 sectors = count_sectors(read.sectors());
  if (is_merged) {
    counters()[Counter::MergedSectors] += sectors;
  } else {
    count(CacheCounter::ReadSectors, sectors);
    count(CacheCounter::ReadHits, sectors);
    port_.reserve(cycle, read_costs_[sectors]);
  }
  return cycle + latency_;
}

u32 Cache::set_of(u32 tag, Level level, bool is_copy) const {
  if (level < Level::L2) return tags_.set_for(tag);
  if (level == Level::L3) return tags_.set_for(map_->within_channel(u64{tag} << line_shift_) >> line_shift_);
  // A copy has the same number as one of the slice's own lines, so it goes half the sets further.
  return tags_.set_for(map_->within_slice(tag) + (tags_.sets() / 2 & all_if(is_copy)));
}

u32 Cache::set_of(const Packet& packet, Level level) const {
  return set_of(tag_of(packet.block, packet.sectors), level, wants_copy(packet, level));
}

Cache::Lookup Cache::look_up(u32 tag, Level level, bool is_copy) const {
  return look_in(set_of(tag, level, is_copy), tag, is_copy);
}

Cache::Lookup Cache::look_in(u32 set, u32 tag, bool is_copy) const {
  const Slot slot = tags_.find(set, tag);
  return {slot, tag, is_copy, slot.exists() ? &line_at(slot) : nullptr};
}

Cache::Lookup Cache::look_in(u32 set, const Packet& packet, Level level) const {
  return look_in(set, tag_of(packet.block, packet.sectors), wants_copy(packet, level));
}

[[gnu::flatten]] void Cache::expect_request(const Message& message) {
  if (holds_bytes()) return;
  expect_set(set_of(message.label));
  expect_bytes(message);
}

void Cache::expect_bytes(const Message& message) const {
  if (!message.label.has_data()) return;
  const u64 address = message.label.first_address();
  const SectorMask sectors = message.label.sectors();
  expect_sectors(memory_.host(address) - address % kMaxLineBytes, sectors);
  const u8* contents = reinterpret_cast<const u8*>(message.packet() + 1);  // if it is a Carrier
  expect_sectors(contents, message.label.operation() == Operation::Atomic ? 1 : sectors);
}

bool Cache::goes_around(const Packet& packet, Level level, const Lookup& where) const {
  if (level == Level::L2) return !lets_all_in_ && packet.client <= Client::Local;
  if (!lets_all_in_ && packet.operation == Operation::Read && where.line && (where.line->pending & packet.sectors))
    return true;
  if (packet.hints.only_if_present && !where.line && is_first(level)) return true;
  return (packet.hints.around & level_bit(level)) || bytes_ == 0;
}

[[gnu::noinline]] void Cache::pass_read_by(Packet& packet, Lookup where) { pass_by(packet, level_, where); }

void Cache::pass_by(Packet& packet, Level level, Lookup where) {
  if (where.line && (packet.operation == Operation::Atomic || packet.hints.drops_line)) drop(where.slot);
  accept(packet, level, packet.operation, 0, true);
  if (is_first(level)) add_to_route(packet);
  send_down(packet, level, where.is_copy);
}

bool Cache::read(Packet& packet, Level level, Lookup& where) {
  const bool from_peer = packet.progress.from_peer && level == Level::L2;
  SectorMask lacking = packet.sectors, absent = packet.sectors;
  if (where.line) {
    lacking &= ~where.line->present;
    if (lacking && where.line->partly_written) lacking &= sectors_touched(packet.bytes() & ~written_[where.slot]);
    absent = lacking & ~where.line->pending;
  }
  if (absent && !where.is_copy && free_miss_registers_ == 0) return false;
  if (where.line) {
    tags_.touch(where.slot, priority_of(packet.hints, level));
  } else if (!allocate(packet.client, packet.hints, where)) {
    if (from_peer) pass_read_by(packet, where);  // copies that wait for it may pin every way
    return from_peer;
  }
  Line& line = *where.line;
  if (from_peer) line.copied_by_peer = true;
  accept(packet, level, Operation::Read, packet.sectors & ~absent);
  if (lacking) wait_for(Errand(packet), line, lacking);
  // The packet may be answered, and reused, as soon as anything is sent.
  const Intent cause = packet;
  const Hints hints = packet.hints;
  const bool runs_ahead = level < Level::L2 && prefetch_lines_ && (absent || line.prefetched);
  if (runs_ahead) line.prefetched = false;
  if (absent) {
    const u32 least = level == Level::L2 ? std::max<u32>(fetch_bytes_, hints.fetch_bytes) : fetch_bytes_;
    const SectorMask wanted = round_sectors(absent, std::min(least, 1U << line_shift_)) & ~line.present & ~line.pending;
    if (is_first(level)) packet.progress.fetched = wanted;
    fetch(cause, hints, where, wanted);
  } else if (!lacking) {
    answer(packet, level, where.slot, line);
  }
  if (runs_ahead) prefetch_after(cause, hints, where.tag);
  return true;
}

bool Cache::write(Packet& packet, Level level, Lookup& where) {
  const bool around = goes_around(packet, level, where);
  const bool is_local = level == Level::L1 && packet.client == Client::Local && gpu_.l1.local_write_back;
  const bool keeps = !around && (is_local || (writes_back_ && !where.is_copy));
  const bool allocates = !around && !where.is_copy && (is_local || (config_.write_allocate && !write_evicts_));
  const SectorMask hits = where.line ? packet.sectors : 0;
  // The reads that wait for a line came first, so they keep it and must not see this.
  if (where.line && level < Level::L2 && (where.line->pending || (write_evicts_ && !is_local))) {
    drop(where.slot);
    where.line = nullptr;
  }
  if (where.line) {
    tags_.touch(where.slot, priority_of(packet.hints, level));
  } else if (allocates && !allocate(packet.client, packet.hints, where) && keeps && !packet.progress.from_peer) {
    return false;
  }
  accept(packet, level, Operation::Write, hits, where.is_copy && !where.line);
  if (where.line) merge_write(packet, level, where);
  if (!where.line || !keeps) {
    send_down(packet, level, where.is_copy);
    return true;
  }
  where.line->dirty |= packet.sectors;
  if (!packet.covers_its_sectors()) port_.reserve(now(), partial_write_cost_);
  const SectorMask partial = packet.sectors & ~where.line->present & ~where.line->pending;
  if (partial && config_.fill_on_write && free_miss_registers_) fetch(packet, packet.hints, where, partial);
  respond(packet, now() + latency_);
  return true;
}

void Cache::merge_write(const Packet& packet, Level level, const Lookup& where) {
  Line& line = *where.line;
  if (level < Level::L2 && line.borrows) take_own_bytes(where.slot, packet.block);
  if (level < Level::L2) packet.write_to(data_at(where.slot));
  if (packet.covers_its_sectors()) {
    line.present |= packet.sectors;
  } else if (packet.sectors & ~line.present) {
    const ByteMask bytes = packet.bytes();
    line.present |= sectors_covered(bytes);
    if (packet.sectors & ~line.present) {
      ByteMask& written = written_[where.slot];
      written = line.partly_written ? written | bytes : bytes;
      if (line.partly_written) line.present |= sectors_covered(written);
      line.partly_written = true;
    }
  }
  if (level == Level::L2 && !packet.progress.from_peer) recall_copy(line, where.tag);
}

[[gnu::noinline]] void Cache::take_own_bytes(Slot slot, u32 block) {
  std::memcpy(data_at(slot), memory_at(block), kMaxLineBytes);
  line_at(slot).borrows = false;
}

bool Cache::update(Packet& packet, Lookup& where) {
  const SectorMask lacking = packet.sectors & ~(where.line ? where.line->present : 0);
  const SectorMask absent = lacking & ~(where.line ? where.line->pending : 0);
  if (absent && free_miss_registers_ == 0) return false;
  if (where.line) {
    tags_.touch(where.slot, packet.hints.outer);
  } else if (!allocate(packet.client, packet.hints, where)) {
    if (!packet.progress.from_peer) return false;
    accept(packet, Level::L2, Operation::Atomic, 0);  // as in `read`
    respond(packet, now() + latency_);
    return true;
  }
  Line& line = *where.line;
  accept(packet, Level::L2, Operation::Atomic, packet.sectors & ~absent);
  count(CacheCounter::AtomicSectors, count_sectors(packet.sectors));
  line.dirty |= packet.sectors;
  if (!packet.progress.from_peer) recall_copy(line, where.tag);
  if (!writes_back_ || !lets_all_in_) write_back(where.slot, where.tag);
  if (!lacking) {
    answer(packet, Level::L2, where.slot, line);
    return true;
  }
  wait_for(Errand(packet), line, lacking);
  if (absent) fetch(packet, packet.hints, where, round_sectors(absent, fetch_bytes_) & ~line.present & ~line.pending);
  return true;
}

// A read or an atomic whose sectors are all there.
void Cache::answer(Packet& packet, Level level, Slot slot, const Line& line) {
  Cycle ready = now();
  if (is_first(level)) {
    packet.progress.is_answered_by_line = true;
    packet.line = line.borrows ? nullptr : data_at(slot);
  } else if (level < Level::L2 && packet.data) {
    copy_sectors(packet.data, line.borrows ? memory_.host(packet.address()) : data_at(slot), packet.sectors);
  } else if (packet.operation == Operation::Atomic) {
    // Updates of one line follow each other more slowly than those of different lines.
    Cycle& until = updated_until_[slot];
    until = std::max(now(), until) + static_cast<u32>(gpu_.l2.atomic_cycles * packet.progress.passes);
    ready = std::max(port_.free_at(), until);
  }
  respond(packet, ready + latency_);
}

bool Cache::allocate(Client client, Hints hints, Lookup& where) {
  const Slot slot = take_way(where.slot.set, where.tag, hints);
  if (!slot.exists()) return false;
  const Line line{.local = client == Client::Local && level_ == Level::L1,
                  .borrows = hints.may_borrow && holds_bytes()};
  has_local_lines_ |= line.local;
  has_borrowed_ |= line.borrows;
  where.slot = slot;
  where.line = &(line_at(slot) = line);
  return true;
}

[[gnu::noinline, gnu::flatten]] Slot Cache::take_way(u32 set, u32 tag, Hints hints) {
  island().warm_next_island();
  const Slot slot = tags_.make_room(set);
  if (!slot.exists()) return slot;
  if (tags_.tag_at(slot)) {
    count(CacheCounter::Evictions, 1);
    drop(slot);
  }
  tags_.insert(slot, tag, priority_of(hints, level_));
  return slot;
}

// From here on the request cannot be refused.
void Cache::accept(Packet& packet, Level level, Operation operation, SectorMask hits, bool bypassed) {
  const bool from_peer = packet.progress.from_peer && level == Level::L2;
  if (level == Level::L2 && !from_peer && (operation != Operation::Read || packet.data)) perform(packet, memory_);
  if (audience().present()) tell_of_lookup(packet, hits, bypassed);
  const u32 sectors = count_sectors(packet.sectors);
  if (is_first(level) && hits) packet.progress.hits = hits;
  if (level >= Level::L2 && packet.progress.is_merged) return void(counters()[Counter::MergedSectors] += sectors);

  Throughput::Cost cost = 0;
  if (operation == Operation::Read) {
    cost = read_costs_[sectors];
  } else {
    cost = operation == Operation::Write ? write_cost_ * sectors : request_cost_ * packet.progress.passes;
  }
  port_.reserve(now(), bypassed ? request_cost_ : std::max(cost, request_cost_));
  if (level >= Level::Mid && (packet.client > Client::Texture || from_peer)) {
    count(CacheCounter::OtherSectors, sectors);
  } else if (operation == Operation::Read) {
    count(CacheCounter::ReadSectors, sectors);
    count(bypassed ? CacheCounter::BypassSectors : CacheCounter::ReadHits, bypassed ? sectors : count_sectors(hits));
  } else if (operation == Operation::Write) {
    count(CacheCounter::WriteSectors, sectors);
  }
}

[[gnu::noinline]] void Cache::tell_of_lookup(Packet& packet, SectorMask hits, bool bypassed) const {
  const bool from_peer = packet.progress.from_peer && level_ == Level::L2;
  const Cycle cycle = audience().in_launch(now());
  const Request request = packet.request();
  if (hits) packet.progress.found_in |= level_bit(level_);
  if (level_ == Level::L2 && !from_peer && packet.operation != Operation::Read && packet.client == Client::Global) {
    audience().tell(&Observer::written, WriteEvent{cycle, request, packet.bytes(), memory_.host(request.address)});
  }
  if (packet.progress.is_merged) return;
  audience().tell(&Observer::looked_up, CacheEvent{cycle, level_, instance_, bytes_ ? tags_.capacity() : 0,
                                                   config_.line_bytes, request, hits, bypassed, from_peer});
}

// Local memory is private, so its lines are never stale; nor are constants.
void Cache::invalidate() {
  if (level_ != Level::ClusterConstant) {
    tags_.for_each([&](Slot slot) {
      if (!line_at(slot).local) drop(slot);
    });
  }
  lower->invalidate();
}

}  // namespace warpline::arch
