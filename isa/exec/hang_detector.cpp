#include "isa/exec/hang_detector.h"

#include <algorithm>

#include "isa/exec/endless_loop.h"

namespace warpline::isa {
namespace {

bool reads_clock(const Program& program) {
  return std::ranges::any_of(program.code,
                             [](const Instruction& in) { return in.is_ordered && in.unit == Unit::SpecialRegister; });
}

bool loops_or_is_blocked(const Warp* warp) {
  return warp->watch && (warp->watch->loop || (!warp->flow.can_run() && !warp->watch->has_moved));
}

bool repeats_or_is_blocked(const Warp* warp) {
  return !warp->watch->loop || (warp->watch->has_repeated && !warp->watch->has_hidden_state);
}

// Barriers are first taken to be closed. If the warps can then still complete one, they are taken to be open.
bool has_only_endless_loops(std::span<Warp* const> warps) {
  bool all_arrive = true, some_suffice = false;
  for (const Warp* warp : warps) {
    const LoopVerdict verdict = examine_loop(*warp, false);
    if (!verdict.is_endless) return false;
    all_arrive &= verdict.reaches_barrier;
    some_suffice |= verdict.reaches_counted_barrier && warp->watch->loop;
  }
  return !(all_arrive || some_suffice) ||
         std::ranges::all_of(warps, [](const Warp* warp) { return examine_loop(*warp, true).is_endless; });
}

// Whether some warp writes what some warp would notice.
bool has_telling_write(std::span<Warp* const> warps) {
  Watch::Words seen;  // two warps can see different values, if one reads a stale line
  for (const Warp* warp : warps) {
    for (const auto& [key, word] : warp->watch->reads) {
      Watch::Word& all = seen[key];
      all = {all.value | word.value, all.mask | word.mask, !all.agrees_with(word)};
    }
  }
  for (const Warp* warp : warps) {
    for (const auto& [key, word] : warp->watch->writes) {
      const auto read = seen.find(key);
      if (read != seen.end() && (read->second.varies || !word.agrees_with(read->second))) return true;
    }
  }
  return false;
}

bool is_stuck(std::span<Block* const> blocks) {
  const std::vector<Warp*> all = live_warps(blocks);
  if (all.empty() || !std::ranges::all_of(all, loops_or_is_blocked)) return false;
  const auto awaits_host = [](const Warp* warp) {
    return warp->watch->reads_host_memory || (warp->launch->host_may_write && warp->watch->reads_global);
  };
  if (std::ranges::any_of(all, awaits_host)) return false;
  for (Block* const& block : blocks) {
    const std::vector<Warp*> warps = live_warps({&block, 1});
    // A state that comes again proves nothing if the clock is an input.
    const bool repeats = std::ranges::all_of(warps, repeats_or_is_blocked) && !reads_clock(*block->launch->program);
    if (!repeats && !has_only_endless_loops(warps)) return false;
  }
  return !has_telling_write(all);
}

}  // namespace

void HangDetector::begin_anew(u64 now) {
  since_ = now;
  wait_ = patience_;
  if (suspicion_) suspicion_->is_cleared = true;
}

bool HangDetector::is_due(u64 now, u64 blocks_finished) {
  if (std::exchange(finished_, blocks_finished) != blocks_finished) begin_anew(now);
  if (!suspicion_) return now - since_ >= wait_;
  const u64 stages = static_cast<u64>(suspicion_->stage) + 1;
  return suspicion_->is_cleared || now - since_ >= wait_ + stages * wait_ / 8;
}

bool HangDetector::look(u64 now, std::span<Block* const> resident) {
  using enum Suspicion::Stage;
  if (!suspicion_) {
    wait_ = now - since_;
    suspicion_ = std::make_shared<Suspicion>();
    for (Warp* warp : live_warps(resident)) warp->watch = std::make_shared<Watch>(suspicion_);
    return false;
  }
  if (!suspicion_->is_cleared && suspicion_->stage != Confirm) {
    // A stage that began late is not cut short.
    since_ = now - (wait_ + (static_cast<u64>(suspicion_->stage) + 1) * wait_ / 8);
    suspicion_->stage = suspicion_->stage == Learn ? Settle : Confirm;
    return false;
  }
  const std::shared_ptr<Suspicion> suspicion = std::exchange(suspicion_, nullptr);
  const bool hangs = !suspicion->is_cleared && is_stuck(resident) && !suspicion->is_cleared;
  suspicion->is_cleared = true;  // the watches that are kept for the report record no more
  wait_ *= 2;
  for (Warp* warp : live_warps(hangs ? resident.first(0) : resident)) warp->watch = nullptr;
  return hangs;
}

}  // namespace warpline::isa
