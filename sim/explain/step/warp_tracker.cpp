#include "sim/explain/step/warp_tracker.h"

#include <fmt/format.h>

namespace warpline::explain {
namespace {

using arch::Stall;

void append_delay(std::vector<Delay>& delays, Delay delay) {
  if (!delays.empty()) delay.first = std::max(delay.first, delays.back().end);
  if (delay.first >= delay.end) return;
  if (!delays.empty() && delays.back().end == delay.first && delays.back().reason == delay.reason) {
    delays.back().end = delay.end;
  } else {
    delays.push_back(delay);
  }
}

std::vector<OtherPath> other_paths(const isa::Flow& flow) {
  using Kind = OtherPath::Kind;
  std::vector<OtherPath> paths;
  for (const isa::Path& path : flow.parked() | std::views::reverse) {
    const Kind kind = path.wait == isa::Path::Wait::None      ? Kind::Runnable
                      : path.wait == isa::Path::Wait::Barrier ? Kind::AtBarrier
                                                              : Kind::AtCollective;
    paths.push_back({kind, path.pc, path.lanes});
  }
  for (const auto& join : flow.joins() | std::views::reverse) {
    // The return from a call is a meeting only for lanes that have parted in it.
    if (join.expected && (!join.is_return || join.arrived))
      paths.push_back({Kind::Reconvergence, join.pc, join.expected, join.arrived});
  }
  return paths;
}

}  // namespace

void WarpTracker::begin_launch(const arch::GpuConfig& config, Cycle first_cycle) {
  clock_.reset(config);
  first_cycle_ = first_cycle;
  guard_latency_ = config.core.guard_latency;
  warps_.assign(config.cores, {});
}

void WarpTracker::scheduled(const arch::SchedulerEvent& event) {
  if (event.reason != Stall::RegisterBanks && event.reason != Stall::Throttled) return;
  for (auto& [slot, followed] : warps_[event.core])
    append_delay(followed.holds[event.scheduler], {event.first, event.first + event.count, event.reason});
}

std::optional<Issue> WarpTracker::issued(const arch::IssueEvent& event) {
  auto& of_core = warps_[event.warp.core];
  for (auto& [slot, other] : of_core) {
    if (event.could_issue(*other.warp))
      append_delay(other.holds[event.scheduler], {event.cycle, event.cycle + 1, Stall::Issued});
  }
  const auto found = of_core.find(event.warp.slot);
  if (found == of_core.end()) return std::nullopt;
  Followed& followed = found->second;
  const Wait wait = clock_.issued(event);
  const isa::Flow& flow = event.warp.flow;
  Issue issue{first_cycle_ + event.cycle,
              flow.pc(),
              flow.active(),
              event.lanes,
              delays_of(event, wait, followed.holds[event.scheduler]),
              awaited_by(event, wait, followed),
              other_paths(flow)};
  followed.holds.clear();
  for (const isa::Operand result : event.in.dst) {
    if (result.is_variable()) followed.producers[result] = {result, issue.pc, issue.cycle};
  }
  return issue;
}

// A ready warp that nothing else kept back found its unit busy.
std::vector<Delay> WarpTracker::delays_of(const arch::IssueEvent& event, Wait wait,
                                          const std::vector<Delay>& holds) const {
  const Stall busy = event.in.is_access() || event.in.unit == isa::Unit::Shared ? Stall::MemoryQueue : Stall::Pipe;
  std::vector<Delay> delays;
  const auto add = [&](Cycle first, Cycle end, Stall reason) {
    append_delay(delays, {first_cycle_ + first, first_cycle_ + std::min(end, event.cycle), reason});
  };
  add(wait.since, wait.ready, event.reason);
  for (const Delay& hold : holds) {
    add(wait.ready, hold.first, busy);
    add(std::max(wait.ready, hold.first), hold.end, hold.reason);
  }
  add(wait.ready, event.cycle, busy);
  return delays;
}

// The scoreboard waits for the last write to an instruction's results, as well as for its operands.
std::optional<Producer> WarpTracker::awaited_by(const arch::IssueEvent& event, Wait wait,
                                                const Followed& followed) const {
  constexpr std::array kForRegisters{Stall::Dependency, Stall::Memory, Stall::SharedMemory, Stall::Constant};
  if (wait.ready == wait.since || std::ranges::count(kForRegisters, event.reason) == 0) return std::nullopt;
  std::optional<Producer> awaited;
  Cycle latest = wait.since;
  const auto consider = [&](isa::Operand operand, u32 needed_earlier) {
    const auto producer = followed.producers.find({.bank = operand.bank, .index = operand.index});
    if (producer == followed.producers.end()) return;
    const Cycle ready = event.written_at(operand).value_or(0) + needed_earlier;
    if (ready <= latest) return;
    latest = ready;
    awaited = producer->second;
  };
  for (const isa::Operand operand : event.in.src) consider(operand, 0);
  for (const isa::Operand operand : event.in.dst) consider(operand, 0);
  consider(event.in.guard, guard_latency_);
  return awaited;
}

std::string register_name(isa::Operand operand) {
  return fmt::format("{}{}", operand.is_predicate() ? 'p' : 'r', operand.index);
}

std::string lanes_text(u64 lanes) {
  std::vector<std::string> runs;
  for (const u32 first : Bits(lanes & ~(lanes << 1))) {
    const u32 last = first + std::countr_one(lanes >> first) - 1;
    runs.push_back(first == last ? std::to_string(first) : fmt::format("{}-{}", first, last));
  }
  return fmt::format("{} {}", std::has_single_bit(lanes) ? "lane" : "lanes", fmt::join(runs, ", "));
}

std::string meaning_of(const Delay& delay, const isa::Instruction& next) {
  const auto pipe = static_cast<size_t>(next.unit);
  if (delay.reason == Stall::Issued) return "ready, but another warp was chosen";
  if (delay.reason != Stall::Pipe || pipe >= arch::kPipeCount) return meaning_of(delay.reason);
  return fmt::format("ready, but the '{}' pipe was busy", arch::kPipeNames[pipe]);
}

}  // namespace warpline::explain
