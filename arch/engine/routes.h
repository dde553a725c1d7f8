// The stages of a model, and the least time that a message takes from one to another.
#pragma once

#include <algorithm>
#include <utility>

#include "arch/engine/cycle.h"

namespace warpline::arch {

// Work starts in stage 0. A message to an earlier stage is always a response, which its partition has said it awaits.
using Stage = u32;
constexpr Stage kMaxStages = 8;
using StageCycles = std::array<Cycle, kMaxStages>;
using StageMask = u8;
using StageMasks = std::array<StageMask, kMaxStages>;

class Routes {
 public:
  Routes() {
    for (Stage stage = 0; stage < kMaxStages; ++stage) {
      latency_[stage].fill(kNever);
      distance_[stage].fill(kNever);
      distance_[stage][stage] = 0;
    }
  }

  // No message from `from` to `to` takes less than `latency`. Partition::send checks that.
  void add(Stage from, Stage to, Cycle latency) {
    latency_[from][to] = latency;
    senders_[to] |= 1 << from;
    last_ = std::max({last_, from, to});
    for (StageCycles& row : distance_) {
      for (Stage end = 0; end < kMaxStages; ++end) {
        row[end] = std::min(row[end], after(after(row[from], latency), distance_[to][end]));
      }
    }
  }

  // kNever if there is no route.
  Cycle latency(Stage from, Stage to) const { return latency_[from][to]; }
  // From a request until its response, which comes from `responding`.
  Cycle round_trip(Stage asking, Stage responding) const {
    return after(distance_[asking][responding], latency_[responding][asking]);
  }
  // From stage 0 through all others, and back.
  Cycle longest_trip() const { return round_trip(0, last_); }

  // For each stage, the earliest that a message which it has yet to send can reach `to`. `due` has the next thing
  // that each stage knows it must do, and whatever happens later follows from those. A stage gets no response from one
  // that it has not `awaited` until it has done something else first.
  StageCycles earliest_arrivals(Stage to, StageCycles due, const StageMasks& awaited) const {
    for (StageCycles before{}; std::exchange(before, due) != due;) {
      for (Stage stage = 0; stage <= last_; ++stage) {
        for (const Stage from : Bits<u32>(senders_[stage] & (awaited[stage] | low_bits(stage)))) {
          due[stage] = std::min(due[stage], after(due[from], latency_[from][stage]));
        }
      }
    }
    for (Stage from = 0; from < kMaxStages; ++from) due[from] = after(due[from], latency_[from][to]);
    return due;
  }

  // While the stages before this one take short turns with each other, it and those after it wait for a long one.
  Stage first_distant_stage = kMaxStages;

 private:
  static Cycle after(Cycle a, Cycle b) { return a == kNever || b == kNever ? kNever : a + b; }

  std::array<StageCycles, kMaxStages> latency_, distance_;
  StageMasks senders_{};
  Stage last_ = 0;
};

}  // namespace warpline::arch
