// How a cache serves requests. cache_traffic.cpp has what it asks of the next level.
#include "arch/memory/cache.h"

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
      level_(role.level),
      counts_(&island.counters.of(level_, CacheCounter{})),
      bytes_(instance_bytes(role.gpu, level_)),
      tags_(role.gpu.cache(level_), bytes_ / role.gpu.cache(level_).ways / role.gpu.cache(level_).line_bytes, arena()),
      waiting_(arena().zeroed<Packet*>(tags_.capacity())),
      written_(arena().sparse<ByteMask>(tags_.capacity())),
      gpu_(role.gpu),
      config_(role.gpu.cache(level_)),
      memory_(role.memory),
      map_(role.map),
      instance_(role.instance) {
  writes_back_ = config_.write_policy == "back";
  write_evicts_ = config_.write_policy == "evict";
  line_shift_ = std::countr_zero(config_.line_bytes);
  fetch_bytes_ = std::max(config_.sector_bytes, config_.fetch_bytes);
  latency_ = level_ == Level::Instruction ? 0 : config_.latency;
  free_miss_registers_ = config_.miss_registers;
  prefetch_lines_ = config_.prefetch_lines;
  request_cost_ = Throughput::cost_of(1 / config_.requests_per_cycle);
  read_cost_ = Throughput::cost_of(kSectorBytes / config_.read_bytes_per_cycle);
  write_cost_ = Throughput::cost_of(kSectorBytes / config_.write_bytes_per_cycle);
  partial_write_cost_ = level_ == Level::L2 ? Throughput::cost_of(gpu_.l2.partial_write_cycles) : 0;
  if (holds_bytes()) data_ = arena().sparse<BlockData>(tags_.capacity());
  if (level_ == Level::L2) updated_until_ = arena().sparse<Cycle>(tags_.capacity());
}

[[gnu::flatten]] Cycle Cache::offer(Packet& packet) {
  if (level_ == Level::ClusterConstant && packet.client < Client::Constant) return lower->offer(packet);
  // The twin never waits for something that waits for the twin.
  if (!going_down_.empty() || (!going_across_.empty() && !packet.from_peer)) return kNever;
  // It also goes first at the port, or a busy slice would starve it.
  if (port_.free_at() > now() + packet.from_peer) return port_.free_at() - packet.from_peer;
  if (packet.operation == Operation::Read && (packet.hints.around & level_bit(level_)) && !packet.hints.drops_line) {
    pass_by(packet, {});
    return kTaken;
  }
  Lookup where = look_up(first_address(packet), level_ == Level::L2 && packet.is_far && !packet.from_peer);
  if (packet.operation == Operation::Write) return write(packet, where) ? kTaken : kNever;
  if (packet.operation == Operation::Read && !goes_around(packet, where)) return read(packet, where) ? kTaken : kNever;
  if (packet.operation == Operation::Atomic && level_ == Level::L2 && !where.is_copy) {
    return update(packet, where) ? kTaken : kNever;
  }
  pass_by(packet, where);
  return kTaken;
}

[[gnu::flatten]] MemoryPort::Hit Cache::read_if_present(const Request& request, Hints hints) {
  if ((hints.around & level_bit(level_)) || !going_down_.empty() || port_.free_at() > now()) return {};
  const auto tag = static_cast<u32>(first_address(request) >> line_shift_);
  const Slot slot = tags_.find(tags_.set_for(tag), tag);
  if (!slot.exists() || (request.sectors & ~line_at(slot).present) || line_at(slot).prefetched) return {};
  const u32 sectors = count_sectors(request.sectors);
  tags_.touch(slot, hints.inner);
  port_.reserve(now(), std::max(read_cost_ * sectors, request_cost_));
  count(CacheCounter::ReadSectors, sectors);
  count(CacheCounter::ReadHits, sectors);
  if (audience().present()) tell_of_lookup(request, request.sectors, false, false);
  return {data_at(slot), now() + latency_, level_};
}

u32 Cache::set_of(u64 address, bool is_copy) const {
  if (holds_bytes()) return tags_.set_for(address >> line_shift_);
  if (level_ == Level::L3) return tags_.set_for(map_->within_channel(address) >> line_shift_);
  // A copy has the same number as one of the slice's own lines, so it goes half the sets further.
  return tags_.set_for((map_->within_slice(address) >> line_shift_) + (is_copy ? tags_.sets() / 2 : 0));
}

Cache::Lookup Cache::look_up(u64 address, bool is_copy) const {
  const auto tag = static_cast<u32>(address >> line_shift_);
  const Slot slot = tags_.find(set_of(address, is_copy), tag);
  return {slot, tag, is_copy, slot.exists() ? &line_at(slot) : nullptr};
}

[[gnu::flatten]] void Cache::expect_request(const Packet& packet) {
  if (holds_bytes()) return;
  const u64 address = first_address(packet);
  tags_.expect(set_of(address, packet.is_far && !packet.from_peer));
  if (packet.from_peer) return;
  const u32 offset = first_offset(packet) & 64, bytes = kSectorBytes * std::bit_width(packet.sectors) - offset;
  prefetch(memory_.host(packet.address) + offset, bytes);
  if (packet.data) prefetch(packet.data + offset, bytes);
  if (packet.operation == Operation::Atomic) packet.route[0]->expect_answer(packet);
}

bool Cache::goes_around(const Packet& packet, const Lookup& where) const {
  if (level_ == Level::L2) return gpu_.l2.texture_only && packet.client <= Client::Local;
  if (!config_.merges_misses && packet.operation == Operation::Read && where.line &&
      (where.line->pending & packet.sectors))
    return true;
  if (packet.hints.only_if_present && !where.line && is_first_level()) return true;
  return (packet.hints.around & level_bit(level_)) || bytes_ == 0;
}

void Cache::pass_by(Packet& packet, const Lookup& where) {
  if (where.line && (packet.operation == Operation::Atomic || packet.hints.drops_line)) drop(where.slot);
  accept(packet, 0, true);
  if (is_first_level()) packet.return_through(*this);
  send_down(packet, where.is_copy);
}

bool Cache::read(Packet& packet, Lookup& where) {
  SectorMask lacking = packet.sectors, absent = packet.sectors;
  if (where.line) {
    lacking &= ~where.line->present;
    if (lacking && where.line->partly_written) {
      lacking &= sectors_touched(packet.bytes & ~written_[tags_.index_of(where.slot)]);
    }
    absent = lacking & ~where.line->pending;
  }
  if (absent && !where.is_copy && free_miss_registers_ == 0) return false;
  if (where.line) {
    tags_.touch(where.slot, priority_of(packet.hints));
  } else if (!allocate(packet, packet.hints, where)) {
    if (packet.from_peer && level_ == Level::L2) pass_by(packet, where);  // copies that wait for it may pin every way
    return packet.from_peer && level_ == Level::L2;
  }
  Line& line = *where.line;
  line.copied_by_peer |= packet.from_peer && level_ == Level::L2;
  accept(packet, packet.sectors & ~absent);
  if (lacking) wait_for(packet, where.slot, lacking);
  // The packet may be answered, and reused, as soon as anything is sent.
  const Request cause = packet;
  const Hints hints = packet.hints;
  const bool runs_ahead = prefetch_lines_ && (absent || line.prefetched);
  line.prefetched = false;
  if (absent) {
    const u32 least = level_ == Level::L2 ? std::max<u32>(fetch_bytes_, hints.fetch_bytes) : fetch_bytes_;
    const SectorMask wanted = round_sectors(absent, std::min(least, 1U << line_shift_)) & ~line.present & ~line.pending;
    if (is_first_level()) packet.fetched = wanted;
    fetch(cause, hints, where, wanted);
  } else if (!lacking) {
    answer(packet, where.slot);
  }
  if (runs_ahead) prefetch_after(cause, hints, where.tag);
  return true;
}

[[gnu::noinline]] bool Cache::write(Packet& packet, Lookup& where) {
  const bool around = goes_around(packet, where);
  const bool is_local = level_ == Level::L1 && packet.client == Client::Local && gpu_.l1.local_write_back;
  const bool keeps = !around && (is_local || (writes_back_ && !where.is_copy));
  const bool allocates = !around && !where.is_copy && (is_local || (config_.write_allocate && !write_evicts_));
  const SectorMask hits = where.line ? packet.sectors : 0;
  // The reads that wait for a line came first, so they keep it and must not see this.
  if (where.line && holds_bytes() && (where.line->pending || (write_evicts_ && !is_local))) {
    drop(where.slot);
    where.line = nullptr;
  }
  if (where.line) {
    tags_.touch(where.slot, priority_of(packet.hints));
  } else if (allocates && !allocate(packet, packet.hints, where) && keeps && !packet.from_peer) {
    return false;
  }
  accept(packet, hits, where.is_copy && !where.line);
  if (where.line) merge_write(packet, where);
  if (!where.line || !keeps) {
    send_down(packet, where.is_copy);
    return true;
  }
  where.line->dirty |= packet.sectors;
  if (packet.bytes != bytes_in(packet.sectors)) port_.reserve(now(), partial_write_cost_);
  const SectorMask partial = packet.sectors & ~where.line->present & ~where.line->pending;
  if (partial && config_.fill_on_write && free_miss_registers_) fetch(packet, packet.hints, where, partial);
  packet.respond(island(), now() + latency_);
  return true;
}

void Cache::merge_write(const Packet& packet, const Lookup& where) {
  Line& line = *where.line;
  if (holds_bytes()) copy_bytes(data_at(where.slot), packet.data, packet.bytes);
  if (packet.sectors & ~line.present) line.present |= sectors_covered(packet.bytes);
  if (packet.sectors & ~line.present) {
    ByteMask& written = written_[tags_.index_of(where.slot)];
    written = line.partly_written ? written | packet.bytes : packet.bytes;
    line.partly_written = true;
    line.present |= sectors_covered(written);
  }
  if (!packet.from_peer) recall_copy(line, where.tag);
}

[[gnu::noinline]] bool Cache::update(Packet& packet, Lookup& where) {
  const SectorMask lacking = packet.sectors & ~(where.line ? where.line->present : 0);
  const SectorMask absent = lacking & ~(where.line ? where.line->pending : 0);
  if (absent && free_miss_registers_ == 0) return false;
  if (where.line) {
    tags_.touch(where.slot, packet.hints.outer);
  } else if (!allocate(packet, packet.hints, where)) {
    if (!packet.from_peer) return false;
    accept(packet, 0);  // as in `read`
    packet.respond(island(), now() + latency_);
    return true;
  }
  Line& line = *where.line;
  accept(packet, packet.sectors & ~absent);
  count(CacheCounter::AtomicSectors, count_sectors(packet.sectors));
  line.dirty |= packet.sectors;
  if (!packet.from_peer) recall_copy(line, where.tag);
  if (!writes_back_ || gpu_.l2.texture_only) write_back(where.slot, where.tag);
  if (!lacking) {
    answer(packet, where.slot);
    return true;
  }
  wait_for(packet, where.slot, lacking);
  if (absent) fetch(packet, packet.hints, where, round_sectors(absent, fetch_bytes_) & ~line.present & ~line.pending);
  return true;
}

// A read or an atomic whose sectors are all there.
void Cache::answer(Packet& packet, Slot slot) {
  Cycle ready = now();
  if (is_first_level()) {
    packet.data = data_at(slot);
  } else if (holds_bytes()) {
    copy_sectors(packet.data, data_at(slot), packet.sectors);
  } else if (packet.operation == Operation::Atomic) {
    // Updates of one line follow each other more slowly than those of different lines.
    Cycle& until = updated_until_[tags_.index_of(slot)];
    until = std::max(now(), until) + static_cast<Cycle>(gpu_.l2.atomic_cycles * packet.passes);
    ready = std::max(port_.free_at(), until);
  }
  packet.respond(island(), ready + latency_);
}

[[gnu::noinline]] bool Cache::allocate(const Request& request, Hints hints, Lookup& where) {
  const Slot slot = tags_.make_room(where.slot.set);
  if (!slot.exists()) return false;
  if (tags_.tag_at(slot)) {
    count(CacheCounter::Evictions, 1);
    drop(slot);
  }
  tags_.insert(slot, where.tag, priority_of(hints));
  where.slot = slot;
  where.line = &(line_at(slot) = {.local = request.client == Client::Local && level_ == Level::L1});
  has_local_lines_ |= where.line->local;
  return true;
}

// From here on the request cannot be refused.
void Cache::accept(Packet& packet, SectorMask hits, bool bypassed) {
  if (level_ == Level::L2 && !packet.from_peer) {
    perform(packet, memory_);
    if (audience().present() && packet.operation != Operation::Read && packet.client == Client::Global) {
      audience().tell(&Observer::written,
                      WriteEvent{audience().in_launch(now()), packet, packet.bytes, memory_.host(packet.address)});
    }
  }
  const u32 sectors = count_sectors(packet.sectors);
  if (is_first_level()) packet.hits = hits;
  if (hits) packet.found_in |= level_bit(level_);
  if (packet.is_merged) return void(counters()[Counter::MergedSectors] += sectors);

  Throughput::Cost cost = 0;
  if (packet.operation == Operation::Read) {
    cost = read_cost_ * sectors;
  } else {
    cost = packet.operation == Operation::Write ? write_cost_ * sectors : request_cost_ * packet.passes;
  }
  port_.reserve(now(), bypassed ? request_cost_ : std::max(cost, request_cost_));
  const bool from_peer = packet.from_peer && level_ == Level::L2;
  if (level_ >= Level::Mid && (packet.client > Client::Texture || from_peer)) {
    count(CacheCounter::OtherSectors, sectors);
  } else if (packet.operation == Operation::Read) {
    count(CacheCounter::ReadSectors, sectors);
    count(bypassed ? CacheCounter::BypassSectors : CacheCounter::ReadHits, bypassed ? sectors : count_sectors(hits));
  } else if (packet.operation == Operation::Write) {
    count(CacheCounter::WriteSectors, sectors);
  }
  if (audience().present()) tell_of_lookup(packet, hits, bypassed, from_peer);
}

[[gnu::noinline]] void Cache::tell_of_lookup(const Request& request, SectorMask hits, bool bypassed,
                                             bool from_peer) const {
  audience().tell(&Observer::looked_up,
                  CacheEvent{audience().in_launch(now()), level_, instance_, bytes_ ? tags_.capacity() : 0,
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
