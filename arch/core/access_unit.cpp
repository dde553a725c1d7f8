#include "arch/core/access_unit.h"

#include <utility>

namespace warpline::arch {
namespace {

using isa::Kind;
using isa::Space;
using isa::Unit;

// That of the first cache on the unit's way.
u32 line_bytes_for(const GpuConfig& config, Unit unit) {
  const std::vector<Level> way = unit == Unit::Constant
                                     ? std::vector{Level::Constant, Level::ClusterConstant, Level::Mid}
                                 : unit == Unit::Texture ? std::vector{Level::Texture, Level::L1, Level::Mid}
                                                         : std::vector{Level::L1, Level::Mid};
  for (const Level level : way) {
    if (config.cache(level).size_kib) return config.cache(level).line_bytes;
  }
  return config.l2.line_bytes;
}

Operation operation_of(const isa::Instruction& in) {
  return in.kind == Kind::Store ? Operation::Write : in.kind == Kind::Atomic ? Operation::Atomic : Operation::Read;
}

// Folding the upper bits in spreads every power-of-two stride over the banks.
u32 tag_bank_of(u64 address, u32 banks) {
  auto line = static_cast<u32>(address / kMaxLineBytes);
  for (const u32 shift : {16, 8, 4, 2}) line ^= line >> shift;
  return line % banks;
}

const isa::Access& any_warp(const WaveAccess& access) { return *access.warps[access.warps[0] ? 0 : 1]; }

u32 count_distinct_addresses(const isa::Access& access) {
  u32 distinct = 0;
  for (LaneMask left = access.active; left; ++distinct) {
    const u64 address = access.address[std::countr_zero(left)];
    for (u32 lane = 0; lane < kWarpLanes; ++lane) left &= ~(kLaneBit[lane] & all_if(access.address[lane] == address));
  }
  return distinct;
}

// Calls `move(access, lanes, bytes, place)` for each warp's lanes in a packet.
template <class Move>
void for_lanes_of(Packet& packet, Space space, const WaveAccess& access, Move move) {
  for (u32 warp = 0; warp < 2; ++warp) {
    const auto lanes = static_cast<LaneMask>(packet.lanes >> kWarpLanes * warp);
    if (!lanes) continue;
    isa::Access& part = *access.warps[warp];
    u8* block = packet.data.data();
    if (space == Space::Local) {
      move(part, lanes, std::min(part.bytes, 4U), [&](u32 lane) { return block + 4 * lane + part.address[lane] % 4; });
    } else if (part.texels) {
      const Row offsets = part.data[packet.row];
      move(part, lanes, part.bytes,
           [&](u32 lane) { return block + (part.address[lane] + offsets[lane]) % kMaxLineBytes; });
    } else {
      move(part, lanes, part.bytes, [&](u32 lane) { return block + part.address[lane] % kMaxLineBytes; });
    }
  }
}

}  // namespace

AccessUnit::AccessUnit(const sc_core::sc_module_name& name, Island& island, const GpuConfig& config, Unit unit,
                       u32 core, Owner& owner, SharedMemory& shared)
    : Module(name, island),
      config_(config),
      unit_(unit),
      core_(core),
      owner_(owner),
      shared_(shared),
      coalescer_(unit == Unit::Memory ? config.load_store.coalescing : "sector", line_bytes_for(config, unit)),
      instruction_cost_(Throughput::cost_of(config.load_store.instruction_cycles)),
      word_cost_(Throughput::cost_of(sizeof(Row) / config.load_store.return_bytes_per_cycle)),
      texture_cost_(Throughput::cost_of(kWarpLanes / config.load_store.texture_lanes)) {}

void AccessUnit::push(WaveAccess& access) {
  if (queue_.empty()) wake_at(std::max(now(), pipe_.free_at()));
  queue_.push(access);
}

void AccessUnit::tick() {
  while (!queue_.empty()) {
    WaveAccess& access = queue_.front();
    if (pieces_.empty()) {
      if (pipe_.free_at() > now()) return wake_at(pipe_.free_at());
      split(access);
      occupy(access);
      count_traffic(access);
      access.unanswered = pieces_.size() + 1;
      for (const Warming stage : {Warming::First, Warming::Second}) {
        if (pieces_.size() < 4 || access.step->global.around) break;
        for (const Piece& piece : pieces_)
          cache->expect_request(piece.address + u64{kSectorBytes} * std::countr_zero(piece.sectors), stage);
      }
    }
    for (; sent_ < pieces_.size(); ++sent_) {
      if (!refused_ && packets_.in_use() >= config_.load_store.max_outstanding) {
        is_full_ = true;
        return;
      }
      LanePacket& packet = refused_ ? *std::exchange(refused_, nullptr) : make_packet(access, pieces_[sent_]);
      if (const Cycle retry = cache->offer(packet); retry != kTaken) {
        refused_ = &packet;
        return retry_at(retry);
      }
    }
    pieces_.clear();
    sent_ = 0;
    queue_.pop();
    owner_.left_queue(access);
    if (--access.unanswered == 0) owner_.answered(access);
  }
}

void AccessUnit::split(const WaveAccess& access) {
  for (u32 texel = 0; texel < any_warp(access).texels; ++texel) split_texels(access, texel);
  if (any_warp(access).texels) return;
  split_space(access, Space::Global, 0);
  if (access.in->space == Space::Global) return;
  split_space(access, Space::Constant, 0);
  for (u32 word = 0; word < any_warp(access).words(); ++word) split_space(access, Space::Local, word);
}

void AccessUnit::split_space(const WaveAccess& access, Space space, u32 row) {
  std::array<std::array<u64, kWarpLanes>, 2> located;
  LaneAddresses addresses{.bytes =
                              space == Space::Local ? std::min(any_warp(access).bytes, 4U) : any_warp(access).bytes};
  for (u32 warp = 0; warp < 2; ++warp) {
    const isa::Access* part = access.warps[warp];
    if (!part || !part->in(space)) continue;
    addresses.lanes |= u64{part->in(space)} << kWarpLanes * warp;
    addresses.of_warp[warp] = space == Space::Global ? part->address.data() : located[warp].data();
    for (u32 lane = 0; lane < kWarpLanes && space != Space::Global; ++lane) {
      const u64 offset = part->address[lane];
      located[warp][lane] = space == Space::Constant
                                ? launch_->locate_constant(offset)
                                : access.local_base[warp] + Job::local_offset(lane, offset + u64{4} * row);
    }
  }
  const Client client = space == Space::Local     ? Client::Local
                        : unit_ == Unit::Constant ? Client::Constant
                                                  : Client::Global;
  const Piece like{.row = static_cast<u8>(row), .client = client, .space = space};
  coalescer_.coalesce(addresses, operation_of(*access.in) == Operation::Read, like, pieces_);
}

void AccessUnit::split_texels(const WaveAccess& access, u32 texel) {
  std::array<std::array<u64, kWarpLanes>, 2> located;
  LaneAddresses addresses{.bytes = any_warp(access).bytes};
  for (u32 warp = 0; warp < 2; ++warp) {
    const isa::Access* part = access.warps[warp];
    if (!part) continue;
    addresses.lanes |= u64{part->texel_lanes[texel]} << kWarpLanes * warp;
    addresses.of_warp[warp] = located[warp].data();
    for (u32 lane = 0; lane < kWarpLanes; ++lane) located[warp][lane] = part->address[lane] + part->data[texel][lane];
  }
  counters()[Counter::Texels] += std::popcount(addresses.lanes);
  coalescer_.coalesce(addresses, true,
                      {.row = static_cast<u8>(texel), .client = Client::Texture, .space = Space::Global}, pieces_);
}

u32 AccessUnit::count_tag_cycles() const {
  const u32 banks = config_.load_store.tag_banks;
  if (banks == 1 || pieces_.size() <= 1) return pieces_.size();
  std::array<u8, 32> lookups{};
  u32 deepest = 0;
  for (const Piece& piece : pieces_) {
    deepest = std::max<u32>(deepest, ++lookups[tag_bank_of(piece.address, banks)]);
  }
  return deepest;
}

// The texture unit takes four lanes at a time. Returns the cycles of the quads whose lines meet in a bank of the tags
// or of the data.
u32 AccessUnit::count_quad_conflicts(const WaveAccess& access) const {
  if (!config_.load_store.banked_data || pieces_.size() < 4) return 0;
  u32 cycles = 0;
  for (const isa::Access* part : access.warps) {
    for (u32 quad = 0; part && part->texels && quad < kWarpLanes; quad += 4) {
      std::array<u64, 4> lines{};
      std::array<u8, 32> tag_banks{}, data_banks{};
      u8 deepest = 0;
      for (const u32 i : Bits(part->texel_lanes[0] >> quad & 15)) {
        const u64 address = part->address[quad + i] + part->data[0][quad + i];
        if (std::ranges::count(lines, address / kMaxLineBytes)) continue;
        lines[i] = address / kMaxLineBytes;
        deepest = std::max(
            {deepest, ++tag_banks[tag_bank_of(address, config_.load_store.tag_banks)], ++data_banks[address / 4 % 32]});
      }
      cycles += std::ranges::count(lines, 0) < 3 ? deepest : 0;
    }
  }
  return cycles;
}

// Tags and data are pipelined, so an instruction takes as long as the slower of the two.
void AccessUnit::occupy(WaveAccess& access) {
  const LoadStoreConfig& unit = config_.load_store;
  const isa::Instruction& in = *access.in;
  u32 warps = 0, passes = 0;
  for (const isa::Access* part : access.warps) {
    if (!part) continue;
    ++warps;
    if (unit_ == Unit::Constant) passes += count_distinct_addresses(*part);
    if (unit_ != Unit::Memory || !unit.banked_data) continue;
    const LaneMask lanes = part->in(Space::Global);
    if (lanes)
      passes += shared_.rule().passes({part->address, lanes, part->bytes, in.kind == Kind::Load, false}).needed;
    if (part->in(Space::Local)) passes += part->words();
  }
  access.ready = std::max(access.ready, now());
  if (unit_ == Unit::Constant) {
    pipe_.reserve(now(), Throughput::whole_cycles(instruction_cost_) * Throughput::kOneCycle * passes);
    access.latency = 1 + unit.constant_replay_latency * (passes - 1);
    return;
  }
  const u32 tag_cycles = std::max(1U, count_tag_cycles());
  if (unit_ == Unit::Texture) {
    const u32 cycles = std::max(tag_cycles, count_quad_conflicts(access));
    pipe_.reserve(now(), std::max(texture_cost_ * warps, cycles * Throughput::kOneCycle));
    access.latency = unit.texture_latency + cycles - 1;
    return;
  }
  const Throughput::Cost data_cost =
      std::max(passes * Throughput::kOneCycle, word_cost_ * warps * any_warp(access).words());
  const Cycle start = config_.shared.unified_with_l1 ? shared_.banks().reserve(now(), data_cost) : now();
  pipe_.reserve(start, std::max({instruction_cost_, data_cost, tag_cycles * Throughput::kOneCycle}));
  const u32 replays = passes ? (passes - 1) * (1 + config_.shared.replay_latency) : 0;
  access.latency = (start - now()) + unit.latency + std::max(tag_cycles - 1, replays);
}

void AccessUnit::count_traffic(const WaveAccess& access) {
  const Kind kind = access.in->kind;
  if (kind == Kind::Texture) ++counters()[Counter::TextureRequests];
  if (kind == Kind::Texture || kind == Kind::Prefetch || pieces_.empty()) return;
  if (unit_ == Unit::Constant) {
    counters()[Counter::ScalarLoads] += pieces_.front().space == Space::Global;
    return;
  }
  const bool is_store = kind == Kind::Store;
  if (pieces_.front().space == Space::Global && kind != Kind::Atomic) {
    ++counters()[is_store ? Counter::GlobalStoreRequests : Counter::GlobalLoadRequests];
  }
  const Counter global = is_store               ? Counter::GlobalStoreSectors
                         : kind == Kind::Atomic ? Counter::GlobalAtomicSectors
                                                : Counter::GlobalLoadSectors;
  const Counter local = is_store ? Counter::LocalStoreSectors : Counter::LocalLoadSectors;
  for (const Piece& piece : pieces_) {
    const Counter counter = piece.space == Space::Local ? local : global;
    counters()[counter] += count_sectors(piece.sectors);
    if (kind == Kind::Copy) counters()[Counter::AsyncCopySectors] += count_sectors(piece.sectors);
    if (counter == Counter::GlobalLoadSectors) counters()[Counter::GlobalLoadBytes] += count_bytes(piece.bytes);
  }
}

AccessUnit::LanePacket& AccessUnit::make_packet(WaveAccess& access, const Piece& piece) {
  LanePacket& packet = packets_.take();
  packet.start({piece.address, piece.sectors, operation_of(*access.in), piece.client, core_, access.in->origin}, *this);
  packet.bytes = piece.bytes;
  packet.lanes = piece.lanes;
  packet.row = piece.row;
  packet.space = piece.space;
  packet.owner = static_cast<AtomicWork*>(&access);
  packet.not_before = owner_.last_acquire();
  packet.hints = piece.space == Space::Local ? access.step->local : access.step->global;
  if (access.policy != Priority::Normal) packet.hints.outer = access.policy;
  if (piece.space == Space::Constant && unit_ != Unit::Constant) packet.hints.around = kIncoherentLevels;
  if (piece.space == Space::Global) {
    const u32 lane = std::countr_zero(piece.lanes);
    const isa::Access& part = *access.warps[lane / kWarpLanes];
    const isa::Allocation* buffer = part.allocation ? part.allocation : launch_->memory->find(piece.address);
    if (buffer && (buffer->coherent || buffer->data_share)) {
      packet.hints.around = kIncoherentLevels;
      packet.hints.is_strong = true;
      packet.is_shared_data = buffer->data_share;
    }
  }
  if (packet.operation != Operation::Write) return packet;
  for_lanes_of(packet, piece.space, access, [&](isa::Access& part, LaneMask lanes, u32 bytes, auto place) {
    isa::store_lanes(part, lanes, piece.row, bytes, place);
  });
  return packet;
}

void AccessUnit::expect_answer(const Packet& packet, u32, Warming stage) {
  const auto& work = *static_cast<const AtomicWork*>(packet.owner);
  if (stage == Warming::First) return __builtin_prefetch(&work);
  const u32 lane = std::countr_zero(packet.lanes);
  const isa::Access& part = *work.warps[lane / kWarpLanes];
  __builtin_prefetch(&part);
  __builtin_prefetch(&part.address[lane % kWarpLanes]);
  __builtin_prefetch(&part.data[packet.row][lane % kWarpLanes]);
}

void AccessUnit::complete(Packet& answer, Island&, Cycle at) {
  auto& packet = static_cast<LanePacket&>(answer);
  auto& access = static_cast<WaveAccess&>(*static_cast<AtomicWork*>(packet.owner));
  if (packet.operation == Operation::Read && access.in->kind != Kind::Prefetch) {
    for_lanes_of(packet, packet.space, access, [&](isa::Access& part, LaneMask lanes, u32 bytes, auto place) {
      isa::load_lanes(part, lanes, packet.row, bytes, place);
    });
    if (packet.client == Client::Global) counters()[Counter::GlobalLoadSectorHits] += count_sectors(packet.hits);
    if (packet.client == Client::Texture)
      counters()[Counter::TexelMisses] += count_sectors(packet.fetched) * kSectorBytes / any_warp(access).bytes;
    if (audience().present() && packet.space == Space::Global) {
      audience().tell(&Observer::read, ReadEvent{audience().in_launch(at), audience().in_launch(access.issued), packet,
                                                 packet.bytes, packet.data.data(), packet.answered_by});
    }
  }
  access.ready = std::max(access.ready, at);
  packets_.give_back(packet);
  if (std::exchange(is_full_, false)) wake_at(now() + 1);
  if (--access.unanswered == 0) owner_.answered(access);
}

}  // namespace warpline::arch
