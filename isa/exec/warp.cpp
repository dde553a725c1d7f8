#include "isa/exec/warp.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "isa/base/errors.h"

namespace warpline::isa {

void Warp::start(Block& in_block, u32 warp_index, Row* registers, LaneMask* predicate_masks) {
  block = &in_block;
  launch = block->launch;
  index = warp_index;
  spins = 0;
  register_count = launch->program->registers_per_thread;
  at_cluster_barrier = 0;
  watch = nullptr;
  banks = {registers, const_cast<Row*>(launch->constants.data())};  // no instruction writes a constant
  predicates = predicate_masks;
  predicates[0] = kAllLanes;
  block->warps[index] = this;
  flow.start(low_bits(launch->block.volume() - u64{index} * kWarpLanes));
}

std::string Warp::describe(const Instruction& in, u32 lane) const {
  return launch->describe(in, block->id, index * kWarpLanes + lane);
}

void Warp::fault(const Instruction& in, u32 lane, std::string_view cause) const {
  throw Fault(fmt::format("{}: {}", describe(in, lane), cause));
}

void Block::start(const Launch& of_launch, u64 block_number) {
  launch = &of_launch;
  number = block_number;
  id = launch->cluster_grid().at(number / launch->blocks_per_cluster());
  rank = number % launch->blocks_per_cluster();
  const Dim3 shape = launch->cluster_shape(), within = shape.at(rank);
  id = {id.x * shape.x + within.x, id.y * shape.y + within.y, id.z * shape.z + within.z};
  cluster_phase = announced = spare_registers = 0;
  cluster_arrivals = {};
  shared.assign(launch->shared_bytes, 0);
  live_warps = launch->warps_per_block();
  warps.resize(live_warps);
  released = 0;
  if (std::exchange(has_waited, false)) barriers = {};
}

bool Block::is_deadlocked() const {
  return has_waited && !done() && announced == cluster_phase &&
         std::ranges::none_of(warps.rbegin(), warps.rend(), [](const Warp* warp) { return warp->flow.can_run(); });
}

void Block::wake(Path::Wait reason) {
  for (Warp* warp : warps) {
    if (warp->flow.wake(reason)) released |= 1U << warp->index;
  }
}

std::vector<Warp*> live_warps(std::span<Block* const> blocks) {
  std::vector<Warp*> warps;
  for (const Block* block : blocks) {
    if (block->done()) continue;
    std::ranges::copy_if(block->warps, std::back_inserter(warps), [](const Warp* warp) { return !warp->flow.done(); });
  }
  return warps;
}

}  // namespace warpline::isa
