// The groups of asynchronous operations that a wave has committed and that are not complete, and the one that is open.
#pragma once

#include <numeric>
#include <utility>
#include <vector>

#include "arch/core/ready_cycle.h"

namespace warpline::arch {

class CopyGroups {
 public:
  void reset() { first_ = open_ = 0, committed_.clear(); }
  // Returns the group's number.
  u32 begin_copy() { return ++open_, first_ + committed_.size(); }
  void end_copy(u32 group, Cycle at) {
    --(group - first_ < committed_.size() ? committed_[group - first_] : open_);
    last_end_ = std::max(last_end_, at);
    retire();
  }
  void commit() {
    committed_.push_back(std::exchange(open_, 0));
    retire();
  }
  ReadyCycle when_at_most(u64 groups, Stall reason = Stall::Memory) const {
    return committed_.size() > groups ? ReadyCycle::pending(reason) : ReadyCycle(last_end_, reason);
  }
  u32 in_flight() const { return std::reduce(committed_.begin(), committed_.end(), open_); }

 private:
  void retire() {
    for (; !committed_.empty() && committed_.front() == 0; ++first_) committed_.erase(committed_.begin());
  }

  // The copies of each group that have not ended.
  std::vector<u32> committed_;
  u32 open_ = 0, first_ = 0;
  Cycle last_end_ = 0;
};

}  // namespace warpline::arch
