// A core's fences, each of which waits for the memory instructions that the core issued before it.
#pragma once

#include "arch/core/wave.h"

namespace warpline::arch {

class Fences {
 public:
  struct Fence {
    Wave* wave = nullptr;
    bool acquires = false;
  };

  explicit Fences(PartitionArena& local_arena) : epochs_(1, &local_arena) {}

  // Returns the instruction's epoch: the time between one fence and the next.
  u32 begin_instruction() {
    ++epochs_.back().unfinished;
    return first_epoch_ + epochs_.size() - 1;
  }
  // Returns whether a fence may now be able to pass.
  bool end_instruction(u32 epoch) { return --epochs_[epoch - first_epoch_].unfinished == 0 && epochs_.size() > 1; }

  void add(Fence fence) {
    epochs_.back().ended_by = fence;
    epochs_.emplace_back();
  }
  // The oldest fence, if nothing before it is unfinished.
  std::optional<Fence> pass() {
    if (epochs_.size() == 1 || epochs_.front().unfinished > 0) return std::nullopt;
    const Fence fence = epochs_.front().ended_by;
    epochs_.erase(epochs_.begin());
    ++first_epoch_;
    return fence;
  }

 private:
  struct Epoch {
    u32 unfinished = 0;
    Fence ended_by;
  };

  std::pmr::vector<Epoch> epochs_;
  u32 first_epoch_ = 0;
};

}  // namespace warpline::arch
