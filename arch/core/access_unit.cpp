#include "arch/core/access_unit.h"

#include <utility>

#include "arch/memory/cache.h"

namespace warpline::arch {

using isa::Kind;
using isa::Space;
using isa::Unit;

namespace {

bool reads_around(const WaveAccess& access) {
  return access.step->global.around && access.operation() == Operation::Read;
}

bool needs_sets(const WaveAccess& access, std::span<const Piece> pieces) {
  return !reads_around(access) || !Cache::skips(access.step->global, Level::L1) ||
         (!pieces.empty() && pieces.back().space == Space::Local);
}

void expect_parts(const WaveAccess& access) {
  for (const isa::Access* part : access.warps) prefetch(part, part ? sizeof(isa::Access) + sizeof(Row) : 0);
}

// `borrow` will read these bytes, once the lanes have been sorted.
void expect_scattered_load(const WaveAccess& access) {
  const isa::Access& part = access.any_warp();
  if (part.is_run || !part.allocation || part.in(Space::Global) != kAllLanes || access.step->kind != Kind::Load) return;
  for (const u64 address : part.address) prefetch_far(part.allocation->host_at(address));
}

}  // namespace

AccessUnit::AccessUnit(Island& island, const GpuConfig& config, Unit unit, u32 core, Owner& owner, SharedMemory& shared)
    : Part(island),
      unit_(unit),
      most_requests_(config.load_store.max_outstanding),
      free_requests_(most_requests_),
      owner_(owner),
      intent_{.core = static_cast<u16>(core)},
      coalescer_(config, unit, core, quarters()),
      timing_(config, unit, shared) {}

void AccessUnit::connect(MemoryPort& cache) {
  cache_ = &cache;
  auto* first = dynamic_cast<Cache*>(cache_);
  if (first && first->level() == Level::L1) l1_ = first;
}

void AccessUnit::push(WaveAccess& access) {
  if (queue_.empty()) wake_at(std::max(now(), timing_.free_at()));
  access.unit = this;
  if (const isa::Access& part = access.any_warp(); l1_ && part.is_run) l1_->expect_at_l1(part.address[0]);
  queue_.push(access);
}

void AccessUnit::expect_tick() {
  if (queue_.empty()) return;
  expect_parts(queue_.front());
  expect_parts(*queue_.front().next);
  prefetch(next_, (end_ - next_) * sizeof(Piece));
}

[[gnu::flatten]] void AccessUnit::tick() {
  while (!queue_.empty()) {
    WaveAccess& access = queue_.front();
    if (!has_begun_) {
      if (timing_.free_at() > now()) return wake_at(timing_.free_at());
      begin(access);
    }
    if (!send_pieces(access)) return;
    has_begun_ = false;
    queue_.pop();
    owner_.left_queue(access);
    if (--access.unanswered == 0) owner_.answered(access);
  }
}

[[gnu::noinline, gnu::flatten]] void AccessUnit::begin(WaveAccess& access) {
  if (access.next != &access) expect_parts(*access.next);  // the queue is a ring
  expect_scattered_load(access);
  const std::span<Piece> pieces = coalescer_.split(access, *job_);
  if (needs_sets(access, pieces)) cache_->expect_pieces(pieces);
  next_ = pieces.data();
  end_ = next_ + pieces.size();
  has_begun_ = true;
  is_ragged_ = access.any_warp().bytes < 4;
  const Census census = timing_.take_census(pieces);
  access.latency = timing_.occupy(access, census, now());
  access.ready = std::max(access.ready, now());
  access.unanswered = 1;
  count_traffic(access, census);
  if (pieces.empty()) return;
  if (access.step->kind == Kind::Load && unit_ != Unit::Constant) borrow(access);
  describe(access, pieces.front());
  are_alike_ = pieces.front().space == pieces.back().space && !job_->has_special_buffers;
  expects_hits_ = !hints_.around;
  uses_tickets_ = l1_ && are_alike_ && l1_->takes_tickets(hints_);
}

void AccessUnit::borrow(WaveAccess& access) {
  const isa::Allocation* buffer = access.any_warp().allocation;
  for (const isa::Access* part : access.warps) {
    if (part && (part->allocation != buffer || part->in(Space::Global) != part->active)) return;
  }
  if (!buffer || !access.takes_bytes || !job_->loans.lend(*buffer)) return;
  access.has_borrowed = access.is_delivered = true;
  if (access.run_row) return copy_row(access.run_row, buffer->host_at(access.any_warp().address[0]));
  for (u32 warp = 0; warp < 2; ++warp) {
    if (!access.warps[warp]) continue;
    isa::perform_global(*access.in, *job_->launch.memory, *access.warps[warp]);
    isa::finish_access(*access.in, access.wave->warps[warp], *access.warps[warp]);
  }
}

void AccessUnit::stop_borrowing(BlockRange blocks) {
  if (has_begun_ && next_ != end_ && blocks.holds(next_->block))
    uses_tickets_ = hints_.may_borrow = queue_.front().has_borrowed = false;
  if (free_requests_ == most_requests_) return;
  for (Packet& packet : packets_.all()) {
    if (!packet.hints.may_borrow || !blocks.holds(packet.block)) continue;
    packet.hints.may_borrow = false;
    packet.data = late_blocks_.take().bytes.data();
    std::memcpy(packet.data, job_->launch.memory->host(packet.address()), kMaxLineBytes);
  }
}

void AccessUnit::count_traffic(const WaveAccess& access, const Census& census) {
  const Kind kind = access.step->kind;
  const std::span pieces(next_, end_);
  Counters& count = counters();
  if (kind == Kind::Texture) {
    ++count[Counter::TextureRequests];
    for (const Piece& piece : pieces) count[Counter::Texels] += std::popcount(piece.lanes);
  }
  if (kind == Kind::Texture || kind == Kind::Prefetch || pieces.empty()) return;
  const bool is_global = pieces.front().space == Space::Global, is_store = kind == Kind::Store;
  if (unit_ == Unit::Constant) {
    count[Counter::ScalarLoads] += is_global;
    return;
  }
  u32 global = 0, local = 0, bytes = 0;
  if (pieces.back().space != Space::Local && !is_ragged_) {
    global = census.sectors;
    bytes = 4 * census.words;
  } else {
    for (const Piece& piece : pieces) {
      (piece.space == Space::Local ? local : global) += count_sectors(piece.sectors);
      if (piece.space != Space::Local)
        bytes += is_ragged_ ? count_bytes(access.bytes_of(piece)) : 4 * std::popcount(piece.words);
    }
  }
  if (kind == Kind::Atomic) {
    count[Counter::GlobalAtomicSectors] += global;
    return;
  }
  count[is_store ? Counter::GlobalStoreRequests : Counter::GlobalLoadRequests] += is_global;
  count[is_store ? Counter::GlobalStoreSectors : Counter::GlobalLoadSectors] += global;
  count[is_store ? Counter::LocalStoreSectors : Counter::LocalLoadSectors] += local;
  if (!is_store) count[Counter::GlobalLoadBytes] += bytes;
  if (kind == Kind::Copy) count[Counter::AsyncCopySectors] += global;
}

// Returns false if some have to wait.
inline bool AccessUnit::send_pieces(WaveAccess& access) {
  const auto is_taken = [&](Cycle retry) {
    if (retry != kTaken) retry_at(retry);
    return retry == kTaken;
  };
  for (; next_ != end_; ++next_) {
    Packet* packet = refused_;
    if (!packet) {
      is_full_ = free_requests_ == 0;
      if (is_full_) return false;
      if (expects_hits_) take_hits(access);
      if (next_ == end_) break;
      if (!are_alike_) describe(access, *next_);
      if (l1_ && !hints_.around) warm_ahead();
      if (uses_tickets_) {
        if (!is_taken(l1_->refusal_for(false))) return false;
        if (send_ticket(access)) continue;
      }
      refused_ = packet = &make_packet(access, *next_);
    }
    if (!is_taken(l1_ ? l1_->offer_to_l1(*packet, next_->set) : cache_->offer(*packet))) return false;
    refused_ = nullptr;
  }
  return true;
}

// Returns false if the piece needs a packet.
inline bool AccessUnit::send_ticket(WaveAccess& access) {
  const Ticket ticket{access, Coalescer::note_for(*next_)};
  const Cache::Reading reading = hints_.around ? l1_->pass_ticket_by(ticket, *next_, intent_.core)
                                               : l1_->read_with_ticket(ticket, *next_, intent_, hints_);
  if (reading == Cache::Reading::Waits) {
    ++access.unanswered;
    --free_requests_;
  } else if (reading == Cache::Reading::Hits) {
    access.ready = std::max(access.ready, now() + l1_->latency());
    expects_hits_ = true;
  }
  return reading != Cache::Reading::NeedsPacket;
}

// `begin` fetched the pieces' sets, but that may be rounds ago.
inline void AccessUnit::warm_ahead() {
  constexpr int kAhead = 2;
  if (end_ - next_ > kAhead) l1_->expect_set(next_[kAhead].set);
  island().warm_next_island();
}

[[gnu::noinline]] void AccessUnit::take_hits(WaveAccess& access) {
  expects_hits_ = false;
  if (!are_alike_ || intent_.operation != Operation::Read || hints_.around || reads_around(access) ||
      audience().present())
    return;
  std::array<const u8*, size_t{2} * kWarpLanes> lines;
  const std::span pieces(next_, std::min<size_t>(end_ - next_, lines.size()));
  const MemoryPort::Hits hits = cache_->read_present(pieces, hints_, lines.data());
  if (hits.count == 0) return;
  expects_hits_ = hits.count > 1;
  next_ += hits.count;
  access.ready = std::max(access.ready, hits.ready);
  if (access.step->kind == Kind::Prefetch) return;
  if (intent_.client == Client::Global) counters()[Counter::GlobalLoadSectorHits] += hits.sectors;
  if (access.has_borrowed && !hits.has_bytes) return;
  for (u32 hit = 0; hit < hits.count; ++hit) load(access, pieces[hit], lines[hit]);
}

// Sets `intent_` and `hints_`.
void AccessUnit::describe(const WaveAccess& access, const Piece& piece) {
  const Client client = piece.space == Space::Local ? Client::Local
                        : access.any_warp().texels  ? Client::Texture
                        : unit_ == Unit::Constant   ? Client::Constant
                                                    : Client::Global;
  intent_.assign(access.operation(), client, access.in->origin);
  hints_ = (piece.space == Space::Local ? access.step->local : access.step->global).borrowing(access.has_borrowed);
  if (access.policy != Priority::Normal) hints_.outer = access.policy;
  if (piece.space == Space::Constant && unit_ != Unit::Constant) hints_.around = kIncoherentLevels;
  if (!job_->has_special_buffers || piece.space != Space::Global) return;
  const isa::Allocation* buffer = job_->launch.memory->find(u64{piece.block} * kMaxLineBytes);
  if (buffer && (buffer->coherent || buffer->data_share)) {
    hints_.around = kIncoherentLevels;
    hints_.is_strong = true;
    hints_.is_shared_data = buffer->data_share;
  }
}

inline Packet& AccessUnit::make_packet(WaveAccess& access, const Piece& piece) {
  const bool carries = intent_.operation == Operation::Atomic ? std::has_single_bit(piece.lanes) : !hints_.may_borrow;
  Packet& packet = carries ? carriers_.take() : packets_.take();
  packet.start(intent_, piece.block, piece.sectors, access);
  packet.words = piece.words;
  packet.hints = hints_;
  packet.lanes = piece.lanes;
  packet.form = {piece.row, static_cast<u8>(piece.space), is_ragged_, carries};
  ++access.unanswered;
  --free_requests_;
  if (intent_.operation == Operation::Write) {
    access.store(piece, packet.data);
    if (is_ragged_) packet.form.is_ragged = access.bytes_of(piece) != bytes_of_words(piece.words);
  } else if (intent_.operation == Operation::Atomic && carries) {
    const u32 first = std::countr_zero(piece.lanes), lane = first % kWarpLanes;
    const isa::Access& part = *access.warps[first / kWarpLanes];
    static_cast<Carrier&>(packet).update = {access.in, part.operand(0, lane), part.operand(1, lane),
                                            static_cast<u32>(part.address[lane] % kMaxLineBytes)};
  }
  return packet;
}

// `line` is none if it borrows.
inline void AccessUnit::load(WaveAccess& access, const Piece& piece, const u8* line) const {
  if (!line && access.has_borrowed) return;
  access.load(piece, line ? line : job_->launch.memory->host(u64{piece.block} * kMaxLineBytes));
}

[[gnu::noinline]] void AccessUnit::take_answer(WaveAccess& access, const Packet& packet, Cycle at) {
  const Piece piece = WaveAccess::piece_of(packet);
  const u8* block = packet.progress.is_answered_by_line ? packet.line : packet.data;
  if (packet.client == Client::Texture) {
    counters()[Counter::TexelMisses] += count_sectors(packet.progress.fetched) * kSectorBytes / access.any_warp().bytes;
  }
  if (audience().present() && piece.space == Space::Global) {
    const LevelMask found_in = packet.progress.found_in;
    const auto answered_by = found_in ? std::optional(Level(std::countr_zero(found_in))) : std::nullopt;
    audience().tell(&Observer::read, ReadEvent{audience().in_launch(at), audience().in_launch(access.issued),
                                               packet.request(), packet.bytes(), block, answered_by});
  }
  load(access, piece, block);
}

inline void AccessUnit::complete(WaveAccess& access, Packet& packet, Cycle at) {
  if (packet.operation == Operation::Read && access.takes_bytes) {
    if (packet.client == Client::Global)
      counters()[Counter::GlobalLoadSectorHits] += count_sectors(packet.progress.hits);
    if (packet.data || (packet.progress.is_answered_by_line && packet.line)) take_answer(access, packet, at);
    // Answered while it was being offered.
    if (&packet == refused_) expects_hits_ = true;
  }
  if (packet.form.is_carrier) {
    auto& carrier = static_cast<Carrier&>(packet);
    if (packet.operation == Operation::Atomic && access.takes_bytes) {
      const u32 first = std::countr_zero(packet.lanes);
      access.warps[first / kWarpLanes]->set_old_value(first % kWarpLanes, carrier.update.operand);
    }
    carriers_.give_back(carrier);
  } else {
    if (packet.data) late_blocks_.give_back(LooseBlock::at(std::exchange(packet.data, nullptr)));
    packet.hints.may_borrow = false;
    packets_.give_back(packet);
  }
  count_answer(access, at);
}

inline void AccessUnit::count_answer(WaveAccess& access, Cycle at) {
  access.ready = std::max(access.ready, at);
  ++free_requests_;
  if (std::exchange(is_full_, false)) wake_at(now() + 1);
  if (--access.unanswered == 0) owner_.answered(access);
}

void WaveAccess::complete(Packet& packet, Cycle at) { unit->complete(*this, packet, at); }

void WaveAccess::redeem(u16, SectorMask) { unit->count_answer(*this, unit->now() + unit->l1_->latency()); }

ByteMask WaveAccess::needed_bytes(u16 note, SectorMask) const {
  const Piece piece = unit->coalescer_.recover(*this, note);
  return run_row ? bytes_of_words(piece.words) : bytes_of(piece);
}

void WaveAccess::take_bytes(u16 note, SectorMask, const u8* block) {
  const Piece piece = unit->coalescer_.recover(*this, note);
  run_row ? load_run(piece, block) : load_several(piece, block);
}

}  // namespace warpline::arch
