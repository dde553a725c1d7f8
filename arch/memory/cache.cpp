#include "arch/memory/cache.h"

#include <utility>

#include "arch/memory/atomic_unit.h"
#include "arch/policies/coalescing.h"

namespace warpline::arch {

Cache::Cache(const sc_core::sc_module_name& name, Island& island, const Role& role)
    : Module(name, island),
      gpu_(role.gpu),
      config_(role.gpu.cache(role.level)),
      memory_(role.memory),
      map_(role.map),
      level_(role.level),
      instance_(role.instance),
      line_shift_(std::countr_zero(config_.line_bytes)),
      fetch_bytes_(std::max(config_.sector_bytes, config_.fetch_bytes)),
      latency_(level_ == Level::Instruction ? 0 : config_.latency),
      writes_back_(config_.write_policy == "back"),
      write_evicts_(config_.write_policy == "evict"),
      request_cost_(Throughput::cost_of(1 / config_.requests_per_cycle)),
      read_cost_(Throughput::cost_of(kSectorBytes / config_.read_bytes_per_cycle)),
      write_cost_(Throughput::cost_of(kSectorBytes / config_.write_bytes_per_cycle)),
      atomic_cost_(Throughput::cost_of(gpu_.l2.atomic_cycles)),
      tags_(config_, arena()),
      lines_(arena()),
      packets_(arena()) {
  const u32 instances = level_ == Level::L2 ? gpu_.l2.slices : level_ == Level::L3 ? gpu_.dram.channels : 1;
  resize((u64{config_.size_kib} << 10) / instances);
}

Cycle Cache::offer(Packet& packet) {
  const bool is_data = packet.client != Client::Constant && packet.client != Client::Instruction;
  if (level_ == Level::ClusterConstant && is_data) return lower->offer(packet);
  // The twin never waits for something that waits for the twin.
  if (!going_down_.empty() || (!going_across_.empty() && !packet.from_peer)) return kNever;
  if (port_.free_at() > now()) return port_.free_at();
  if (level_ == Level::Mid && packet.not_before > invalidated_at_) invalidate();
  Lookup where = look_up(packet);
  return serve(packet, where) ? kTaken : kNever;
}

Cache::Lookup Cache::locate(u64 address) const {
  Lookup where{.tag = static_cast<u32>(address >> line_shift_), .is_home = true};
  u32 number = where.tag;
  if (level_ == Level::L2) {
    where.is_home = !twin || map_->home_of(address) == instance_;
    // A copy has the same number as one of the slice's own lines, so it goes half the sets further.
    number = (map_->within_slice(address) >> line_shift_) + (where.is_home ? 0 : tags_.sets() / 2);
  } else if (level_ == Level::L3) {
    number = map_->within_channel(address) >> line_shift_;
  }
  where.set = tags_.set_for(number);
  return where;
}

void Cache::expect_request(u64 address, Warming stage) {
  if (level_ == Level::ClusterConstant) return;  // small, and most requests only pass
  const Lookup where = locate(address);
  if (stage == Warming::First) return tags_.prefetch(where.set);
  const TagArray::Slot slot = tags_.find(where.set, where.tag);
  if (!slot.exists()) return;
  const Line& line = lines_[tags_.number_at(slot)];
  __builtin_prefetch(&line.generation);
  __builtin_prefetch(&line.data[address % kMaxLineBytes]);
}

void Cache::expect_answer(const Packet& packet, u32 depth, Warming stage) {
  if (stage == Warming::First) packet.prefetch();
  if (depth > 0) return packet.route[depth - 1]->expect_answer(packet, depth - 1, stage);
  if (packet.operation != Operation::Read) return;
  const Line& line = *static_cast<const Line*>(packet.owner);
  if (stage == Warming::First) {
    __builtin_prefetch(&line);
    __builtin_prefetch(&line.data[packet.first_address() % kMaxLineBytes]);
    __builtin_prefetch(&line.data.back());
  } else if (!line.waiting.empty()) {
    line.waiting.back().prefetch();
    tags_.prefetch_state(line.set);
  }
}

Cache::Lookup Cache::look_up(u64 address) {
  Lookup where = locate(address);
  const TagArray::Slot slot = tags_.find(where.set, where.tag);
  if (!slot.exists()) return where;
  where.line = &lines_[tags_.number_at(slot)];
  if (where.line->generation != generation_ && !where.line->local) drop(*std::exchange(where.line, nullptr));
  return where;
}

bool Cache::goes_around(const Packet& packet, const Lookup& where) const {
  if (level_ == Level::L2) return gpu_.l2.texture_only && packet.client <= Client::Local;
  if (packet.hints.only_if_present && !where.line && level_ < Level::ClusterConstant) return true;
  return (packet.hints.around & level_bit(level_)) || bytes_ == 0;
}

bool Cache::serve(Packet& packet, Lookup& where) {
  if (where.line && where.line->blocked) {
    packet.missing = 0;
    where.line->waiting.push(packet);
    return true;
  }
  if (packet.operation == Operation::Write) return write(packet, where);
  if (packet.operation == Operation::Atomic && level_ == Level::L2 && where.is_home) return update(packet, where);
  if (packet.operation == Operation::Read && !goes_around(packet, where)) return read(packet, where);
  pass_by(packet, where);
  return true;
}

void Cache::pass_by(Packet& packet, const Lookup& where) {
  if (where.line && (packet.operation == Operation::Atomic || packet.hints.drops_line)) drop(*where.line);
  account(packet, 0, 0, true);
  if (level_ < Level::ClusterConstant) packet.return_through(*this);
  send_down(packet, where.is_home);
}

bool Cache::read(Packet& packet, Lookup& where) {
  Line* line = where.line;
  const SectorMask lacking =
      line ? packet.sectors & ~line->present & (line->written ? sectors_touched(packet.bytes & ~line->written) : 0b1111)
           : packet.sectors;
  const SectorMask absent = lacking & ~(line ? line->pending : 0);
  if (absent && where.is_home && outstanding_ >= config_.miss_registers) return false;
  if (line) {
    tags_.touch(line->slot(), priority_of(packet));
  } else if (!allocate(packet, where)) {
    return false;
  }
  line = where.line;
  line->copied_by_peer |= packet.from_peer;
  const bool runs_ahead = config_.prefetch_lines && (absent || line->prefetched);
  line->prefetched = false;

  const u32 least = level_ == Level::L2 ? std::max<u32>(fetch_bytes_, packet.hints.fetch_bytes) : fetch_bytes_;
  const SectorMask wanted =
      round_sectors(absent, std::min(least, config_.line_bytes)) & ~line->present & ~line->pending;
  if (level_ < Level::ClusterConstant) packet.fetched = wanted;
  account(packet, packet.sectors & ~absent, read_cost_ * count_sectors(packet.sectors));
  copy_sectors(packet.data.data(), line->data.data(), line->written ? packet.sectors : packet.sectors & ~lacking);
  if (lacking) {
    packet.missing = lacking;
    packet.has_kept = line->written;
    if (packet.has_kept) packet.kept = line->written;
    line->waiting.push(packet);
  }
  // The packet may be answered, and reused, as soon as anything is sent.
  const Cycle ready = std::max(now(), line->ready_at) + latency_;
  if (runs_ahead) {
    const Packet cause = packet;
    if (wanted) fetch(cause, where, wanted);
    prefetch_after(cause, where.tag);
  } else if (wanted) {
    fetch(packet, where, wanted);
  }
  if (!lacking) packet.respond(island(), ready);
  return true;
}

bool Cache::write(Packet& packet, Lookup& where) {
  const bool around = goes_around(packet, where);
  const bool is_local = level_ == Level::L1 && packet.client == Client::Local && gpu_.l1.local_write_back;
  const bool keeps = !around && (is_local || (writes_back_ && where.is_home));
  const bool allocates = !around && where.is_home && (is_local || (config_.write_allocate && !write_evicts_));
  const bool was_there = where.line;
  if (was_there && write_evicts_ && !is_local) {
    drop(*std::exchange(where.line, nullptr));
  } else if (was_there) {
    tags_.touch(where.line->slot(), priority_of(packet));
  } else if (allocates && !allocate(packet, where) && keeps) {
    return false;
  }
  account(packet, was_there ? packet.sectors : 0, write_cost_ * count_sectors(packet.sectors));
  if (where.line) merge_write(packet, where);
  if (level_ == Level::L2 && where.is_home && packet.client == Client::Global && audience().present()) {
    audience().tell(&Observer::written,
                    WriteEvent{audience().in_launch(now()), packet, packet.bytes, packet.data.data()});
  }
  if (!where.line || !keeps) {
    send_down(packet, where.is_home);
    return true;
  }
  where.line->dirty = true;
  const SectorMask partial = packet.sectors & ~where.line->present & ~where.line->pending;
  if (partial && config_.fill_on_write) fetch(packet, where, partial);
  packet.respond(island(), now() + latency_);
  return true;
}

void Cache::merge_write(const Packet& packet, const Lookup& where) {
  Line& line = *where.line;
  copy_bytes(line.data.data(), packet.data.data(), packet.bytes);
  line.written |= packet.bytes;
  line.present |= sectors_covered(line.written);
  if (!packet.from_peer) recall_copy(line, where.tag);
}

bool Cache::update(Packet& packet, Lookup& where) {
  if (!where.line && (outstanding_ >= config_.miss_registers || !allocate(packet, where))) return false;
  Line& line = *where.line;
  if (const SectorMask lacking = packet.sectors & ~line.present) {
    line.blocked = true;
    packet.missing = 0;
    line.waiting.push(packet);
    const SectorMask wanted = round_sectors(lacking & ~line.pending, fetch_bytes_) & ~line.present & ~line.pending;
    if (wanted) fetch(packet, where, wanted);
    return true;
  }
  tags_.touch(line.slot(), priority_of(packet));
  const u32 passes = execute_atomic(packet, line.data.data());
  line.written |= packet.bytes;
  line.dirty = true;
  if (!packet.from_peer) recall_copy(line, where.tag);
  count(CacheCounter::AtomicSectors, count_sectors(packet.sectors));
  account(packet, packet.sectors, request_cost_ * passes);
  // Updates of one line follow each other more slowly than those of different lines.
  line.ready_at = std::max(now(), line.ready_at) + atomic_cost_ * passes / Throughput::kOneCycle;
  if (audience().present()) {
    audience().tell(&Observer::written,
                    WriteEvent{audience().in_launch(now()), packet, packet.bytes, line.data.data()});
  }
  const Cycle ready = std::max(port_.free_at(), line.ready_at) + latency_;
  if (!writes_back_ || gpu_.l2.texture_only) write_back(line, where.tag);
  packet.respond(island(), ready);
  return true;
}

bool Cache::allocate(const Packet& packet, Lookup& where) {
  const TagArray::Slot slot = tags_.make_room(where.set);
  if (!slot.exists()) return false;
  if (tags_.tag_at(slot)) {
    count(CacheCounter::Evictions, 1);
    drop(lines_[tags_.number_at(slot)]);
  }
  Line& line = lines_.take();
  line.set = slot.set;
  line.way = slot.way;
  line.generation = generation_;
  line.local = packet.client == Client::Local && level_ == Level::L1;
  has_local_lines_ |= line.local;
  tags_.insert(slot, where.tag, line.number, priority_of(packet));
  where.line = &line;
  return true;
}

void Cache::fetch(const Packet& cause, const Lookup& where, SectorMask sectors) {
  OwnPacket& fill = packets_.take();
  fill.start({block_of(where.tag), sectors, Operation::Read, cause.client, cause.core, cause.origin}, *this);
  fill.hints = cause.hints;
  fill.not_before = cause.not_before;
  fill.bytes = bytes_in(sectors);
  fill.owner = where.line;
  where.line->pending |= sectors;
  // A copy is bounded by the credits of the link to the twin, and may leave before its fill comes.
  tags_.pin(where.line->slot(), where.is_home);
  outstanding_ += where.is_home;
  fill.is_for_copy = !where.is_home;
  count(CacheCounter::FillSectors, count_sectors(sectors));
  send_down(fill, where.is_home);
}

void Cache::prefetch_after(const Packet& cause, u32 tag) {
  Packet guess = cause;
  guess.origin = isa::kNowhere;
  for (u32 ahead = 1; ahead <= config_.prefetch_lines && outstanding_ < config_.miss_registers; ++ahead) {
    const u64 address = u64{tag + ahead} << line_shift_;
    // Other memory belongs to other rules: local lines are another core's, coherent ones must stay out.
    const isa::Allocation* buffer = memory_.find(address);
    const bool is_data = cause.client <= Client::Texture;
    if (cause.client == Client::Local || !memory_.is_backed(address, config_.line_bytes)) return;
    if (is_data && (!buffer || buffer->coherent || buffer->data_share)) return;
    Lookup where = look_up(address);
    if (where.line || !allocate(guess, where)) continue;
    where.line->prefetched = true;
    fetch(guess, where, round_sectors(1 << address / kSectorBytes % kSectorsPerBlock, config_.line_bytes));
  }
}

void Cache::complete(Packet& packet, Island& here, Cycle at) {
  if (packet.depth > 0) return packet.respond(here, at + latency_);  // it only passed by
  auto& own = static_cast<OwnPacket&>(packet);
  if (own.operation == Operation::Read) {
    outstanding_ -= !own.is_for_copy;
    take_fill(own, at);
    here.unblock();
  }
  own.serial = 0;
  packets_.give_back(own);
}

void Cache::take_fill(const Packet& fill, Cycle at) {
  Line& line = *static_cast<Line*>(fill.owner);
  const auto merge_into = [&](BlockData& data, SectorMask sectors, ByteMask newer) {
    newer ? copy_bytes(data.data(), fill.data.data(), bytes_in(sectors) & ~newer)
          : copy_sectors(data.data(), fill.data.data(), sectors);
  };
  merge_into(line.data, fill.sectors & ~line.present, line.written);
  line.present |= fill.sectors;
  line.pending &= ~fill.sectors;
  line.ready_at = std::max(line.ready_at, at);
  if (line.slot().exists() && !line.pending) tags_.pin(line.slot(), false);

  // Answers go out last, since a requester may come straight back to this cache.
  Chain<Packet> answered, held;
  for (Chain<Packet> waiting = std::exchange(line.waiting, {}); !waiting.empty();) {
    Packet& packet = waiting.pop();
    const bool is_held = packet.missing == 0;
    merge_into(packet.data, packet.missing & fill.sectors, !is_held && packet.has_kept ? packet.kept : 0);
    packet.missing &= ~fill.sectors;
    if (!packet.answered_by) packet.answered_by = fill.answered_by;
    (packet.missing || (is_held && line.pending) ? line.waiting : is_held ? held : answered).push(packet);
  }
  const Cycle ready = line.ready_at + latency_;
  if (!line.pending) line.blocked = false;
  if (!line.slot().exists() && !line.pending) lines_.give_back(line);
  while (!held.empty()) {
    Packet& packet = held.pop();
    Lookup where = look_up(packet);
    // Already accepted, so it may not be refused: its line is there, and a miss register is lent.
    const u32 outstanding = std::exchange(outstanding_, 0);
    serve(packet, where);
    outstanding_ += outstanding;
  }
  while (!answered.empty()) answered.pop().respond(island(), ready);
}

void Cache::write_back(Line& line, u32 tag) {
  OwnPacket& packet = packets_.take();
  const SectorMask sectors = sectors_touched(line.written);
  packet.start({block_of(tag), sectors, Operation::Write, line.local ? Client::Local : Client::Global}, *this);
  packet.bytes = line.written | bytes_in(sectors & line.present);
  packet.serial = ++write_backs_;
  copy_sectors(packet.data.data(), line.data.data(), sectors);
  line.dirty = false;
  count(CacheCounter::WriteBackSectors, count_sectors(sectors));
  send_down(packet, true);
}

void Cache::drop(Line& line) {
  const u32 tag = tags_.tag_at(line.slot());
  tags_.remove(line.slot());
  line.way = TagArray::Slot::kNoWay;
  recall_copy(line, tag);
  if (line.dirty) write_back(line, tag);
  if (!line.pending) lines_.give_back(line);
}

// Nothing overtakes this message: whatever the writer does next takes at least as long to reach the other partition.
void Cache::recall_copy(Line& line, u32 tag) {
  if (!line.copied_by_peer) return;
  line.copied_by_peer = false;
  ++counters()[Counter::PeerInvalidations];
  island().send({.at = now() + gpu_.l2.partition_latency, .to = twin, .number = u64{tag} << line_shift_});
}

void Cache::receive(const Message& message) {
  if (Line* copy = look_up(message.number).line) drop(*copy);
  island().unblock();
}

void Cache::invalidate() {
  ++generation_;
  invalidated_at_ = now();
}

void Cache::send_down(Packet& packet, bool is_home) {
  packet.from_peer = !is_home;
  Chain<Packet>& queue = is_home ? going_down_ : going_across_;
  if (!queue.empty()) return queue.push(packet);
  const Cycle retry = is_home ? lower->offer(packet) : to_twin->offer(packet);
  if (retry == kTaken) return;
  queue.push(packet);
  retry_at(retry);
}

void Cache::tick() {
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

void Cache::account(Packet& packet, SectorMask hits, Throughput::Cost cost, bool bypassed) {
  port_.reserve(now(), std::max(cost, request_cost_));
  const u32 sectors = count_sectors(packet.sectors);
  if (level_ >= Level::Mid && (packet.client > Client::Texture || packet.from_peer)) {
    count(CacheCounter::OtherSectors, sectors);
  } else if (packet.operation == Operation::Read) {
    count(CacheCounter::ReadSectors, sectors);
    count(CacheCounter::ReadHits, count_sectors(hits));
    if (bypassed) count(CacheCounter::BypassSectors, sectors);
  } else if (packet.operation == Operation::Write) {
    count(CacheCounter::WriteSectors, sectors);
  }
  if (level_ < Level::ClusterConstant) packet.hits = hits;
  if (hits && !packet.answered_by) packet.answered_by = level_;
  if (!audience().present()) return;
  audience().tell(&Observer::looked_up,
                  CacheEvent{audience().in_launch(now()), level_, instance_, bytes_ ? tags_.capacity() : 0,
                             config_.line_bytes, packet, hits, bypassed, packet.from_peer});
}

}  // namespace warpline::arch
