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
  banks = {registers, const_cast<Row*>(launch->constants.data())};  // no instruction writes a constant
  predicates = predicate_masks;
  predicates[0] = kAllLanes;
  block->warps[index] = this;
  flow.start(low_bits(launch->block.volume() - u64{index} * kWarpLanes));
}

std::string Warp::describe(const Instruction& in, u32 lane) const {
  const Dim3 thread = launch->block.at(u64{index} * kWarpLanes + lane);
  return fmt::format("kernel {}, block ({},{},{}), thread ({},{},{}), {}", demangle(launch->program->name()),
                     block->id.x, block->id.y, block->id.z, thread.x, thread.y, thread.z,
                     launch->program->describe_origin(in.origin));
}

void Warp::fault(const Instruction& in, u32 lane, std::string_view cause) const {
  throw Fault(fmt::format("{}: {}", describe(in, lane), cause));
}

void Block::start(const Launch& of_launch, u64 block_number) {
  launch = &of_launch;
  number = block_number;
  id = launch->grid.at(number);
  shared.assign(launch->shared_bytes, 0);
  live_warps = launch->warps_per_block();
  warps.resize(live_warps);
  released = 0;
  if (std::exchange(has_waited, false)) barriers = {};
}

bool Block::is_deadlocked() const {
  return has_waited && !done() &&
         std::ranges::none_of(warps.rbegin(), warps.rend(), [](const Warp* warp) { return warp->flow.can_run(); });
}

void Block::report_deadlock() const {
  const std::vector<Instruction>& code = launch->program->code;
  std::map<std::string, std::vector<u32>> waiters;
  for (const Warp* warp : warps) {
    for (const Path& path : warp->flow.parked()) {
      std::string what = path.lanes == warp->flow.alive() ? "" : fmt::format("(lanes {:#010x}) ", path.lanes);
      what += "at " + launch->program->describe_origin(code[path.pc].origin);
      if (path.wait == Path::Wait::Barrier) {
        const Barrier& barrier = barriers[path.awaited];
        what +=
            fmt::format(" for barrier {}, which {} of {} threads have reached", path.awaited,
                        barrier.arrived * kWarpLanes, (barrier.expected ? barrier.expected : live_warps) * kWarpLanes);
      } else {
        what += fmt::format(" for lanes {:#010x} of the same warp", path.awaited & warp->flow.alive() & ~path.lanes);
      }
      waiters[what].push_back(warp->index);
    }
  }
  std::string cause = "deadlock, a barrier can never complete";
  for (const auto& [what, indices] : waiters) {
    const bool one = indices.size() == 1;
    cause += fmt::format("; warp{} {} wait{} {}", one ? "" : "s", fmt::join(indices, ","), one ? "s" : "", what);
  }
  const Warp& first = **std::ranges::find_if(warps, [](const Warp* warp) { return !warp->flow.done(); });
  const Path& path = first.flow.parked().front();
  first.fault(code[path.pc], std::countr_zero(path.lanes), cause);
}

}  // namespace warpline::isa
