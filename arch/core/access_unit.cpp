#include "arch/core/access_unit.h"

#include <utility>

namespace warpline::arch {

using isa::Kind;
using isa::Space;
using isa::Unit;

AccessUnit::AccessUnit(const sc_core::sc_module_name& name, Island& island, const GpuConfig& config, Unit unit,
                       u32 core, Owner& owner, SharedMemory& shared)
    : Module(name, island),
      unit_(unit),
      free_requests_(config.load_store.max_outstanding),
      owner_(owner),
      coalescer_(config, unit, core),
      timing_(config, unit, shared) {}

void AccessUnit::push(WaveAccess& access) {
  if (queue_.empty()) wake_at(std::max(now(), timing_.free_at()));
  access.unit = this;
  queue_.push(access);
}

void AccessUnit::tick() {
  while (!queue_.empty()) {
    WaveAccess& access = queue_.front();
    if (pieces_.empty()) {
      if (timing_.free_at() > now()) return wake_at(timing_.free_at());
      begin(access);
    }
    const bool is_sent = send_pieces(access);
    for (const auto& [piece, hit] : hits_) take_hit(access, *piece, hit);
    hits_.clear();
    if (!is_sent) return;
    pieces_.clear();
    sent_ = 0;
    queue_.pop();
    owner_.left_queue(access);
    if (--access.unanswered == 0) owner_.answered(access);
  }
}

void AccessUnit::begin(WaveAccess& access) {
  coalescer_.split(access, job_->launch, pieces_);
  access.latency = timing_.occupy(access, pieces_, now());
  access.ready = std::max(access.ready, now());
  access.unanswered = 1;
  count_traffic(access);
}

// Returns false if some have to wait.
bool AccessUnit::send_pieces(WaveAccess& access) {
  const bool is_alike = access.in->space == Space::Global && !job_->has_special_buffers;
  Hints hints = pieces_.empty() ? Hints{} : hints_for(access, pieces_.front());
  MemoryPort& port = *cache.operator->();
  for (const Piece *piece = pieces_.data() + sent_, *end = pieces_.data() + pieces_.size(); piece != end; ++piece) {
    if (!refused_) {
      is_full_ = free_requests_ == 0;
      if (is_full_) return sent_ = piece - pieces_.data(), false;
      if (!is_alike) hints = hints_for(access, *piece);
      if (piece->operation == Operation::Read && !hints.around) {
        if (const MemoryPort::Hit hit = port.read_if_present(*piece, hints); hit.block) {
          prefetch(hit.block + first_offset(*piece));
          hits_.emplace_back(piece, hit);
          continue;
        }
      }
      refused_ = &make_packet(access, *piece, hints);
    }
    if (const Cycle retry = port.offer(*refused_); retry != kTaken) {
      retry_at(retry);
      return sent_ = piece - pieces_.data(), false;
    }
    refused_ = nullptr;
  }
  return true;
}

void AccessUnit::count_traffic(const WaveAccess& access) {
  const Kind kind = access.step->kind;
  Counters& count = counters();
  if (kind == Kind::Texture) {
    ++count[Counter::TextureRequests];
    for (const Piece& piece : pieces_) count[Counter::Texels] += std::popcount(piece.lanes);
  }
  if (kind == Kind::Texture || kind == Kind::Prefetch || pieces_.empty()) return;
  const bool is_global = pieces_.front().space == Space::Global, is_store = kind == Kind::Store;
  if (unit_ == Unit::Constant) {
    count[Counter::ScalarLoads] += is_global;
    return;
  }
  u32 global = 0, local = 0, bytes = 0;
  for (const Piece& piece : pieces_) {
    const u32 sectors = count_sectors(piece.sectors), if_local = all_if(piece.space == Space::Local);
    local += sectors & if_local;
    global += sectors & ~if_local;
    bytes += count_bytes(piece.bytes) & ~if_local;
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

Hints AccessUnit::hints_for(const WaveAccess& access, const Piece& piece) const {
  Hints hints = piece.space == Space::Local ? access.step->local : access.step->global;
  if (access.policy != Priority::Normal) hints.outer = access.policy;
  if (piece.space == Space::Constant && unit_ != Unit::Constant) hints.around = kIncoherentLevels;
  if (!job_->has_special_buffers || piece.space != Space::Global) return hints;
  const isa::Allocation* buffer = job_->launch.memory->find(piece.address);
  if (buffer && (buffer->coherent || buffer->data_share)) {
    hints.around = kIncoherentLevels;
    hints.is_strong = true;
    hints.is_shared_data = buffer->data_share;
  }
  return hints;
}

AccessUnit::LanePacket& AccessUnit::make_packet(WaveAccess& access, const Piece& piece, Hints hints) {
  LanePacket& packet = packets_.take();
  packet.start(piece, piece.bytes, packet.block.data(), access);
  packet.hints = hints;
  packet.lanes = piece.lanes;
  packet.row = piece.row;
  packet.space = static_cast<u8>(piece.space);
  ++access.unanswered;
  --free_requests_;
  if (piece.operation != Operation::Write) return packet;
  access.for_lanes(piece.lanes, piece.space, piece.row, packet.data,
                   [&](isa::Access& part, LaneMask lanes, u32 bytes, auto place) {
                     isa::store_lanes(part, lanes, piece.row, bytes, place);
                   });
  return packet;
}

void AccessUnit::take_hit(WaveAccess& access, const Piece& piece, const MemoryPort::Hit& hit) {
  access.ready = std::max(access.ready, hit.ready);
  if (access.step->kind == Kind::Prefetch) return;
  access.load(piece.lanes, piece.space, piece.row, hit.block);
  if (piece.client == Client::Global) counters()[Counter::GlobalLoadSectorHits] += count_sectors(piece.sectors);
  if (audience().present() && piece.space == Space::Global) {
    audience().tell(&Observer::read, ReadEvent{audience().in_launch(hit.ready), audience().in_launch(access.issued),
                                               piece, piece.bytes, hit.block, hit.level});
  }
}

void AccessUnit::take_answer(WaveAccess& access, const Packet& packet, Cycle at) {
  const auto space = static_cast<Space>(packet.space);
  access.load(packet.lanes, space, packet.row, packet.data);
  if (packet.client == Client::Global) counters()[Counter::GlobalLoadSectorHits] += count_sectors(packet.hits);
  if (packet.client == Client::Texture) {
    counters()[Counter::TexelMisses] += count_sectors(packet.fetched) * kSectorBytes / access.any_warp().bytes;
  }
  if (!audience().present() || space != Space::Global) return;
  const auto answered_by = packet.found_in ? std::optional(Level(std::countr_zero(packet.found_in))) : std::nullopt;
  audience().tell(&Observer::read, ReadEvent{audience().in_launch(at), audience().in_launch(access.issued), packet,
                                             packet.bytes, packet.data, answered_by});
}

void AccessUnit::complete(WaveAccess& access, LanePacket& packet, Cycle at) {
  access.ready = std::max(access.ready, at);
  if (packet.operation == Operation::Read && access.step->kind != Kind::Prefetch) take_answer(access, packet, at);
  packets_.give_back(packet);
  ++free_requests_;
  if (std::exchange(is_full_, false)) wake_at(now() + 1);
  if (--access.unanswered == 0) owner_.answered(access);
}

void WaveAccess::complete(Packet& packet, Island&, Cycle at) {
  unit->complete(*this, static_cast<AccessUnit::LanePacket&>(packet), at);
}

void WaveAccess::expect_answer(const Packet& packet) {
  const u32 lane = std::countr_zero(packet.lanes);
  const isa::Access* part = warps[lane / kWarpLanes];
  prefetch(part);
  prefetch(&part->address[lane % kWarpLanes]);
  prefetch(reinterpret_cast<const u32*>(part + 1) + lane % kWarpLanes);  // where AccessPool puts the rows
  for (u32 row = 1; row < 4 && packet.operation == Operation::Atomic; ++row) {
    prefetch(reinterpret_cast<const u32*>(part + 1) + size_t{row} * kWarpLanes + lane % kWarpLanes);
  }
}

}  // namespace warpline::arch
