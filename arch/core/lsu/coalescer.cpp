#include "arch/core/lsu/coalescer.h"

#include "isa/base/vectorized.h"

namespace warpline::arch {
namespace {

using isa::Space;
using isa::Unit;

using Addresses = std::array<u64, kWarpLanes>;

void locate_constants(const isa::Launch& launch, const Addresses& from, Addresses& __restrict to) {
  const u64 of_parameters = launch.locate_constant(isa::kParameterBase) - isa::kParameterBase;
  const u64 of_constants = launch.locate_constant(0);
  for (u32 lane = 0; lane < kWarpLanes; ++lane) {
    const auto address = static_cast<u32>(from[lane]);
    to[lane] = address + (address >= isa::kParameterBase ? of_parameters : of_constants);
  }
}

void locate_locals(u64 base, u64 row, const Addresses& from, Addresses& __restrict to) {
  for (u32 lane = 0; lane < kWarpLanes; ++lane)
    to[lane] = base + KernelContext::local_offset(lane, from[lane] + 4 * row);
}

// That of the first cache on the unit's way.
u32 line_bytes_for(const GpuConfig& config, Unit unit) {
  const std::array way = unit == Unit::Constant  ? std::array{Level::Constant, Level::ClusterConstant, Level::Mid}
                         : unit == Unit::Texture ? std::array{Level::Texture, Level::L1, Level::Mid}
                                                 : std::array{Level::L1, Level::Mid, Level::L2};
  for (const Level level : way) {
    if (config.cache(level).size_kib) return config.cache(level).line_bytes;
  }
  return config.l2.line_bytes;
}

}  // namespace

Coalescer::Coalescer(const Environment& environment, Unit unit, std::pmr::memory_resource& memory)
    : requests_(&memory) {
  const u32 line_bytes = line_bytes_for(environment.gpu(), unit);
  const std::string name = unit == Unit::Memory ? environment.gpu().load_store.coalescing : "sector";
  policy_ = Registry<Coalescing>::make(name, {line_bytes}, environment);
  for (u32 sectors = 1; sectors < widened_.size(); ++sectors) {
    widened_[sectors] = policy_->widen(sectors);
    widens_ |= widened_[sectors] != sectors;
  }
  for (u32 size = 0; size < rules_.size(); ++size) {
    rules_[size].group_lanes = std::min(policy_->group_lanes(1 << size), 64U);
    rules_[size].span_shift = std::countr_zero(std::clamp(policy_->segment_bytes(1 << size), kSectorBytes, line_bytes));
  }
}

std::span<CoalescedRequest> Coalescer::split(const MemoryInstruction& instruction) {
  const isa::Access& access = instruction.any_warp();
  const Rule for_words = rules_[2];
  count_ = 0;
  if (access.texels) {
    for (u32 row = 0; row < access.texels; ++row) split_texels(instruction, row);
  } else if (!instruction.warps[1] && access.is_run && access.in(Space::Global) &&
             for_words.group_lanes >= kWarpLanes && 1 << for_words.span_shift == kSegmentBytes) {
    split_run(access.address[0], instruction.header.operation == Operation::Read);
  } else {
    const auto has = [&](Space space) {
      return access.in(space) || (instruction.warps[1] && instruction.warps[1]->in(space));
    };
    if (has(Space::Global)) split_space(instruction, Space::Global, 0);
    if (has(Space::Constant)) split_space(instruction, Space::Constant, 0);
    for (u32 row = 0; has(Space::Local) && row < access.words(); ++row) split_space(instruction, Space::Local, row);
  }
  return {requests_.data(), count_};
}

CoalescedRequest* Coalescer::make_room() {
  if (requests_.size() < count_ + 2 * kWarpLanes) requests_.resize(count_ + 2 * kWarpLanes);
  return &requests_[count_];
}

void Coalescer::split_run(u64 address, bool is_read) {
  CoalescedRequest* request = make_room();
  const auto add = [&](u64 segment, u64 lanes, WordMask words) {
    const SectorMask touched = sectors_of_words(words);
    request[count_++] = {lanes,
                         static_cast<u32>(segment),
                         words,
                         is_read ? widened_[touched] : touched,
                         0,
                         Space::Global,
                         static_cast<u8>(tag_bank_of(segment))};
  };
  const u32 skipped = address % kSegmentBytes / 4;
  add(address / kSegmentBytes, kAllLanes >> skipped, ~0U << skipped);
  if (skipped) add(address / kSegmentBytes + 1, ~(kAllLanes >> skipped), low_bits(skipped));
}

void Coalescer::split_space(const MemoryInstruction& instruction, Space space, u8 row) {
  std::array<Addresses, 2> located;
  const u32 bytes = instruction.any_warp().bytes;
  LaneAddresses addresses{.bytes = space == Space::Local ? std::min(bytes, 4U) : bytes, .space = space, .row = row};
  for (u32 warp = 0; warp < 2; ++warp) {
    const isa::Access* access = instruction.warps[warp];
    if (!access || !access->in(space)) continue;
    addresses.lanes |= u64{access->in(space)} << kWarpLanes * warp;
    addresses.of_warp[warp] = space == Space::Global ? access->address.data() : located[warp].data();
    if (space == Space::Constant)
      vectorized<locate_constants>(instruction.kernel->launch, access->address, located[warp]);
    if (space == Space::Local)
      vectorized<locate_locals>(instruction.local_address + warp * instruction.kernel->local_stride, row,
                                access->address, located[warp]);
  }
  coalesce(addresses, instruction.header.operation == Operation::Read);
}

void Coalescer::split_texels(const MemoryInstruction& instruction, u8 row) {
  std::array<Addresses, 2> located;
  LaneAddresses addresses{.bytes = instruction.any_warp().bytes, .row = row};
  for (u32 warp = 0; warp < 2; ++warp) {
    const isa::Access* access = instruction.warps[warp];
    if (!access) continue;
    addresses.lanes |= u64{access->texel_lanes()[row]} << kWarpLanes * warp;
    addresses.of_warp[warp] = located[warp].data();
    for (u32 lane = 0; lane < kWarpLanes; ++lane) located[warp][lane] = access->address[lane] + access->data[row][lane];
  }
  coalesce(addresses, true);
}

std::span<const CoalescedRequest> Coalescer::coalesce(const LaneAddresses& addresses, bool is_read) {
  const auto [group_lanes, shift] = rules_[std::countr_zero(addresses.bytes)];
  CoalescedRequest* fresh = make_room();
  const u32 count = sort_lanes(addresses, group_lanes, shift, fresh);
  const u32 to_segments = std::countr_zero(kSegmentBytes) - shift;
  if (to_segments || (is_read && widens_)) {
    for (CoalescedRequest& request : std::span(fresh, count)) {
      request.segment >>= to_segments;
      if (is_read) request.sectors = widened_[request.sectors];
    }
  }
  return {requests_.data(), count_ += count};
}

}  // namespace warpline::arch
