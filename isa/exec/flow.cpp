#include "isa/exec/flow.h"

#include <algorithm>
#include <utility>

namespace warpline::isa {

void Flow::start(LaneMask lanes) {
  parked_.clear();
  joins_.clear();
  alive_ = lanes;
  enter({.lanes = lanes});
}

void Flow::enter(const Path& path) {
  path_ = path;
  // Only `ret` reaches a return point: a recursive call may pass the same instruction at another depth.
  join_pc_ = path.join == kNowhere || joins_[path.join].is_return ? kNowhere : joins_[path.join].pc;
}

u32 Flow::add_join(u32 pc, bool is_return) {
  auto slot = std::ranges::find(joins_, 0U, &Join::expected);
  if (slot == joins_.end()) slot = joins_.emplace(slot);
  *slot = {pc, path_.join, path_.frame, path_.lanes, 0, is_return};
  return slot - joins_.begin();
}

void Flow::expect_meeting(u32 pc) {
  if (pc == kNowhere || pc == join_pc_) return;
  path_.join = add_join(pc, false);
  join_pc_ = pc;
}

void Flow::split_off(LaneMask lanes, u32 pc) {
  path_.lanes &= ~lanes;
  park({.pc = pc, .lanes = lanes, .join = path_.join, .frame = path_.frame});
}

void Flow::enter_function(u32 return_pc, u32 frame) {
  path_.join = add_join(return_pc, true);
  path_.frame = frame;
  join_pc_ = kNowhere;
}

// A path that stands at its meeting point arrives there; one that stands beside a twin becomes part of it.
void Flow::park(const Path& path) {
  if (path.wait == Path::Wait::None && path.join != kNowhere) {
    Join& join = joins_[path.join];
    if (!join.is_return && join.pc == path.pc) {
      join.arrived |= path.lanes;
      if (join.arrived == join.expected) release(path.join);
      return;
    }
  }
  const auto twin = std::ranges::find_if(parked_, [&](const Path& other) {
    return other.pc == path.pc && other.join == path.join && other.wait == path.wait && other.awaited == path.awaited &&
           other.gathered == path.gathered;
  });
  if (twin == parked_.end()) {
    parked_.push_back(path);
  } else {
    twin->lanes |= path.lanes;
  }
}

// The lanes that have arrived go on, without those that have not.
void Flow::release(u32 join) {
  Join& at = joins_[join];
  const LaneMask lanes = std::exchange(at.arrived, 0);
  at.expected &= ~lanes;
  if (lanes) park({.pc = at.pc, .lanes = lanes, .join = at.parent, .frame = at.frame});
}

void Flow::withdraw(u32 join, LaneMask lanes) {
  joins_[join].expected &= ~lanes;
  if (joins_[join].arrived == joins_[join].expected) release(join);
}

void Flow::arrive() {
  park(path_);
  pick_path();
}

void Flow::leave_function(LaneMask lanes) {
  u32 join = path_.join;
  for (; !joins_[join].is_return; join = joins_[join].parent) withdraw(join, lanes);
  joins_[join].arrived |= lanes;
  withdraw(join, 0);
  path_.lanes &= ~lanes;
  can_run() ? next() : pick_path();
}

void Flow::exit(LaneMask lanes) {
  alive_ &= ~lanes;
  for (u32 join = path_.join; join != kNowhere; join = joins_[join].parent) withdraw(join, lanes);
  path_.lanes &= ~lanes;
  release_gathered();
  can_run() ? next() : pick_path();
}

void Flow::wait(Path::Wait reason, u32 awaited) {
  path_.wait = reason;
  path_.awaited = awaited;
  park(path_);
  release_gathered();
  pick_path();
}

// A lane at a collective waits for those that execute one with the same mask.
void Flow::release_gathered() {
  if (parked_.empty()) return;
  unite_if_whole();
  for (const Path& candidate : parked_) {
    if (candidate.wait != Path::Wait::Lanes) continue;
    const LaneMask members = candidate.awaited & alive_;
    const auto takes_part = [&](const Path& path) {
      return path.wait == Path::Wait::Lanes && (path.awaited & alive_) == members;
    };
    LaneMask present = 0;
    for (const Path& path : parked_) present |= takes_part(path) ? path.lanes : 0;
    if (members & ~present) continue;
    for (Path& path : parked_) {
      if (!takes_part(path)) continue;
      path.wait = Path::Wait::None;
      path.awaited = 0;
      path.gathered = true;
    }
  }
}

std::vector<u32> Flow::return_points(const Path& path) const {
  std::vector<u32> points;
  for (u32 join = path.join; join != kNowhere; join = joins_[join].parent) {
    if (joins_[join].is_return) points.push_back(joins_[join].pc);
  }
  return points;
}

// Once all lanes wait at one instruction, in one chain of calls, they are one path again. Any path's meeting points lie
// ahead of them all.
void Flow::unite_if_whole() {
  const Path first = parked_[0];
  LaneMask present = 0;
  for (const Path& path : parked_) {
    if (path.wait != Path::Wait::WholeWarp || path.pc != first.pc) return;
    if (return_points(path) == return_points(first)) present |= path.lanes;
  }
  if (present != alive_) return;
  for (Join& join : joins_) join.expected = 0;
  for (u32 join = first.join; join != kNowhere; join = joins_[join].parent) joins_[join].expected = alive_;
  parked_ = {{.pc = first.pc, .lanes = alive_, .join = first.join, .frame = first.frame}};
}

void Flow::leave_collective() {
  if (!std::exchange(path_.gathered, false) || std::ranges::none_of(parked_, &Path::gathered)) return next();
  ++path_.pc;
  park(path_);
  pick_path();
}

void Flow::pass_barrier() {
  if (parked_.size() == 1) {
    const Path& only = parked_[0];
    enter({.pc = only.pc, .lanes = only.lanes, .join = only.join, .frame = only.frame});
    parked_.clear();
    return next();
  }
  for (const Path& path : std::exchange(parked_, {})) {
    park({.pc = path.pc + 1, .lanes = path.lanes, .join = path.join, .frame = path.frame});
  }
  pick_path();
}

bool Flow::wake(Path::Wait reason) {
  for (Path& path : parked_) {
    if (path.wait == reason) path.wait = Path::Wait::None;
  }
  if (can_run()) return false;
  pick_path();
  return can_run();
}

std::vector<Path> Flow::inactive() const {
  std::vector<Path> paths = parked_;
  for (const Join& join : joins_) {
    if (join.arrived) paths.push_back({.pc = join.pc, .lanes = join.arrived, .wait = Path::Wait::Join});
  }
  return paths;
}

bool Flow::release_any_join() {
  for (u32 join = joins_.size(); join-- > 0;) {
    if (!joins_[join].arrived) continue;
    release(join);
    return true;
  }
  return false;
}

void Flow::yield() {
  while (release_any_join()) {
  }
  if (parked_.empty() || !can_run()) return;
  std::erase_if(parked_, [&](const Path& other) { return take_in(other); });
  parked_.insert(parked_.begin(), path_);
  pick_path();
}

// Lanes that have yielded at the same instruction go on as one path. The other's lanes take over our meeting points,
// which lie ahead of them too. No lane may be waiting at one.
bool Flow::take_in(const Path& other) {
  if (other.pc != path_.pc || other.wait != Path::Wait::None || other.gathered || path_.gathered) return false;
  if (return_points(other) != return_points(path_)) return false;
  for (u32 join = other.join; join != kNowhere; join = joins_[join].parent) joins_[join].expected &= ~other.lanes;
  for (u32 join = path_.join; join != kNowhere; join = joins_[join].parent) joins_[join].expected |= other.lanes;
  path_.lanes |= other.lanes;
  return true;
}

// Lanes that have just gathered come first, since they read what the others left for them. Otherwise the newest path
// runs. If all are stuck, lanes that wait only to reconverge go on alone: the others may be waiting for them.
void Flow::pick_path() {
  do {
    auto chosen = std::ranges::find(parked_.rbegin(), parked_.rend(), true, &Path::gathered);
    if (chosen == parked_.rend())
      chosen = std::ranges::find(parked_.rbegin(), parked_.rend(), Path::Wait::None, &Path::wait);
    if (chosen != parked_.rend()) {
      enter(*chosen);
      parked_.erase(std::next(chosen).base());
      return;
    }
  } while (release_any_join());
  path_.lanes = 0;
}

}  // namespace warpline::isa
