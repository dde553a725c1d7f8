#include "arch/engine/workers.h"

namespace warpline::arch {
namespace {

// Most waits are shorter than going to sleep would be.
u32 await_change(const std::atomic<u32>& value, u32 old) {
  constexpr u32 kSpins = 1 << 18;
  for (u32 spin = 0; spin < kSpins; ++spin) {
    if (const u32 seen = value.load(); seen != old) return seen;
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
  present_ += kOpen;
  ++round_;
  round_.notify_all();
  job_(0);
  for (u32 present = present_ -= kOpen; present;) present = await_change(present_, present);
}

void Workers::serve(u32 worker) {
  for (u32 round = 0;;) {
    round = await_change(round_, round);
    if (quit_) return;
    if (++present_ & kOpen) job_(worker);
    if (--present_ == 0) present_.notify_one();
  }
}

}  // namespace warpline::arch
