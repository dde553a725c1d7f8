#include "sim/cuda/server/timeline.h"

namespace warpline::cuda {

WorkId Timeline::add(Work work, const std::vector<WorkId>& predecessors, u64 submitted) {
  const WorkId id = times_.size();
  times_.push_back({.submitted = submitted});
  Pending added{std::move(work)};
  for (const WorkId predecessor : predecessors) {
    if (has_ended(predecessor)) continue;
    pending_.at(predecessor).successors.push_back(id);
    ++added.waits_for;
  }
  if (added.waits_for == 0) schedule(id, submitted);
  pending_.emplace(id, std::move(added));
  return id;
}

void Timeline::release(WorkId id) {
  if (has_ended(id)) return;
  Pending& pending = pending_.at(id);
  if (pending.work.engine != Engine::Host || pending.is_released) return;
  pending.is_released = true;
  if (pending.has_started) schedule(id, device_.now());
}

void Timeline::start(WorkId id, Pending& pending) {
  const Work& work = pending.work;
  if (work.engine < Engine::None && !pending.has_engine) {
    u64& free_at = engine_free_at_[static_cast<size_t>(work.engine)];
    pending.has_engine = true;
    schedule(id, free_at);
    free_at = std::max(free_at, device_.now()) + work.cycles;
    return;
  }
  pending.has_started = true;
  times_[id].start = device_.now();
  if (work.start && !work.start(id)) return finish(id, nullptr);
  if (work.engine == Engine::Cores) {
    ++running_kernels_;
  } else if (work.engine != Engine::Host || pending.is_released) {
    schedule(id, device_.now() + work.cycles);
  }
}

void Timeline::finish(WorkId id, const Fault* fault) {
  const Pending ended = std::move(pending_.extract(id).mapped());
  times_[id].end = device_.now();
  if (ended.work.finish) ended.work.finish(times_[id], fault);
  for (const WorkId successor : ended.successors) {
    if (--pending_.at(successor).waits_for == 0) schedule(successor, times_[successor].submitted);
  }
}

bool Timeline::step(u64 limit) {
  // The host's calls are served in between, however long a kernel runs.
  constexpr u64 kLongestStep = 20'000;
  const bool has_event = !events_.empty() && events_.begin()->first <= limit;
  if (!has_event && (running_kernels_ == 0 || device_.now() >= limit)) return false;
  u64 until = has_event ? events_.begin()->first : limit;
  if (running_kernels_) until = std::min(until, device_.now() + kLongestStep);
  if (const std::optional<EndedLaunch> ended = device_.run_until(until, !events_.empty() || limit != kNoLimit)) {
    --running_kernels_;
    times_[ended->tag].start = ended->start;
    finish(ended->tag, ended->fault ? &*ended->fault : nullptr);
  } else if (has_event && events_.begin()->first <= device_.now()) {
    const WorkId id = events_.extract(events_.begin()).value().second;
    Pending& pending = pending_.at(id);
    pending.has_started ? finish(id, nullptr) : start(id, pending);
  }
  return true;
}

}  // namespace warpline::cuda
