// Host threads that run one job together, many thousands of times a second.
#pragma once

#include <atomic>
#include <functional>
#include <thread>
#include <vector>

#include "isa/base/lanes.h"

namespace warpline::arch {

class Workers {
 public:
  // `count` includes the calling thread, which is worker 0.
  Workers(u32 count, std::function<void(u32 worker)> job);
  ~Workers();

  // Returns when the job is done. On a busy host some workers come too late for it, so any one must be able to do it
  // all.
  void run();

 private:
  static constexpr u32 kOpen = 1U << 31;

  void serve(u32 worker);

  std::function<void(u32)> job_;
  alignas(64) std::atomic<u32> round_ = 0;
  alignas(64) std::atomic<u32> present_ = 0;  // the workers in the job, and whether more may join
  std::atomic<bool> quit_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace warpline::arch
