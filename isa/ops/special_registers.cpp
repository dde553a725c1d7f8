// %tid, %clock and the like.
#include <fmt/format.h>

#include <algorithm>

#include "isa/base/errors.h"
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

template <u32 kAxis>
u64 cluster_id(const Warp& warp, u32) {
  return warp.block->id[kAxis] / warp.launch->cluster_shape()[kAxis];
}

template <u32 kAxis>
u64 cluster_count(const Warp& warp, u32) {
  return warp.launch->cluster_grid()[kAxis];
}

template <u32 kAxis>
u64 id_in_cluster(const Warp& warp, u32) {
  return warp.block->id[kAxis] % warp.launch->cluster_shape()[kAxis];
}

template <u32 kAxis>
u64 cluster_side(const Warp& warp, u32) {
  return warp.launch->cluster_shape()[kAxis];
}

u64 rank_in_cluster(const Warp& warp, u32) { return warp.block->rank; }
u64 cluster_size(const Warp& warp, u32) { return warp.launch->blocks_per_cluster(); }

void read_has_clusters(const Instruction& in, Warp& warp, LaneMask lanes) {
  warp.set_predicate(in.dst[0], all_if(warp.launch->cluster.has_value()), lanes);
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

u64 launch_number(const Warp& warp, u32) { return warp.launch->number; }

// Shared memory is given out in units, and the driver keeps some more of it for each block.
constexpr u32 kSharedUnitBytes = 128, kDriverSharedBytes = 1024;
u64 shared_size(const Warp& warp, u32) { return round_up(warp.launch->shared_bytes, kSharedUnitBytes); }
u64 shared_size_with_driver(const Warp& warp, u32 lane) { return shared_size(warp, lane) + kDriverSharedBytes; }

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
    {"%clusterid.x", read_lanes<cluster_id<0>>},
    {"%clusterid.y", read_lanes<cluster_id<1>>},
    {"%clusterid.z", read_lanes<cluster_id<2>>},
    {"%nclusterid.x", read_lanes<cluster_count<0>>},
    {"%nclusterid.y", read_lanes<cluster_count<1>>},
    {"%nclusterid.z", read_lanes<cluster_count<2>>},
    {"%cluster_ctaid.x", read_lanes<id_in_cluster<0>>},
    {"%cluster_ctaid.y", read_lanes<id_in_cluster<1>>},
    {"%cluster_ctaid.z", read_lanes<id_in_cluster<2>>},
    {"%cluster_nctaid.x", read_lanes<cluster_side<0>>},
    {"%cluster_nctaid.y", read_lanes<cluster_side<1>>},
    {"%cluster_nctaid.z", read_lanes<cluster_side<2>>},
    {"%cluster_ctarank", read_lanes<rank_in_cluster>},
    {"%cluster_nctarank", read_lanes<cluster_size>},
    {"%is_explicit_cluster", read_has_clusters},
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
    {"%total_smem_size", read_lanes<shared_size>},
    {"%aggr_smem_size", read_lanes<shared_size_with_driver>},
    {.name = "%reserved_smem_offset_cap", .constant = {Constant::Source::Literal, kDriverSharedBytes}},
    {"%gridid", read_lanes<launch_number>},
    {"%current_graph_exec"},
});

const SpecialRegister* find_special_register(std::string_view name) {
  const auto found = std::ranges::find(kSpecialRegisters, name, &SpecialRegister::name);
  return found == kSpecialRegisters.end() ? nullptr : &*found;
}

bool is_numbered(std::string_view name, std::string_view stem, u32 count, std::string_view ending = "") {
  for (u32 number = 0; number < count && name.starts_with(stem); ++number) {
    if (name == fmt::format("{}{}{}", stem, number, ending)) return true;
  }
  return false;
}

// The registers that come in families, and have the same value in every launch.
std::optional<u32> fixed_value_of(Body& body, std::string_view name) {
  // The shared memory that the driver sets aside for cooperative groups. Only kernels that ask for it get it.
  static const Variable scratch{.storage = Variable::Storage::Shared, .alignment = 16, .bytes = 512};
  if (name == "%reserved_smem_offset_end") return body.place_once(scratch) + scratch.bytes;
  if (name == "%reserved_smem_offset_begin" || is_numbered(name, "%reserved_smem_offset_", 2)) {
    return body.place_once(scratch);
  }
  if (is_numbered(name, "%pm", 8) || is_numbered(name, "%pm", 8, "_64")) {
    body.warn("the performance counters %pm0 to %pm7 are not modelled, and read as 0");
    return 0;
  }
  const bool is_padding =
      name.ends_with(".w") && find_special_register(fmt::format("{}x", name.substr(0, name.size() - 1)));
  return is_padding ? std::optional(0U) : std::nullopt;
}

}  // namespace

bool read_special_register(Statement& statement, const Argument& name, const Operands& words) {
  std::string spelling(name.name());
  if (!name.selector.empty()) {
    const std::optional<u32> component = component_named(name.selector);
    if (!component) return false;
    spelling += {'.', "xyzw"[*component]};
  }
  const auto fill_with = [&](Operand low) {
    Operands values(words.size(), statement.literal(0));
    values[0] = low;
    statement.move(words, values);
  };
  // OpenCL's global offset is here, and the barrier of a cooperative launch.
  if (constexpr std::string_view kName = "%envreg"; is_numbered(spelling, kName, 32) && !words[0].is_predicate()) {
    const auto number = static_cast<u32>(std::stoul(spelling.substr(kName.size())));
    fill_with(statement.body.kernel.constants.add({Constant::Source::Environment, number}));
    return true;
  }
  const SpecialRegister* special = find_special_register(spelling);
  if (!special) {
    const std::optional<u32> value = fixed_value_of(statement.body, spelling);
    if (value && words[0].is_predicate()) return false;
    if (value) fill_with(statement.literal(*value));
    return value.has_value();
  }
  const bool is_predicate = special->read == read_has_clusters;
  if (words.size() > 2 || words[0].is_predicate() != is_predicate)
    statement.fail(name, quote(spelling) + (is_predicate ? " is a predicate" : " is an integer of at most 64 bits"));
  if (special->read) {
    statement.emit({.execute = special->read,
                    .dst = words,
                    .unit = Unit::SpecialRegister,
                    .name = special->name,
                    .is_ordered = special->changes});
  } else {
    fill_with(statement.body.kernel.constants.add(special->constant));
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
