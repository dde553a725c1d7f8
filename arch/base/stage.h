// The stages that a request passes through, and the least time that news takes from one to another.
#pragma once

#include <utility>

#include "arch/base/throughput.h"

namespace warpline::arch {

// A message to an earlier stage is always an answer, which its island has said that it awaits.
enum Stage : u8 { kCores, kDispatch, kClusterCaches, kRequestPorts, kMemory, kResponsePorts, kStageCount };

using StageCycles = std::array<Cycle, kStageCount>;
using StageMask = u8;
using StageMasks = std::array<StageMask, kStageCount>;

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
    senders_[to] |= 1 << from;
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
  // that each stage knows it must do, and whatever happens later follows from those. A stage gets no answer from one
  // that it has not `awaited` until it has done something else first.
  StageCycles earliest_arrivals(Stage to, StageCycles due, const StageMasks& awaited) const {
    for (StageCycles before{}; std::exchange(before, due) != due;) {
      for (u32 stage = 0; stage < kStageCount; ++stage) {
        for (const u32 from : Bits<u32>(senders_[stage] & (awaited[stage] | low_bits(stage)))) {
          due[stage] = std::min(due[stage], after(due[from], latency_[from][stage]));
        }
      }
    }
    for (u32 from = 0; from < kStageCount; ++from) due[from] = after(due[from], latency_[from][to]);
    return due;
  }

 private:
  static Cycle after(Cycle a, Cycle b) { return a == kNever || b == kNever ? kNever : a + b; }

  std::array<StageCycles, kStageCount> latency_, distance_;
  StageMasks senders_{};
};

}  // namespace warpline::arch
