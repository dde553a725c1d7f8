#include "sim/explain/check/thread_order.h"

#include <algorithm>
#include <utility>

#include "isa/exec/global_memory.h"

namespace warpline::explain {
namespace {

void join_clocks(std::vector<u32>& to, const std::vector<u32>& from) {
  if (to.size() < from.size()) to.resize(from.size());
  for (size_t i = 0; i < from.size(); ++i) to[i] = std::max(to[i], from[i]);
}

}  // namespace

ThreadOrder::ThreadOrder(const isa::Block& block, u32 wave_lanes)
    : block_(block), wave_lanes_(wave_lanes), warps_(block.launch->warps_per_block()) {
  for (WarpState& state : warps_) state.known.resize(warps_.size() + 1);
}

bool ThreadOrder::is_before(u32 earlier, u32 time, u32 thread) const {
  const WarpState& state = warps_[thread / kWarpLanes];
  if (earlier == thread || time <= state.known[earlier / kWarpLanes]) return true;
  // Without independent threads, a wave's lanes may rely on running in step.
  if (!block_.launch->independent_threads) return earlier / wave_lanes_ == thread / wave_lanes_;
  if (earlier / kWarpLanes != thread / kWarpLanes) return false;
  return state.lane && time <= (*state.lane)[thread % kWarpLanes][earlier % kWarpLanes];
}

void ThreadOrder::step(const isa::Warp& warp, const isa::Instruction& in, LaneMask lanes) {
  WarpState& state = warps_[warp.index];
  leave_barrier_if_released(warp.index);
  if (std::exchange(state.awaits_cluster, false)) {
    learn(warp.index, at_cluster_barrier_);
    learn(warp.index, exited_);
    state.known.back() = 1;
  }
  if (!lanes) return;
  if (state.polled && (in.is_access() || in.kind == isa::Kind::Barrier)) learn_from(warp.index, *state.polled);
  switch (in.kind) {
    case isa::Kind::Barrier: return arrive(warp, in, lanes);
    case isa::Kind::ClusterBarrier:
      state.awaits_cluster = !in.has("arrive");
      return publish(warp.index, at_cluster_barrier_);
    case isa::Kind::Collective: return collect(warp, in, lanes);
    case isa::Kind::Fence: return publish(warp.index, state.fenced);
    case isa::Kind::Exit:
      // A barrier of the whole block counts a warp that has gone as having arrived, unless it has opened already.
      leave_released_barriers();
      return publish(warp.index, exited_);
    default:
      // The matrix instructions are for the whole warp at once.
      if (in.has("sync")) converge(warp, lanes, warp.flow.alive());
  }
}

void ThreadOrder::signal(u32 warp, const isa::Instruction& in, u64 address) {
  WarpState& state = warps_[warp];
  if (in.kind != isa::Kind::Store) {
    learn_from(warp, address);
    if (address >= isa::GlobalMemory::kFirstAddress && !in.dst.empty()) {
      state.polled = address;
      state.known.back() = 1;
    }
  }
  if (in.kind == isa::Kind::Load) return;
  // An exchange is how locks are built; a counter orders nothing unless a fence came before it.
  if (in.has("release") || in.has("acq_rel") || in.has("exch") || in.has("cas")) {
    publish(warp, flags_[address]);
  } else if (!state.fenced.empty()) {
    join_clocks(flags_[address], state.fenced);
  }
}

void ThreadOrder::publish(u32 warp, Clock& to) {
  WarpState& state = warps_[warp];
  join_clocks(to, state.known);
  to[warp] = state.time++;
}

void ThreadOrder::learn(u32 warp, const Clock& from) { join_clocks(warps_[warp].known, from); }

void ThreadOrder::learn_from(u32 warp, u64 address) {
  if (const auto found = flags_.find(address); found != flags_.end()) learn(warp, found->second);
}

void ThreadOrder::leave_barrier_if_released(u32 warp) {
  std::optional<u32>& barrier = warps_[warp].barrier;
  if (!barrier) return;
  // Both warps of a wide wave are reported before either executes, so this one may have yet to stop.
  const isa::Warp& waiting = *block_.warps[warp];
  if (waiting.flow.can_run() && &waiting.next_instruction() == warps_[warp].barrier_instruction) return;
  const auto is_held = [](const isa::Path& path) { return path.wait == isa::Path::Wait::Barrier; };
  if (std::ranges::any_of(waiting.flow.parked(), is_held)) return;
  learn(warp, barriers_[*barrier]);
  if (warps_[warp].awaits_whole_block) learn(warp, exited_);
  barrier.reset();
}

void ThreadOrder::leave_released_barriers() {
  for (u32 warp = 0; warp < warps_.size(); ++warp) leave_barrier_if_released(warp);
}

void ThreadOrder::arrive(const isa::Warp& warp, const isa::Instruction& in, LaneMask lanes) {
  const u32 number = warp.row(in.src[0])[std::countr_zero(lanes)];
  if (number >= barriers_.size()) return;  // it is about to fault
  // Warps that the barrier has let go, but that have not moved yet, must not learn of its next round.
  if (block_.barriers[number].arrived == 0) leave_released_barriers();
  publish(warp.index, barriers_[number]);
  if (in.has("arrive")) return;
  warps_[warp.index].barrier = number;
  warps_[warp.index].barrier_instruction = &in;
  warps_[warp.index].awaits_whole_block = warp.row(in.src[1])[std::countr_zero(lanes)] == 0;
}

void ThreadOrder::collect(const isa::Warp& warp, const isa::Instruction& in, LaneMask lanes) {
  const Row& masks = warp.row(in.src.back());
  for (LaneMask left = lanes; left;) {
    const LaneMask members = masks[std::countr_zero(left)];
    LaneMask group = 0;
    for (const u32 lane : Bits(left)) group |= masks[lane] == members ? kLaneBit[lane] : 0;
    left &= ~group;
    // Lanes that have to wait for the others will issue the instruction again.
    if (warp.flow.path().gathered || !(members & warp.flow.alive() & ~warp.flow.active()))
      converge(warp, group, members);
  }
}

void ThreadOrder::converge(const isa::Warp& warp, LaneMask lanes, LaneMask members) {
  WarpState& state = warps_[warp.index];
  if (!(warp.flow.alive() & ~(lanes & members))) {
    state.known[warp.index] = state.time++;
    return;
  }
  if (!state.lane) state.lane = std::make_unique<std::array<Row, kWarpLanes>>();
  Row together{};
  for (const u32 member : Bits(members)) {
    for (u32 lane = 0; lane < kWarpLanes; ++lane)
      together[lane] = std::max(together[lane], (*state.lane)[member][lane]);
    together[member] = state.time;
  }
  for (const u32 lane : Bits(lanes)) (*state.lane)[lane] = together;
  ++state.time;
}

}  // namespace warpline::explain
