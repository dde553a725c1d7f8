#include "isa/exec/hang_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "isa/base/errors.h"
#include "isa/exec/watch.h"

namespace warpline::isa {
namespace {

std::string describe_wait(const Warp& warp, const Path& path) {
  const Block& block = *warp.block;
  const LaneMask others = warp.flow.alive() & ~path.lanes;
  const Program& program = *warp.launch->program;
  const std::string place = fmt::format("{}at {}", others ? fmt::format("(lanes {:#010x}) ", path.lanes) : "",
                                        program.describe_origin(program.code[path.pc].origin));
  switch (path.wait) {
    case Path::Wait::Barrier: {
      const Block::Barrier& barrier = block.barriers[path.awaited];
      return fmt::format("{} for barrier {}, which {} of {} threads have reached", place, path.awaited,
                         barrier.arrived * kWarpLanes,
                         (barrier.expected ? barrier.expected : block.live_warps) * kWarpLanes);
    }
    case Path::Wait::Lanes: return fmt::format("{} for lanes {:#010x} of the same warp", place, path.awaited & others);
    case Path::Wait::Cluster: return place + " for the cluster's barrier";
    case Path::Wait::Registers: return place + " for registers that no other warp gives up";
    default: return place + " for the rest of the warp";
  }
}

bool spins(const Warp& warp) { return warp.watch && warp.watch->loop; }

const Instruction& loop_of(const Warp& warp) {
  return warp.watch->poll ? *warp.watch->poll : warp.launch->program->code[warp.watch->loop.value().flow.pc()];
}

std::string describe_spin(const Warp& warp) {
  const std::string place = warp.launch->program->describe_origin(loop_of(warp).origin);
  if (!warp.watch->poll) return fmt::format("at {} in a loop that reads no memory", place);
  return fmt::format("at {} for a change in {}", place, warp.watch->polled);
}

// The warps of the blocks, those that spin first.
std::vector<Warp*> unfinished_warps(std::span<Block* const> blocks) {
  std::vector<Warp*> warps = live_warps(blocks);
  std::ranges::stable_sort(warps, {}, [](const Warp* warp) {
    return std::tuple(!spins(*warp), !warp->flow.can_run(), warp->block->number);
  });
  return warps;
}

std::string describe_place(const Warp& warp) {
  const Path path = warp.flow.can_run() ? warp.flow.path() : warp.flow.parked().front();
  return warp.describe(spins(warp) ? loop_of(warp) : warp.launch->program->code[path.pc], std::countr_zero(path.lanes));
}

std::string likely_cause(const Launch& launch, std::span<Warp* const> warps, u64 resident, u64 finished) {
  const auto any_spinner = [&](auto test) {
    return std::ranges::any_of(warps, [&](const Warp* warp) { return spins(*warp) && test(*warp); });
  };
  std::string cause;
  if (const u64 left = launch.blocks().size() - finished; resident < left) {
    cause =
        fmt::format(". Only {} of the {} unfinished blocks fit on the GPU at once, and no other starts until one ends",
                    resident, left);
  } else if (!launch.independent_threads &&
             any_spinner([](const Warp& warp) { return warp.flow.active() != warp.flow.alive(); })) {
    cause = ". This GPU has no independent thread scheduling: while lanes spin, the others of their warp cannot run";
  }
  if (any_spinner([](const Warp& warp) { return !warp.watch->poll || !warp.watch->poll->polls(); })) {
    cause +=
        ". A plain load may be made only once, or hit a stale line for ever: wait with a volatile load or an atomic";
  }
  return cause;
}

}  // namespace

void report_deadlock(const Block& block) {
  std::map<std::string, std::vector<u32>> waiters;
  for (const Warp* warp : block.warps) {
    for (const Path& path : warp->flow.parked()) waiters[describe_wait(*warp, path)].push_back(warp->index);
  }
  std::string cause = "deadlock, a barrier can never complete";
  for (const auto& [what, indices] : waiters) {
    const bool one = indices.size() == 1;
    cause += fmt::format("; warp{} {} wait{} {}", one ? "" : "s", fmt::join(indices, ","), one ? "s" : "", what);
  }
  const Warp& first = **std::ranges::find_if(block.warps, [](const Warp* warp) { return !warp->flow.done(); });
  throw Fault(fmt::format("{}: {}", describe_place(first), cause));
}

void report_hang(const Launch& launch, std::span<Block* const> resident, u64 blocks_finished) {
  const std::vector<Warp*> warps = unfinished_warps(resident);
  std::vector<std::pair<std::string, u32>> waiters;
  const auto count = [&](const std::string& what) {
    const auto entry = std::ranges::find(waiters, what, &std::pair<std::string, u32>::first);
    ++(entry == waiters.end() ? waiters.emplace_back(what, 0) : *entry).second;
  };
  for (const Warp* warp : warps) {
    if (spins(*warp)) count(describe_spin(*warp));
    for (const Path& path : warp->flow.inactive()) {
      if (path.wait != Path::Wait::None) count(describe_wait(*warp, path));
    }
  }
  constexpr size_t kMostListed = 8;
  std::string text = describe_position(launch, resident) + ": deadlock, no warp can make progress";
  for (const auto& [what, number] : std::span(waiters).first(std::min(waiters.size(), kMostListed))) {
    text += fmt::format("; {} {} {}", number, number == 1 ? "warp waits" : "warps wait", what);
  }
  throw Fault(text + likely_cause(launch, warps, resident.size(), blocks_finished));
}

std::string describe_position(const Launch& launch, std::span<Block* const> resident) {
  const std::vector<Warp*> warps = unfinished_warps(resident);
  return warps.empty() ? "kernel " + demangle(launch.program->name()) : describe_place(*warps[0]);
}

}  // namespace warpline::isa
