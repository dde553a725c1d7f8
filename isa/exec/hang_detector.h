// Finds out that a launch will never end: each warp is blocked, or spins on memory that no warp will change.
#pragma once

#include <span>

#include "isa/exec/warp.h"

namespace warpline::isa {

struct Suspicion;

// When no block has finished for a while, the detector watches the warps for a short time, and then tries to prove that
// they are stuck. If it cannot, it waits twice as long. Time is in the executor's own unit, and no warp may be running
// during a call.
class HangDetector {
 public:
  explicit HangDetector(u64 patience) : patience_(patience), wait_(patience) {}

  // Cheap enough to ask all the time. If it says so, call `look`.
  bool is_due(u64 now, u64 blocks_finished);
  // Returns whether the `resident` blocks are stuck for good. They then keep what `report_hang` needs.
  bool look(u64 now, std::span<Block* const> resident);
  // Something has happened that no warp shows, such as the start of another launch.
  void begin_anew(u64 now);

 private:
  const u64 patience_;
  u64 wait_;
  u64 since_ = 0, finished_ = 0;  // when the last block finished, and how many have
  std::shared_ptr<Suspicion> suspicion_;
};

}  // namespace warpline::isa
