#include "arch/base/workers.h"

namespace warpline::arch {
namespace {

// Most waits are shorter than going to sleep would be.
u32 await_change(const std::atomic<u32>& value, u32 old) {
  constexpr u32 kSpins = 1 << 16;
  for (u32 spin = 0; spin < kSpins && value.load(std::memory_order_relaxed) == old; ++spin) {
    if (spin % 1024 == 1023) std::this_thread::yield();
  }
  value.wait(old);
  return value.load();
}

}  // namespace

Workers::Workers(u32 count, std::function<void(u32)> job) : job_(std::move(job)) {
  for (u32 worker = 1; worker < count; ++worker) threads_.emplace_back([this, worker] { serve(worker); });
}

Workers::~Workers() {
  quit_ = true;
  ++round_;
  round_.notify_all();
}

void Workers::run() {
  finished_ = 0;
  ++round_;
  round_.notify_all();
  job_(0);
  for (u32 finished = finished_; finished < threads_.size();) finished = await_change(finished_, finished);
}

void Workers::serve(u32 worker) {
  for (u32 round = 0;;) {
    round = await_change(round_, round);
    if (quit_) return;
    job_(worker);
    ++finished_;
    finished_.notify_one();
  }
}

}  // namespace warpline::arch
