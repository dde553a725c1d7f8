#include "isa/base/workers.h"

#include <sched.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <mutex>

namespace warpline {
namespace {

using namespace std::chrono_literals;

constexpr u32 kMostChosenThreads = 8;

// Most waits are shorter than going to sleep would be. Yielding lets a thread run that lacks a processor.
u32 await_change(const std::atomic<u32>& value, u32 old, std::chrono::microseconds patience) {
  constexpr u32 kSpins = 1 << 14;
  for (const auto end = std::chrono::steady_clock::now() + patience; std::chrono::steady_clock::now() < end;) {
    for (u32 spin = 0; spin < kSpins; ++spin) {
      if (const u32 seen = value.load(); seen != old) return seen;
    }
    std::this_thread::yield();
  }
  value.wait(old);
  return value.load();
}

}  // namespace

u32 usable_processors() {
  cpu_set_t processors;
  return sched_getaffinity(0, sizeof processors, &processors) == 0 ? CPU_COUNT(&processors) : 1;
}

Workers::Workers(u32 count)
    : count_(count ? std::min(count, kMostThreads) : std::min(usable_processors(), kMostChosenThreads)) {}

Workers::~Workers() {
  quit_ = true;
  ++round_;
  round_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

// Signals are left to the caller's thread, whose system calls they are meant to interrupt.
void Workers::start_threads() {
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  try {
    for (u32 worker = 1; worker < count_; ++worker) threads_.emplace_back([this, worker] { serve(worker); });
  } catch (const std::system_error&) {
    count_ = threads_.size() + 1;  // the host allows no more
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

void Workers::run(const Job& job) {
  if (threads_.size() + 1 < count_) start_threads();
  job_ = &job;
  present_ += kOpen;
  ++round_;
  round_.notify_all();
  job(0);
  for (u32 present = present_ -= kOpen; present;) present = await_change(present_, present, 2ms);
}

void Workers::serve(u32 worker) {
  current_ = worker;
  for (u32 round = 0;;) {
    round = await_change(round_, round, 200us);
    if (quit_) return;
    if (++present_ & kOpen) (*job_)(worker);
    if (--present_ == 0) present_.notify_one();
  }
}

void Workers::share(u64 first, u64 end, const std::function<void(u32, u64, u64)>& job) {
  if (count_ == 1 || end - first == 1) return job(0, first, end);
  std::mutex mutex;
  std::exception_ptr failure;
  u64 failed_at = end;
  run([&](u32 worker) {
    for (std::unique_lock lock(mutex); first < end && !failure;) {
      const u64 from = first, to = first += divide_up(end - first, u64{2} * count_);
      lock.unlock();
      try {
        job(worker, from, to);
        lock.lock();
      } catch (...) {
        lock.lock();
        if (from > failed_at) return;
        failed_at = from;
        failure = std::current_exception();
      }
    }
  });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace warpline
