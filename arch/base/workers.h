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

  // Returns when every worker has done the job.
  void run();

 private:
  void serve(u32 worker);

  std::function<void(u32)> job_;
  alignas(64) std::atomic<u32> round_ = 0;
  alignas(64) std::atomic<u32> finished_ = 0;
  bool quit_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace warpline::arch
