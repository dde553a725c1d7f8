#include "arch/cache/private_cache.h"

#include "arch/policies/prefetchers/next_line.h"

namespace warpline::arch {

PrivateCache::PrivateCache(const sc_core::sc_module_name& name, ChipPartition& partition,
                           const Environment& environment, const CacheTraits& traits, isa::GlobalMemory& memory,
                           const L1Listeners& listeners)
    : Cache(name, partition, environment, traits, memory, partition.arena),
      Waypoint(partition),
      data_(tags_.sets(), traits.level == Level::L1, local_arena(), arena()),
      listeners_(listeners),
      write_evicts_(config_.write_policy == "evict"),
      owners_(tags_.sets(), arena()) {
  if (traits.bypass != "none") bypass_ = Registry<Bypass>::make(traits.bypass, environment.gpu().l1, environment);
  if (config_.prefetch_lines) prefetchers_.push_back(std::make_unique<NextLinePrefetcher>(config_));
  if (traits.prefetcher != "none")
    prefetchers_.push_back(Registry<Prefetcher>::make(traits.prefetcher, config_, environment));
}

[[gnu::flatten]] Cycle PrivateCache::try_send(Packet& packet) {
  if (!to_lower_.empty()) return kNever;
  if (port_.free_at() > now()) return port_.free_at();
  partition().count_for(packet.launch);
  end_stall();
  Lookup where = look_up(tag_of(packet.segment, packet.sectors));
  if (packet.operation == Operation::Read) return read(packet, where);
  // Atomics execute in the L2.
  return packet.operation == Operation::Write ? write(packet, where) : bypass(packet, where);
}

// A hit is served from the line. A miss waits on the line, which fetches what is neither present nor on its way.
Cycle PrivateCache::read(Packet& packet, Lookup& where) {
  const Request request = packet.request();
  const bool cannot_merge = !config_.merges_misses && where.line && (where.line->pending & packet.sectors);
  if (must_bypass(packet, where) || cannot_merge || policy_bypasses(request, where)) return bypass(packet, where);

  const Lack lack = lack_of(packet, where);
  const Request* owner = owner_of(where);
  if (const Shortage shortage = claim(request, packet.control.inner, where, lack.absent); shortage != Shortage::None)
    return stall(shortage);
  const bool uses_prefetch = accept_read(packet, *where.line, lack);
  const Outcome outcome = lack.absent ? Outcome::Miss : lack.missing ? Outcome::MergedMiss : Outcome::Hit;
  const CacheAccess access{request, outcome, owner, uses_prefetch};
  tell_listeners(access);

  // The packet may be responded to, and used again, as soon as anything is sent.
  const Header cause = packet;
  const CacheControl control = packet.control;
  const SectorMask to_fetch = sectors_to_fetch(*where.line, lack.absent);
  if (traits_.is_first_level) {
    packet.progress.hits = packet.sectors & ~lack.absent;
    packet.progress.fetched = to_fetch;
  }
  if (outcome == Outcome::Miss) fetch(cause, control, where, to_fetch);
  if (outcome == Outcome::Hit) respond_from(where.slot, packet);

  for (const auto& prefetcher : prefetchers_) {
    prefetch_cause_ = cause;
    prefetch_control_ = control;
    prefetcher->read(access, *this);
  }
  return kAccepted;
}

// A write goes on to the L2, and updates or evicts its line on the way. Only local memory and pixels can be write-back.
[[gnu::noinline, gnu::flatten]] Cycle PrivateCache::write(Packet& packet, Lookup& where) {
  const Request request = packet.request();
  const bool is_write_back = traits_.writes_back_for == packet.client;
  const bool allocates = (is_write_back || (config_.write_allocate && !write_evicts_)) && !must_bypass(packet, where) &&
                         !policy_bypasses(request, where);
  const bool stays = is_write_back && allocates, hit = where.line;
  const Request* owner = owner_of(where);
  // The reads that wait for a line came first, so they keep it and must not see this.
  if (where.line && (where.line->pending || (write_evicts_ && !is_write_back))) {
    evict(where.slot);
    where.line = nullptr;
    owner = nullptr;
  }
  if (where.line || allocates) {
    const Shortage shortage = claim(request, packet.control.inner, where, false);
    if (shortage != Shortage::None && stays) return stall(shortage);
  }
  accept(packet, hit ? packet.sectors : 0);
  tell_listeners({request, hit ? Outcome::Hit : Outcome::Miss, owner});
  if (where.line) {
    packet.write_to(data_.at(where.slot));
    mark_written(packet, where);
  }
  if (stays) where.line->dirty |= packet.sectors;
  if (observers().any() && where.line) notify_line(LineEvent::Change::Written, where.slot, packet.sectors);
  if (stays) {
    respond(packet, now() + latency_);
  } else {
    send(to_lower_, packet);
  }
  return kAccepted;
}

Cycle PrivateCache::bypass(Packet& packet, const Lookup& where) {
  if (where.line && (packet.operation == Operation::Atomic || packet.control.invalidates_line)) evict(where.slot);
  accept_bypass(packet);
  if (!listeners_.empty()) tell_listeners({packet.request(), Outcome::Bypass});
  if (traits_.is_first_level) add_to_route(packet);
  send(to_lower_, packet);
  return kAccepted;
}

bool PrivateCache::must_bypass(const Packet& packet, const Lookup& where) const {
  return (packet.control.bypass & level_bit(traits_.level)) || bytes_ == 0 ||
         (packet.control.no_allocate && !where.line && traits_.is_first_level);
}

bool PrivateCache::policy_bypasses(const Request& request, const Lookup& where) const {
  return bypass_ && request.client != Client::Local && bypass_->bypasses(request, where.line);
}

PrivateCache::Shortage PrivateCache::claim(const Request& request, Priority priority, Lookup& where, bool needs_mshr) {
  const bool is_new = !where.line;
  const Shortage shortage = claim_line(request, priority, where, needs_mshr);
  if (is_new && where.line && !listeners_.empty()) owners_[where.slot] = request;
  return shortage;
}

// The next level puts the bytes straight into the line, where nothing reads them until the fill has come back.
void PrivateCache::fetch(const Header& cause, CacheControl control, const Lookup& where, SectorMask sectors) {
  u8* bytes = data_.at(where.slot);
  if (where.line->partly_written) {
    // What has been written to these sectors goes down first, and so comes back with them. Until then a read that waits
    // for other sectors may count on it, so the fill keeps out of the line.
    if (where.line->dirty & sectors) write_back(where.slot, where.tag);
    written_[where.slot] &= ~bytes_in(sectors);
    bytes = fill_buffers_.take().data();
  }
  Fill& fill = begin_fill(cause, control, where, sectors);
  fill.data = bytes;
  send(to_lower_, fill);
}

void PrivateCache::receive_fill(Fill& fill, Cycle at) {
  at <= now() ? finish_fill(fill) : delay_fill(from_lower_, fill, at);
}

[[gnu::flatten]] void PrivateCache::finish_fill(Fill& fill) {
  if (tags_.entry_at(fill.slot).partly_written) {
    copy_sectors(data_.at(fill.slot), fill.data, fill.sectors);
    fill_buffers_.give_back(*reinterpret_cast<SegmentData*>(fill.data));
  }
  for (L1Listener* listener : listeners_) listener->filled(fill.request());
  take_fill(fill);
}

void PrivateCache::respond_from(Slot slot, Packet& packet) {
  if (traits_.is_first_level) {
    packet.data = data_.at(slot);
  } else if (packet.data) {
    copy_sectors(packet.data, data_.at(slot), packet.sectors);
  }
  respond(packet, now() + latency_);
}

void PrivateCache::tick() {
  while (from_lower_.due() <= now()) finish_fill(static_cast<Fill&>(from_lower_.pop()));
  wake_at(from_lower_.due());
  drain(to_lower_);
}

void PrivateCache::replace(Slot slot) {
  for (L1Listener* listener : listeners_)
    listener->evicted({address_of(tags_.tag_at(slot)), owners_[slot], tags_.entry_at(slot).reused});
  evict(slot, LineEvent::Change::Evicted);
}

void PrivateCache::evict(Slot slot, LineEvent::Change why) {
  const u32 tag = tags_.tag_at(slot);
  remove_line(slot, why);
  if (tags_.entry_at(slot).dirty) write_back(slot, tag);
}

[[gnu::noinline]] void PrivateCache::write_back(Slot slot, u32 tag) {
  const Header header{Operation::Write, *traits_.writes_back_for, static_cast<u16>(instance_ * config_.shared_by)};
  WriteBack& packet = begin_write_back(header, slot, tag);
  copy_sectors(packet.data, data_.at(slot), packet.sectors);
  send(to_lower_, packet);
}

// Local memory is private, so its lines are never stale.
void PrivateCache::invalidate() {
  tags_.for_each([&](Slot slot) {
    if (!tags_.entry_at(slot).local) evict(slot);
  });
  lower->invalidate();
}

// Local lines nearby are another warp's, and coherent buffers must stay out.
bool may_prefetch(const isa::GlobalMemory& memory, Client client, u64 address) {
  if (client == Client::Local || !memory.is_backed(address, kSectorBytes)) return false;
  const isa::Allocation* buffer = memory.find(address);
  return buffer ? !buffer->is_special() : client > Client::Texture;
}

bool PrivateCache::prefetch(u64 address, SectorMask sectors) {
  const u64 first = first_address(0, sectors) + address / kSegmentBytes * kSegmentBytes;
  sectors &= sectors_of_line(first, config_.line_bytes);
  if (!sectors || mshrs_.is_full() || !may_prefetch(memory_, prefetch_cause_.client, first)) return false;
  Lookup where = look_up(first >> line_shift_);
  if (where.line) return true;
  prefetch_cause_.origin = isa::kNowhere;
  const Request request = prefetch_cause_.request(first / kSegmentBytes, sectors);
  if (claim(request, prefetch_control_.inner, where, true) != Shortage::None) return true;
  where.line->prefetched = true;
  count(CacheCounter::Prefetches, 1);
  fetch(prefetch_cause_, prefetch_control_, where, sectors_to_fetch(*where.line, sectors));
  return true;
}

const Request* PrivateCache::owner_of(const Lookup& where) {
  return where.line && !listeners_.empty() ? &owners_[where.slot] : nullptr;
}

void PrivateCache::tell_listeners(const CacheAccess& access) const {
  for (L1Listener* listener : listeners_) listener->accessed(access);
}

// A scattered load announces many requests at once. The sets of the earlier ones have come, and lead to their bytes.
void PrivateCache::host_prefetch_request(u32 segment, SectorMask sectors) {
  const u32 tag = tag_of(segment, sectors), set = tags_.set_for(tag);
  tags_.host_prefetch_set(set);
  data_.host_prefetch_set(set);
  const Announced earlier = std::exchange(announced_[announcements_++ % announced_.size()], {now(), set, tag, sectors});
  if (earlier.at != now()) return;
  if (const Slot slot = tags_.find(earlier.set, earlier.tag); slot.exists())
    host_prefetch_sectors(data_.at(slot), earlier.sectors);
}

void PrivateCache::host_prefetch_response(const Packet& packet) {
  Cache::host_prefetch_response(packet);
  data_.host_prefetch_set(static_cast<const Fill&>(packet).slot.set);
}

void PrivateCache::resize(u64 bytes) {
  const u64 set_bytes = u64{config_.ways} * config_.line_bytes;
  if (bytes < set_bytes) bytes = 0;
  if (bytes == bytes_) return;
  invalidate_range(0, kNever);
  bytes_ = bytes;
  tags_.resize(std::max<u64>(1, bytes / set_bytes));
}

void PrivateCache::preload(u64 address, u64 bytes) {
  for (u64 at = address; at < address + std::min(bytes, bytes_); at += config_.line_bytes) {
    const Request request{at - at % kSegmentBytes, sectors_of_line(at, config_.line_bytes)};
    Lookup where = look_up(at >> line_shift_);
    if (where.line || claim(request, Priority::Normal, where, false) != Shortage::None) continue;
    copy_sectors(data_.at(where.slot), memory_.host(request.address), request.sectors);
    where.line->present = request.sectors;
    if (observers().any()) notify_line(LineEvent::Change::Written, where.slot, request.sectors);
  }
}

void PrivateCache::flush_to_memory() {
  tags_.for_each([&](Slot slot) {
    const u64 segment = address_of(tags_.tag_at(slot)) / kSegmentBytes * kSegmentBytes;
    copy_bytes(memory_.host(segment), data_.at(slot), dirty_bytes(slot));
    remove_line(slot, LineEvent::Change::Invalidated);
  });
}

ByteMask PrivateCache::dirty_bytes(Slot slot) {
  const Line& line = tags_.entry_at(slot);
  return bytes_in(line.dirty) & (bytes_in(line.present) | (line.partly_written ? written_[slot] : 0));
}

std::optional<u8> PrivateCache::peek(u64 address) {
  const u32 offset = address % kSegmentBytes;
  if (const Lookup where = look_up(address >> line_shift_); where.line && (dirty_bytes(where.slot) >> offset & 1))
    return data_.at(where.slot)[offset];
  const WriteBack* newest = nullptr;
  for (const WriteBack& packet : write_backs_.all()) {
    const bool holds = packet.serial && packet.address() == address - offset && (packet.written >> offset & 1);
    if (holds && (!newest || packet.serial > newest->serial)) newest = &packet;
  }
  return newest ? std::optional(newest->contents[offset]) : std::nullopt;
}

}  // namespace warpline::arch
