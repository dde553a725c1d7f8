// Host threads that run one job together, many thousands of times a second.
#pragma once

#include <atomic>
#include <functional>
#include <thread>
#include <vector>

#include "isa/base/lanes.h"

namespace warpline {

constexpr u32 kMostThreads = 256;

// The host's processors that this process may run on.
u32 usable_processors();

class Workers {
 public:
  using Job = std::function<void(u32 worker)>;

  // `count` includes the calling thread, which is worker 0. If it is 0, there is one for each processor, up to a number
  // beyond which more gain little. The threads start with the first job.
  explicit Workers(u32 count);
  ~Workers();

  u32 count() const { return count_; }
  // The number of the worker that asks.
  static u32 current() { return current_; }

  // Returns when the job is done. On a busy host some workers come too late for it, so any one must be able to do it
  // all. It must not throw.
  void run(const Job& job);
  // Divides the numbers from `first` up to `end` into parts, which become shorter so that the workers finish together.
  // If some throw, no more begin, and what the earliest threw comes out here.
  void share(u64 first, u64 end, const std::function<void(u32 worker, u64 first, u64 end)>& job);

 private:
  static constexpr u32 kOpen = 1U << 31;

  void start_threads();
  void serve(u32 worker);

  static inline thread_local u32 current_ = 0;
  u32 count_;
  const Job* job_ = nullptr;
  alignas(64) std::atomic<u32> round_ = 0;
  alignas(64) std::atomic<u32> present_ = 0;  // the workers in the job, and whether more may join
  std::atomic<bool> quit_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace warpline
