// %tid, %clock and the like.
#include <fmt/format.h>

#include <algorithm>

#include "isa/ops/lanewise.h"
#include "isa/ops/statement.h"

namespace warpline::isa {
namespace {

using SpecialValue = u64 (*)(const Warp&, u32 lane);

template <SpecialValue kValue>
void read_lanes(const Instruction& in, Warp& warp, LaneMask lanes) {
  Row words;
  for (size_t word = 0; word < in.dst.size(); ++word) {
    for (u32 lane = 0; lane < kWarpLanes; ++lane) words[lane] = kValue(warp, lane) >> 32 * word;
    merge(warp.row(in.dst[word]), words, lanes);
  }
}

template <u32 kAxis>
void read_thread_id(const Instruction& in, Warp& warp, LaneMask lanes) {
  merge(warp.row(in.dst[0]), warp.launch->thread_ids[warp.index][kAxis], lanes);
  if (in.dst.size() > 1) merge(warp.row(in.dst[1]), Row{}, lanes);
}

template <u32 kAxis>
u64 block_id(const Warp& warp, u32) {
  return warp.block->id[kAxis];
}

u64 lane_id(const Warp&, u32 lane) { return lane; }
u64 lane_equal(const Warp&, u32 lane) { return kLaneBit[lane]; }
u64 lanes_below(const Warp&, u32 lane) { return kLaneBit[lane] - 1; }
u64 lanes_up_to(const Warp&, u32 lane) { return 2 * kLaneBit[lane] - 1; }
u64 lanes_from(const Warp&, u32 lane) { return -kLaneBit[lane]; }
u64 lanes_above(const Warp&, u32 lane) { return -(2 * kLaneBit[lane]); }
u64 warp_slot(const Warp& warp, u32) { return warp.slot; }
u64 warp_slots(const Warp& warp, u32) { return warp.launch->warps_per_core; }
u64 core_id(const Warp& warp, u32) { return warp.core; }
u64 core_count(const Warp& warp, u32) { return warp.launch->core_count; }
u64 cycle(const Warp& warp, u32) { return *warp.clock; }
u64 cycle_high(const Warp& warp, u32) { return *warp.clock >> 32; }
u64 nanoseconds(const Warp& warp, u32) { return *warp.clock * 1000 / warp.launch->clock_mhz; }
u64 nanoseconds_high(const Warp& warp, u32 lane) { return nanoseconds(warp, lane) >> 32; }

struct SpecialRegister {
  std::string_view name;
  Semantics read = nullptr;
  bool changes = false;
  Constant constant{};  // if there is nothing to read
};

constexpr auto kSpecialRegisters = std::to_array<SpecialRegister>({
    {"%tid.x", read_thread_id<0>},
    {"%tid.y", read_thread_id<1>},
    {"%tid.z", read_thread_id<2>},
    {"%ctaid.x", read_lanes<block_id<0>>},
    {"%ctaid.y", read_lanes<block_id<1>>},
    {"%ctaid.z", read_lanes<block_id<2>>},
    {"%laneid", read_lanes<lane_id>},
    {"%lanemask_eq", read_lanes<lane_equal>},
    {"%lanemask_lt", read_lanes<lanes_below>},
    {"%lanemask_le", read_lanes<lanes_up_to>},
    {"%lanemask_ge", read_lanes<lanes_from>},
    {"%lanemask_gt", read_lanes<lanes_above>},
    {"%warpid", read_lanes<warp_slot>},
    {"%nwarpid", read_lanes<warp_slots>},
    {"%smid", read_lanes<core_id>},
    {"%nsmid", read_lanes<core_count>},
    {"%clock", read_lanes<cycle>, true},
    {"%clock_hi", read_lanes<cycle_high>, true},
    {"%clock64", read_lanes<cycle>, true},
    {"%globaltimer", read_lanes<nanoseconds>, true},
    {"%globaltimer_lo", read_lanes<nanoseconds>, true},
    {"%globaltimer_hi", read_lanes<nanoseconds_high>, true},
    {.name = "%ntid.x", .constant = {Constant::Source::BlockSize, 0}},
    {.name = "%ntid.y", .constant = {Constant::Source::BlockSize, 1}},
    {.name = "%ntid.z", .constant = {Constant::Source::BlockSize, 2}},
    {.name = "%nctaid.x", .constant = {Constant::Source::GridSize, 0}},
    {.name = "%nctaid.y", .constant = {Constant::Source::GridSize, 1}},
    {.name = "%nctaid.z", .constant = {Constant::Source::GridSize, 2}},
    {.name = "%dynamic_smem_size", .constant = {Constant::Source::DynamicSharedBytes}},
    {.name = "%total_smem_size", .constant = {Constant::Source::TotalSharedBytes}},
    // Cooperative groups look here for a grid-wide barrier, which no launch has.
    {"%envreg1"},
    {"%envreg2"},
});

// The shared memory that the driver sets aside for cooperative groups. Only kernels that ask for it get it.
u32 place_group_scratch(Body& body) {
  static const Variable scratch{.storage = Variable::Storage::Shared, .alignment = 16, .bytes = 512};
  return body.place_shared_once(scratch);
}

}  // namespace

bool read_special_register(Statement& statement, const Argument& name, const Operands& words) {
  if (name.token.text == "%reserved_smem_offset_1") {
    statement.move(words, {statement.literal(place_group_scratch(statement.body)), statement.literal(0)});
    return true;
  }
  const auto special = std::ranges::find(kSpecialRegisters, name.token.text, &SpecialRegister::name);
  if (special == kSpecialRegisters.end()) return false;
  if (special->read) {
    statement.emit({.execute = special->read,
                    .dst = words,
                    .unit = Unit::SpecialRegister,
                    .name = special->name,
                    .is_ordered = special->changes});
  } else {
    statement.move(words, {statement.body.kernel.constants.add(special->constant), statement.literal(0)});
  }
  return true;
}

std::vector<std::string> special_register_names() {
  std::vector<std::string> names;
  names.reserve(kSpecialRegisters.size());
  for (const SpecialRegister& special : kSpecialRegisters) names.emplace_back(special.name);
  return names;
}

Operand read_frame_address(Statement& statement, u32 offset) {
  const Operand address = statement.temporary();
  const Semantics add_frame = [](const Instruction& in, Warp& warp, LaneMask lanes) {
    for (const u32 lane : Bits(lanes)) warp.row(in.dst[0])[lane] = warp.flow.path().frame + warp.row(in.src[0])[lane];
  };
  statement.emit({.execute = add_frame, .dst = {address}, .src = {statement.literal(offset)}, .name = "frame"});
  return address;
}

}  // namespace warpline::isa
