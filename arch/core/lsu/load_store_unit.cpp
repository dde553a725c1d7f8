#include "arch/core/lsu/load_store_unit.h"

#include <utility>

namespace warpline::arch {

using isa::Kind;
using isa::Space;
using isa::Unit;

namespace {

void host_prefetch_accesses(const MemoryInstruction& instruction) {
  for (const isa::Access* access : instruction.warps)
    host_prefetch(access, access ? sizeof(isa::Access) + sizeof(Row) : 0);
}

}  // namespace

LoadStoreUnit::LoadStoreUnit(const sc_core::sc_module_name& name, ChipPartition& partition,
                             const Environment& environment, Unit unit)
    : Module(name, partition),
      unit_(unit),
      free_packets_(environment.gpu().load_store.max_outstanding),
      coalescer_(environment, unit, local_arena()),
      timing_(environment.gpu(), unit, counters(), shared_memory) {}

void LoadStoreUnit::push(MemoryInstruction& instruction) {
  if (queue_.empty()) wake_at(std::max(now(), timing_.free_at()));
  instruction.unit = this;
  queue_.push(&instruction);
}

[[gnu::flatten]] void LoadStoreUnit::tick() {
  while (!queue_.empty()) {
    MemoryInstruction& instruction = *queue_.front();
    if (!has_begun_) {
      if (timing_.free_at() > now()) return wake_at(timing_.free_at());
      begin(instruction);
    }
    if (!send_requests(instruction)) return;
    has_begun_ = false;
    queue_.pop();
    pipeline->left_unit(instruction);
    if (--instruction.outstanding == 0) pipeline->complete(instruction);
  }
}

void LoadStoreUnit::begin(MemoryInstruction& instruction) {
  if (queue_.size() > 1) host_prefetch_accesses(*queue_[1]);
  if (queue_.size() > 2) host_prefetch(queue_[2], sizeof(MemoryInstruction));
  partition().count_for(instruction.header.launch);
  has_begun_ = true;
  unsent_ = coalescer_.split(instruction);
  for (const CoalescedRequest& request : unsent_) cache->host_prefetch_request(request.segment, request.sectors);
  instruction.latency = timing_.occupy(instruction, unsent_, now());
  instruction.ready = std::max(instruction.ready, now());
  instruction.outstanding = 1;
  count_traffic(instruction);
}

void LoadStoreUnit::count_traffic(MemoryInstruction& instruction) {
  const Kind kind = instruction.decoded->kind;
  Counters& count = counters();
  instruction.is_global_load = false;
  if (kind == Kind::Texture) {
    ++count[Counter::TextureRequests];
    for (const CoalescedRequest& request : unsent_) count[Counter::Texels] += std::popcount(request.lanes);
  }
  if (kind == Kind::Texture || kind == Kind::Prefetch || unsent_.empty()) return;
  const bool is_global = unsent_.front().space == Space::Global, is_store = kind == Kind::Store;
  if (unit_ == Unit::Constant) {
    count[Counter::ScalarLoads] += is_global;
    return;
  }
  const bool has_whole_words = instruction.any_warp().bytes >= 4;
  u32 global = 0, local = 0, bytes = 0;
  for (const CoalescedRequest& request : unsent_) {
    (request.space == Space::Local ? local : global) += count_sectors(request.sectors);
    if (request.space != Space::Local)
      bytes += has_whole_words ? 4 * std::popcount(request.words) : count_bytes(instruction.bytes_of(request));
  }
  if (kind == Kind::Atomic) {
    count[Counter::GlobalAtomicSectors] += global;
    return;
  }
  instruction.is_global_load = is_global && !is_store;
  count[is_store ? Counter::GlobalStoreRequests : Counter::GlobalLoadRequests] += is_global;
  count[is_store ? Counter::GlobalStoreSectors : Counter::GlobalLoadSectors] += global;
  count[is_store ? Counter::LocalStoreSectors : Counter::LocalLoadSectors] += local;
  if (!is_store) count[Counter::GlobalLoadBytes] += bytes;
  if (kind == Kind::Copy) count[Counter::AsyncCopySectors] += global;
}

// Returns false if some have to wait.
bool LoadStoreUnit::send_requests(MemoryInstruction& instruction) {
  for (; !unsent_.empty(); unsent_ = unsent_.subspan(1)) {
    if (!refused_) {
      awaits_packet_ = free_packets_ == 0;
      if (awaits_packet_) return false;
      refused_ = &make_packet(instruction, unsent_.front());
    }
    if (const Cycle retry = cache->try_send(*refused_); retry != kAccepted) {
      retry_at(retry);
      return false;
    }
    refused_ = nullptr;
  }
  return true;
}

LanePacket& LoadStoreUnit::make_packet(MemoryInstruction& instruction, const CoalescedRequest& request) {
  LanePacket& packet = packets_.take();
  --free_packets_;
  ++instruction.outstanding;
  const Operation operation = instruction.header.operation;
  packet.start(instruction.header, request.segment, request.sectors, instruction,
               operation == Operation::Atomic ? nullptr : packet.contents.data());
  if (request.space == Space::Local) packet.client = Client::Local;
  packet.words = request.words;
  packet.control = control_for(instruction, request);
  packet.control.is_reduction = operation == Operation::Atomic && !instruction.has_results;
  packet.lane_count = std::popcount(request.lanes);
  packet.is_byte_masked = instruction.any_warp().bytes < 4;
  packet.row = request.row;
  packet.space = request.space;
  packet.lanes = request.lanes;
  if (operation == Operation::Write) {
    instruction.store(request, packet.data);
    if (packet.is_byte_masked) packet.is_byte_masked = instruction.bytes_of(request) != bytes_of_words(request.words);
  }
  if (observers().any())
    observers().notify_passed(RequestEvent::Point::Coalesced, packet, now(), request.lanes, instruction.issued);
  return packet;
}

CacheControl LoadStoreUnit::control_for(const MemoryInstruction& instruction, const CoalescedRequest& request) const {
  CacheControl control = request.space == Space::Local ? instruction.decoded->local : instruction.decoded->global;
  if (instruction.policy != Priority::Normal) control.outer = instruction.policy;
  // A generic address of a constant: the L1 would not notice the host changing it.
  if (request.space == Space::Constant && unit_ != Unit::Constant) control.bypass = kIncoherentLevels;
  if (!instruction.kernel->has_special_buffers || request.space != Space::Global) return control;
  const isa::Allocation* buffer = instruction.kernel->launch.memory->find(u64{request.segment} * kSegmentBytes);
  control.to_host = buffer && buffer->on_host;
  if (buffer && (buffer->coherent || buffer->data_share)) {
    control.bypass = kIncoherentLevels;
    control.is_strong = true;
    control.to_data_share = buffer->data_share;
  }
  return control;
}

[[gnu::flatten]] void MemoryInstruction::receive_response(Packet& packet, Cycle at) {
  unit->receive_response(*this, static_cast<LanePacket&>(packet), at);
}

void LoadStoreUnit::receive_response(MemoryInstruction& instruction, LanePacket& packet, Cycle at) {
  partition().count_for(packet.launch);
  if (packet.operation == Operation::Read && instruction.has_results) {
    if (packet.client == Client::Global)
      counters()[Counter::GlobalLoadSectorHits] += count_sectors(packet.progress.hits);
    if (packet.client == Client::Texture)
      counters()[Counter::TexelMisses] +=
          count_sectors(packet.progress.fetched) * kSectorBytes / instruction.any_warp().bytes;
    if (observers().any() && packet.space == Space::Global) notify_read(instruction, packet, at);
    instruction.load(packet.lanes_request(), packet.data);
  }
  if (observers().any()) observers().notify_passed(RequestEvent::Point::Completed, packet, at);
  packets_.give_back(packet);
  ++free_packets_;
  if (std::exchange(awaits_packet_, false)) wake_at(now() + 1);
  instruction.ready = std::max(instruction.ready, at);
  if (--instruction.outstanding == 0) pipeline->complete(instruction);
}

[[gnu::noinline]] void LoadStoreUnit::notify_read(const MemoryInstruction& instruction, const LanePacket& packet,
                                                  Cycle at) const {
  const LevelMask found_in = packet.progress.found_in;
  const auto answered_by = found_in ? std::optional(Level(std::countr_zero(found_in))) : std::nullopt;
  observers().notify(&Observer::read, ReadEvent{observers().in_launch(at), observers().in_launch(instruction.issued),
                                                packet.request(), packet.bytes(), packet.data, answered_by});
}

void LoadStoreUnit::host_prefetch_tick() {
  for (u32 place = 0; place < std::min(2U, queue_.size()); ++place) host_prefetch_accesses(*queue_[place]);
  host_prefetch(unsent_.data(), unsent_.size_bytes());
}

}  // namespace warpline::arch
