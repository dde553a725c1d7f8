// The stages that a request passes through, and the least time that news takes from one to another.
#pragma once

#include "arch/base/throughput.h"

namespace warpline::arch {

// A message to an earlier stage is always an answer, which its island has said that it awaits.
enum Stage : u8 { kCores, kDispatch, kClusterCaches, kRequestPorts, kMemory, kResponsePorts, kStageCount };

using StageCycles = std::array<Cycle, kStageCount>;

class Routes {
 public:
  Routes() {
    for (u32 stage = 0; stage < kStageCount; ++stage) {
      latency_[stage].fill(kNever);
      distance_[stage].fill(kNever);
      distance_[stage][stage] = 0;
    }
  }

  // No message from `from` to `to` takes less than `latency`.
  void add(Stage from, Stage to, Cycle latency) {
    latency_[from][to] = latency;
    for (StageCycles& row : distance_) {
      for (u32 end = 0; end < kStageCount; ++end) {
        row[end] = std::min(row[end], after(after(row[from], latency), distance_[to][end]));
      }
    }
  }

  // From a request until its answer, which comes from `answering`.
  Cycle round_trip(Stage asking, Stage answering) const {
    return after(distance_[asking][answering], latency_[answering][asking]);
  }

  // For each stage, the earliest that a message which it has yet to send can reach `to`. `due` has the next thing
  // that each stage knows it must do, and whatever happens later follows from those.
  StageCycles earliest_arrivals(Stage to, const StageCycles& due) const {
    StageCycles arrivals;
    arrivals.fill(kNever);
    for (u32 from = 0; from < kStageCount; ++from) {
      for (u32 cause = 0; cause < kStageCount && latency_[from][to] != kNever; ++cause) {
        arrivals[from] = std::min(arrivals[from], after(due[cause], after(distance_[cause][from], latency_[from][to])));
      }
    }
    return arrivals;
  }

 private:
  static Cycle after(Cycle a, Cycle b) { return a == kNever || b == kNever ? kNever : a + b; }

  std::array<StageCycles, kStageCount> latency_, distance_;
};

}  // namespace warpline::arch
