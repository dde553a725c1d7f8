#include "arch/core/async/tma.h"

#include "arch/core/cache_control.h"

namespace warpline::arch {
namespace {

using Route = isa::BulkCopy::Route;

ByteMask bytes_of_run(isa::BulkCopy::Run run) {
  return ~ByteMask{0} >> (kSegmentBytes - run.bytes) << run.address % kSegmentBytes;
}

// A plain store with the same operands in every lane is made once.
LaneMask copying_lanes(const isa::Instruction& in, const isa::Warp& warp, LaneMask lanes) {
  if (static_cast<Route>(in.immediate) != Route::Store || in.update) return lanes;
  const u32 first = std::countr_zero(lanes);
  for (const isa::Operand source : in.src) {
    for (const u32 lane : Bits(lanes)) {
      if (warp.row(source)[lane] != warp.row(source)[first]) return lanes;
    }
  }
  return kLaneBit[first];
}

// A map is fetched in pieces that fit any cache's line.
constexpr u32 kMapPieces = sizeof(isa::TensorMap) / kSectorBytes;

}  // namespace

bool Tma::issue(Wave& wave, LaneMask lanes) {
  for (const u32 lane : Bits(copying_lanes(*wave.next->in, wave.warps[0], lanes))) {
    const isa::BulkCopy copy(*wave.next->in, wave.warps[0], lane);
    const bool is_store = copy.route == Route::Store;
    const Operation operation = !is_store ? Operation::Read : copy.reduces() ? Operation::Atomic : Operation::Write;
    BulkJob& job = jobs_.emplace_back(BulkJob{copy, &wave, wave.kernel, wave.header(operation, Client::Global)});
    job.place = std::prev(jobs_.end());
    if (is_store) {
      job.read_group = wave.bulk_reads.begin_copy();
      job.write_group = wave.bulk_writes.begin_copy();
      job.epoch = ordering->begin_write();
    }
    ++wave.home->holds;
    ++wave.kernel->progress[job.header.core].memory_instructions;
    ++counters()[Counter::TmaCopies];
    queue_.push({now() + config_.tma.latency, &job});
    notify(BulkEvent::Point::Issued, job);
  }
  wake_at(queue_.front().first);
  if (queue_.size() < config_.tma.queue) return false;
  awaiting_room_.push_back(&wave);
  return true;
}

void Tma::notify(BulkEvent::Point point, const BulkJob& job) const {
  if (observers().any())
    observers().notify(&Observer::bulk_copied,
                       BulkEvent{observers().in_launch(now()), point, job.wave->warps[0], job.copy});
}

void Tma::tick() {
  if (const Cycle retry = to_constant_cache_.drain(); retry != kAccepted) retry_at(retry);
  while (!queue_.empty()) {
    const auto [due, job] = queue_.front();
    if (due > now()) {
      wake_at(due);
      break;
    }
    partition().count_for(job->header.launch);
    if (!(job->has_begun || begin(*job)) || !send_pieces(*job)) break;
    leave_queue(*job);
  }
  while (!landings_.empty() && landings_.front().first <= now()) land(landings_.pop().second);
  if (!landings_.empty()) wake_at(landings_.front().first);
  for (size_t i = 0; i < sent_.size();) {
    const Sent sent = sent_[i];
    if (sent.due > now()) {
      wake_at(sent.due);
      ++i;
    } else {
      sent_.erase(sent_.begin() + static_cast<std::ptrdiff_t>(i));
      end_groups(sent);
    }
  }
}

// Returns false if the copy has to wait, for its turn or for its map.
bool Tma::begin(BulkJob& job) {
  if (const Cycle turn = std::max(starts_.free_at(), requests_.free_at()); turn > now()) {
    wake_at(turn);
    return false;
  }
  if (job.copy.route == Route::PrefetchMap) map_for(job);
  if (job.copy.is_tensor()) {
    const CachedMap& map = map_for(job);
    if (map.missing) return false;
    job.copy.follow_map(map.bytes.data());
    requests_.reserve(now(), Throughput::cost_of(config_.tma.map_cycles));
  }
  starts_.reserve(
      now(), Throughput::cost_of(job.copy.route == Route::Store ? config_.tma.store_cycles : config_.tma.load_cycles));
  next_run_ = run_done_ = 0;
  notify(BulkEvent::Point::Begun, job);
  return job.has_begun = true;
}

// A map among the arguments or constants comes from the cluster's constant cache, and any other from the L2.
const CachedMap& Tma::map_for(const BulkJob& job) {
  const u64 address = job.copy.address;
  const auto known =
      std::ranges::find_if(maps_, [&](const CachedMap& map) { return map.address == address && !map.is_stale; });
  if (known != maps_.end()) {
    maps_.splice(maps_.begin(), maps_, known);
    return maps_.front();
  }
  while (maps_.size() >= config_.tma.maps && !maps_.back().missing) maps_.pop_back();
  maps_.push_front({address, kMapPieces});
  ++counters()[Counter::TmaMapMisses];
  Header header = job.header;
  header.operation = Operation::Read;
  header.client = Client::Constant;
  for (u32 offset = 0; offset < sizeof(isa::TensorMap); offset += kSectorBytes) {
    BulkPiece& piece = pieces_.take();
    piece.job = nullptr;
    piece.run = {address + offset, offset, kSectorBytes};
    piece.start(header, piece.run.address / kSegmentBytes, sectors_of_line(piece.run.address, kSectorBytes), *this,
                piece.contents.data());
    piece.control.bypass = job.kernel->launch.memory->find(address) ? kIncoherentLevels : level_bit(Level::Constant);
    ++job.kernel->progress[header.core].memory_instructions;
    piece.map = &maps_.front();
    piece.kernel = job.kernel;
    if (const Cycle retry = to_constant_cache_.send(piece); retry != kAccepted) retry_at(retry);
  }
  return maps_.front();
}

void Tma::forget_maps() {
  for (CachedMap& map : maps_) map.is_stale = true;
}

// Returns false if some have to wait.
bool Tma::send_pieces(BulkJob& job) {
  while (refused_ || next_run_ < job.copy.runs.size()) {
    if (!refused_) {
      if (requests_.free_at() > now()) {
        wake_at(requests_.free_at());
        return false;
      }
      BulkPiece& piece = cut_piece(job);
      if (job.copy.route == Route::Peer || piece.run.is_outside()) {
        distribute(piece);
        continue;
      }
      request(piece);
      refused_ = &piece;
    }
    if (const Cycle retry = cache->try_send(*refused_); retry != kAccepted) {
      retry_at(retry);
      return false;
    }
    refused_ = nullptr;
  }
  return true;
}

BulkPiece& Tma::cut_piece(BulkJob& job) {
  const TmaConfig& tma = config_.tma;
  const isa::BulkCopy& copy = job.copy;
  const isa::BulkCopy::Run whole = copy.runs[next_run_];
  BulkPiece& piece = pieces_.take();
  piece.job = &job;
  const u64 address = whole.is_outside() ? whole.address : whole.address + run_done_;
  const u32 room = kSegmentBytes - (whole.is_outside() ? 0 : address % kSegmentBytes);
  piece.run = {address, whole.shared + run_done_, std::min(whole.bytes - run_done_, room)};
  run_done_ += piece.run.bytes;
  if (run_done_ == whole.bytes) ++next_run_, run_done_ = 0;
  ++job.outstanding;

  double cycles = tma.request_cycles;
  if (copy.route == Route::Store || copy.route == Route::Peer) {
    copy.take(job.wave->home->block, piece.run, &piece.contents[address % kSegmentBytes]);
    shared_memory->occupy_banks(Throughput::cost_of(tma.bank_cycles));
    cycles =
        std::max(cycles, piece.run.bytes / (copy.reduces() ? tma.reduce_bytes_per_cycle : tma.store_bytes_per_cycle));
  }
  requests_.reserve(now(), Throughput::cost_of(cycles));
  return piece;
}

void Tma::request(BulkPiece& piece) {
  const BulkJob& job = *piece.job;
  const ByteMask bytes = bytes_of_run(piece.run);
  const u32 first = piece.run.address % kSegmentBytes, end = first + piece.run.bytes;
  const bool is_prefetch = job.copy.route == Route::Prefetch, is_read = job.header.operation == Operation::Read;
  piece.start(job.header, piece.run.address / kSegmentBytes, sectors_touched(bytes), *this,
              is_prefetch || job.header.operation == Operation::Atomic ? nullptr : piece.contents.data());
  piece.words = low_bits(divide_up(end, 4)) & ~low_bits(first / 4);
  piece.is_byte_masked = first % 4 || end % 4;
  piece.lane_count = 0;
  piece.control.bypass = kIncoherentLevels;
  piece.control.outer = priority_of_policy(job.copy.policy);
  piece.control.fetch_bytes = is_read && job.copy.is_tensor() ? kMaxLineBytes : 0;
  piece.control.is_prefetch = is_prefetch;
  piece.control.is_bulk = true;
  ++counters()[Counter::TmaRequests];
  if (!is_prefetch) counters()[is_read ? Counter::TmaLoadBytes : Counter::TmaStoreBytes] += piece.run.bytes;
}

ByteMask Tma::byte_mask_of(const Packet& packet) const {
  return bytes_of_run(static_cast<const BulkPiece&>(packet).run);
}

u32 Tma::execute_atomic(const Packet& packet, u8* segment) {
  const auto& piece = static_cast<const BulkPiece&>(packet);
  piece.job->copy.deposit(isa::Space::Global, segment + piece.run.address % kSegmentBytes, piece.first_byte(),
                          piece.run.bytes);
  return count_sectors(piece.sectors);
}

// A store counts as written once it is on its way: whatever the core sends later follows it, and fences wait for it.
void Tma::leave_queue(BulkJob& job) {
  queue_.pop();
  for (Wave* wave : queue_.size() < config_.tma.queue ? std::exchange(awaiting_room_, {}) : std::vector<Wave*>{})
    schedulers[wave->scheduler]->resume(*wave, {now(), Stall::MemoryQueue});
  if (job.copy.route != Route::Store) return release(job);
  const Cycle read = requests_.done_at() + config_.tma.read_latency;
  sent_.push_back({read, &job, false});
  sent_.push_back({read + config_.tma.written_latency, &job, true});
}

void Tma::end_groups(Sent sent) {
  BulkJob& job = *sent.job;
  Wave& wave = *job.wave;
  sent.is_written ? wave.bulk_writes.end_copy(job.write_group, now()) : wave.bulk_reads.end_copy(job.read_group, now());
  if (wave.state == Wave::State::Loading) schedulers[wave.scheduler]->resume(wave, {now(), Stall::BulkCopy});
  if (!sent.is_written) return;
  notify(BulkEvent::Point::Ended, job);
  blocks->let_go(*wave.home);
  release(job);
}

void Tma::receive_response(Packet& packet, Cycle) {
  auto& piece = static_cast<BulkPiece&>(packet);
  // A cache may have answered with its own line.
  if (piece.operation == Operation::Read && piece.data && piece.data != piece.contents.data())
    copy_sectors(piece.contents.data(), piece.data, piece.sectors);
  if (piece.job) return piece.job->copy.route == Route::Load ? distribute(piece) : end_piece(piece);
  std::copy_n(piece.first_byte(), piece.run.bytes, &piece.map->bytes[piece.run.shared]);
  --piece.kernel->progress[piece.core].memory_instructions;
  if (--piece.map->missing == 0) wake_at(now());
  pieces_.give_back(piece);
}

void Tma::distribute(BulkPiece& piece) {
  ResidentBlock& own = *piece.job->wave->home;
  piece.receivers = std::popcount(piece.job->copy.ranks);
  if (piece.receivers == 0) return end_piece(piece);
  for (const u32 rank : Bits(piece.job->copy.ranks)) {
    rank == own.block.rank ? queue_landing({&piece, &own, true}) : peers->send(piece, rank);
  }
}

void Tma::receive_piece(BulkPiece& piece, u32 rank) {
  const BulkJob& job = *piece.job;
  queue_landing({&piece, &blocks->find_block(job.header.launch, job.wave->home->number_of_rank(rank)), false});
}

void Tma::queue_landing(Landing landing) {
  const Cycle start =
      writes_.reserve(now(), Throughput::cost_of(landing.piece->run.bytes / config_.tma.load_bytes_per_cycle));
  landings_.push({start, landing});
  wake_at(start);
}

void Tma::land(Landing landing) {
  BulkPiece& piece = *landing.piece;
  partition().count_for(piece.job->header.launch);
  shared_memory->occupy_banks(Throughput::cost_of(config_.tma.bank_cycles));
  piece.job->copy.land(landing.block->block, piece.run, piece.first_byte());
  mbarriers->note_write(landing.block->block);
  landing.is_own ? piece_landed(piece) : peers->acknowledge(piece);
}

void Tma::piece_landed(BulkPiece& piece) {
  if (--piece.receivers == 0) end_piece(piece);
}

void Tma::end_piece(BulkPiece& piece) {
  pieces_.give_back(piece);
  release(*piece.job);
}

void Tma::release(BulkJob& job) {
  if (--job.outstanding > 0) return;
  KernelContext::CoreProgress& progress = job.kernel->progress[job.header.core];
  progress.finished_at = std::max(progress.finished_at, now());
  --progress.memory_instructions;
  if (job.copy.route == Route::Store) {
    ordering->end_write(job.epoch);
  } else {
    notify(BulkEvent::Point::Ended, job);
    blocks->let_go(*job.wave->home);
  }
  jobs_.erase(job.place);
}

}  // namespace warpline::arch
