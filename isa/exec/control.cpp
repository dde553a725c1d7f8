#include "isa/exec/control.h"

#include <fmt/format.h>

#include "isa/exec/cluster.h"
#include "isa/exec/hang_report.h"
#include "isa/exec/watch.h"

namespace warpline::isa {
namespace {

// Long enough that a short retry loop reconverges, short enough that a lock changes hands quickly.
constexpr u32 kSpinsBeforeYield = 4;

Step give_way(Warp& warp) {
  if (warp.launch->independent_threads) warp.flow.yield();
  return Step::Yielded;
}

Step spin(Warp& warp) {
  warp.spins = (warp.spins + 1) % kSpinsBeforeYield;
  return warp.spins ? Step::Done : give_way(warp);
}

// Leaves only `lanes` active at this instruction; the rest go on to the next.
void keep_only(Warp& warp, LaneMask lanes) {
  if (lanes == warp.flow.active()) return;
  warp.flow.expect_meeting(warp.flow.pc() + 1);
  warp.flow.split_off(warp.flow.active() & ~lanes, warp.flow.pc() + 1);
}

void wait(Warp& warp, Path::Wait reason, u32 awaited) {
  warp.block->has_waited = true;
  warp.flow.wait(reason, awaited);
}

// Sends each group of active lanes to its own target.
template <class TargetOf>
void scatter(Flow& flow, TargetOf target_of) {
  std::array<u32, kWarpLanes> targets{};
  for (const u32 lane : Bits(flow.active())) targets[lane] = target_of(lane);
  while (true) {
    const u32 target = targets[std::bit_width(flow.active()) - 1];
    LaneMask group = 0;
    for (const u32 lane : Bits(flow.active())) group |= targets[lane] == target ? kLaneBit[lane] : 0;
    if (group == flow.active()) return flow.jump(target);
    flow.split_off(group, target);
  }
}

Step branch(const Instruction& in, Warp& warp, LaneMask lanes) {
  Flow& flow = warp.flow;
  if (!in.src.empty()) {
    flow.expect_meeting(in.reconverge);
    scatter(flow, [&](u32 lane) {
      if (!(lanes & kLaneBit[lane])) return flow.pc() + 1;
      const u32 choice = warp.row(in.src[0])[lane];
      if (choice >= in.targets.size()) warp.fault(in, lane, fmt::format("brx.idx has no target number {}", choice));
      return in.targets[choice];
    });
  } else if (lanes == flow.active()) {
    flow.jump(in.targets[0]);
  } else {
    flow.expect_meeting(in.reconverge);
    flow.split_off(lanes, in.targets[0]);
    flow.next();
  }
  return in.may_spin ? spin(warp) : Step::Done;
}

void call(const Instruction& in, Warp& warp, LaneMask lanes) {
  const Program& program = *warp.launch->program;
  keep_only(warp, lanes);
  const auto frame = static_cast<u32>(warp.flow.path().frame + in.immediate);
  warp.flow.enter_function(warp.flow.pc() + 1, frame);
  scatter(warp.flow, [&](u32 lane) {
    const u64 address = warp.wide(in.src.data(), lane);
    const auto callee = program.callees.find(address);
    if (callee == program.callees.end()) {
      warp.fault(in, lane, fmt::format("call through {:#x}, which is no function with these parameters", address));
    }
    if (frame + callee->second.frame_bytes > program.local_bytes) {
      warp.fault(in, lane, fmt::format("stack overflow: calls need more than {} bytes", program.local_bytes));
    }
    return callee->second.entry;
  });
}

void release_if_complete(Block& block, Block::Barrier& barrier) {
  if (barrier.arrived == 0 || barrier.arrived < (barrier.expected ? barrier.expected : block.live_warps)) return;
  for (const u32 index : Bits(barrier.waiting)) {
    Warp& warp = *block.warps[index];
    for (const Path& path : warp.flow.parked()) {
      const Instruction& in = warp.launch->program->code[path.pc];
      if (in.dst.empty()) continue;
      if (in.has("popc")) {
        for (const u32 lane : Bits(path.lanes)) warp.row(in.dst[0])[lane] = barrier.votes;
      } else {
        warp.set_predicate(in.dst[0], all_if(in.has("and") ? barrier.votes == barrier.voters : barrier.votes > 0),
                           path.lanes);
      }
    }
    warp.flow.pass_barrier();
  }
  block.released |= barrier.waiting;
  barrier = {};
}

// A warp arrives when all of its lanes that are left wait at the same barrier.
void arrive_if_whole(Warp& warp) {
  if (warp.flow.can_run() || warp.flow.done()) return;
  const Path first = warp.flow.parked().front();
  for (const Path& path : warp.flow.parked()) {
    if (path.wait != Path::Wait::Barrier || path.awaited != first.awaited) return;
  }
  const Instruction& in = warp.launch->program->code[first.pc];
  const u32 lane = std::countr_zero(first.lanes), threads = warp.row(in.src[1])[lane];
  if (threads % kWarpLanes) warp.fault(in, lane, fmt::format("a barrier counts whole warps, not {} threads", threads));
  Block::Barrier& barrier = warp.block->barriers[first.awaited];
  barrier.expected = threads / kWarpLanes;
  ++barrier.arrived;
  if (in.has("arrive")) {
    warp.flow.pass_barrier();
  } else {
    barrier.waiting |= 1U << warp.index;
  }
  release_if_complete(*warp.block, barrier);
}

void check_progress(Warp& warp) {
  if (warp.flow.can_run()) return;
  arrive_if_whole(warp);
  if (warp.block->is_deadlocked()) report_deadlock(*warp.block);
}

void barrier(const Instruction& in, Warp& warp, LaneMask lanes) {
  const u32 lane = std::countr_zero(lanes), number = warp.row(in.src[0])[lane];
  if (number >= Block::kBarriers) warp.fault(in, lane, fmt::format("there is no barrier {}; the last is 15", number));
  keep_only(warp, lanes);
  if (in.has("red")) {
    warp.block->barriers[number].votes += std::popcount(warp.predicate(in.src[2]) & lanes);
    warp.block->barriers[number].voters += std::popcount(lanes);
  }
  wait(warp, Path::Wait::Barrier, number);
}

void leave_kernel(Warp& warp, LaneMask lanes) {
  warp.flow.exit(lanes);
  Block& block = *warp.block;
  block.live_warps -= warp.flow.done();
  if (block.has_waited || block.launch->cluster) announce_if_arrived(block);
  if (!warp.flow.done() || block.done()) return;
  block.spare_registers += warp.register_count;
  if (!block.has_waited) return;
  for (Block::Barrier& each : block.barriers) release_if_complete(block, each);
  block.wake(Path::Wait::Registers);
}

Step cluster_barrier(const Instruction& in, Warp& warp, LaneMask lanes) {
  if (in.has("arrive")) {
    warp.block->has_waited = true;
    warp.at_cluster_barrier |= lanes;
    warp.flow.next();
    announce_if_arrived(*warp.block);
    return Step::Done;
  }
  if (!(lanes & warp.at_cluster_barrier)) {
    warp.flow.next();
    return Step::Done;
  }
  keep_only(warp, lanes);
  wait(warp, Path::Wait::Cluster, 0);
  return Step::Waiting;
}

// A warp that asks for more registers waits until others of its block have given up as many.
Step move_registers(const Instruction& in, Warp& warp) {
  Block& block = *warp.block;
  if (const auto wanted = static_cast<u32>(in.immediate); warp.register_count) {
    if (wanted > warp.register_count + block.spare_registers) {
      wait(warp, Path::Wait::Registers, 0);
      return Step::Waiting;
    }
    block.spare_registers += warp.register_count - wanted;
    warp.register_count = wanted;
  }
  warp.flow.next();
  if (in.has("dec")) block.wake(Path::Wait::Registers);
  return Step::Done;
}

// Lanes that name different masks take part in different collectives, so each group waits by itself.
void wait_for_members(Warp& warp, LaneMask lanes, const Row& masks) {
  keep_only(warp, lanes);
  const LaneMask members = masks[std::countr_zero(lanes)];
  LaneMask others = 0;
  for (const u32 lane : Bits(lanes)) others |= masks[lane] != members ? kLaneBit[lane] : 0;
  if (others) {
    warp.flow.expect_meeting(warp.flow.pc() + 1);
    warp.flow.split_off(others, warp.flow.pc());
  }
  wait(warp, Path::Wait::Lanes, members);
}

Step collective(const Instruction& in, Warp& warp, LaneMask lanes) {
  if (!warp.flow.path().gathered) {
    if (!warp.exchange) warp.exchange = std::make_unique<std::array<Row, 2>>();
    in.inner(in, warp, lanes);
    LaneMask members = 0;
    const Row& masks = warp.row(in.src.back());
    for (u32 lane = 0; lane < kWarpLanes; ++lane) members |= masks[lane] & all_if((lanes & kLaneBit[lane]) != 0);
    if (members & warp.flow.alive() & ~warp.flow.active()) {
      wait_for_members(warp, lanes, masks);
      return Step::Waiting;
    }
  }
  in.execute(in, warp, lanes);
  warp.flow.leave_collective();
  return Step::Done;
}

}  // namespace

void wait_for_warp(Warp& warp) {
  wait(warp, Path::Wait::WholeWarp, 0);
  check_progress(warp);
}

Step step_control(const Instruction& in, Warp& warp, LaneMask lanes) {
  if (warp.watch) [[unlikely]] {
    warp.watch->note_control(in, warp, lanes);
  }
  if (!lanes) {
    warp.flow.next();
    check_progress(warp);
    return Step::Done;
  }
  Step step = Step::Done;
  switch (in.kind) {
    case Kind::Branch: step = branch(in, warp, lanes); break;
    case Kind::Collective: step = collective(in, warp, lanes); break;
    case Kind::Call: call(in, warp, lanes); break;
    case Kind::Return: warp.flow.leave_function(lanes); break;
    case Kind::Exit: leave_kernel(warp, lanes); break;
    case Kind::Barrier: barrier(in, warp, lanes); break;
    case Kind::ClusterBarrier: step = cluster_barrier(in, warp, lanes); break;
    case Kind::Registers: step = move_registers(in, warp); break;
    case Kind::Yield:
      warp.flow.next();
      step = give_way(warp);
      break;
    case Kind::Sleep: warp.flow.next(); break;
    default: warp.fault(in, std::countr_zero(lanes), fmt::format("executed {}", in.name));
  }
  check_progress(warp);
  return step;
}

}  // namespace warpline::isa
