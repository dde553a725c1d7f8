// What an observer gathers on each host thread, to be added up when no other is running.
#pragma once

#include <memory>

#include "isa/base/workers.h"

namespace warpline::explain {

template <class Part>
class PerThread {
 public:
  Part& mine() {
    std::unique_ptr<Part>& part = parts_[Workers::current()];
    if (!part) part = std::make_unique<Part>(), ++count_;
    return *part;
  }
  // Which thread had which events is chance, so `add(Part&)` must give the same in any order.
  template <class Add>
  void take(Add add) {
    for (auto part = parts_.begin(); count_; ++part) {
      if (!*part) continue;
      add(**part);
      part->reset();
      --count_;
    }
  }

 private:
  std::array<std::unique_ptr<Part>, kMostThreads> parts_;
  std::atomic<u32> count_ = 0;  // of those that exist
};

}  // namespace warpline::explain
