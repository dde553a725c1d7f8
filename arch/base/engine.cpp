#include "arch/base/engine.h"

#include <utility>

// SystemC's library refers to this; a program that has its own is free to define it.
extern "C" [[gnu::weak, gnu::visibility("default"), gnu::used]] int sc_main(int, char**) { return 1; }

namespace warpline::arch {

KernelContext::KernelContext() : context_(std::make_unique<sc_core::sc_simcontext>()) { make_current(); }

KernelContext::~KernelContext() {
  make_current();
  context_.reset();
  sc_core::sc_curr_simcontext = sc_core::sc_default_global_context = nullptr;
}

void KernelContext::make_current() {
  sc_core::sc_curr_simcontext = sc_core::sc_default_global_context = context_.get();
}

Engine::Engine(const sc_core::sc_module_name& name, Cycle look_ahead, double clock_mhz)
    : sc_module(name),
      window_(std::bit_floor(std::min<Cycle>(look_ahead, 64))),
      period_(std::round(1e6 / clock_mhz), sc_core::SC_PS) {
  SC_METHOD(on_wake);
  sensitive << start_;
  dont_initialize();
}

Island& Engine::add_island() {
  due_.push_back(kNever);
  awake_.resize(divide_up(due_.size(), 64));
  return islands_.emplace_back(islands_.size(), window_, audience, arena_);
}

void Engine::run(u32 threads, const std::function<void()>& between_windows) {
  if (threads != shares_.size()) {
    workers_.reset();
    shares_.resize(threads);
    if (threads > 1) workers_ = std::make_unique<Workers>(threads, [this](u32 worker) { work(worker); });
  }
  between_windows_ = &between_windows;
  for (const Island& island : islands_) review(island);
  chosen_.clear();
  start_.notify(sc_core::SC_ZERO_TIME);
  sc_core::sc_start();
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

// SystemC would turn an exception into a report of its own, so it is carried around the kernel.
void Engine::on_wake() {
  try {
    if (!chosen_.empty()) run_window();
    const Cycle next = choose_islands();
    if (next == kNever) return sc_core::sc_pause();
    now_ = next;
    const u64 time = sc_core::sc_time_stamp().value();
    next_trigger(sc_core::sc_time::from_value(std::max<u64>(time, now_ * period_.value()) - time));
  } catch (...) {
    failure_ = std::current_exception();
    sc_core::sc_pause();
  }
}

void Engine::run_window() {
  constexpr size_t kWorthSharing = 8;
  if (workers_ && chosen_.size() >= kWorthSharing) {
    for (Share& share : shares_) share.islands.clear(), share.next = 0;
    for (Island* island : chosen_) shares_[island->index() % shares_.size()].islands.push_back(island);
    workers_->run();
  } else {
    for (size_t i = 0; i < chosen_.size(); ++i) run_island(*chosen_[reverse_order ? chosen_.size() - 1 - i : i]);
  }
  now_ += window_;
  for (Island* island : chosen_) {
    if (island->failure_) std::rethrow_exception(island->failure_);
    deliver(*island);
    review(*island);
  }
  (*between_windows_)();
}

void Engine::run_island(Island& island) {
  try {
    island.run_window(now_);
  } catch (...) {
    island.failure_ = std::current_exception();
  }
}

void Engine::work(u32 worker) {
  for (size_t turn = 0; turn < shares_.size(); ++turn) {
    Share& share = shares_[(worker + turn) % shares_.size()];
    for (size_t i = share.next++; i < share.islands.size(); i = share.next++) run_island(*share.islands[i]);
  }
}

void Engine::deliver(Island& from) {
  for (const Message& message : from.outbox_) {
    Island& to = message.to->island();
    to.put_in_bucket(message);
    due_[to.index()] = std::min(due_[to.index()], message.at & ~(window_ - 1));
    awake_[to.index() / 64] |= u64{1} << to.index() % 64;
  }
  from.outbox_.clear();
}

void Engine::review(const Island& island) {
  const u64 bit = u64{1} << island.index() % 64;
  due_[island.index()] = island.next_window(now_);
  u64& word = awake_[island.index() / 64];
  word = due_[island.index()] == kNever ? word & ~bit : word | bit;
}

// Returns the start of the next window in which anything happens.
Cycle Engine::choose_islands() {
  Cycle next = kNever;
  chosen_.clear();
  for (size_t word = 0; word < awake_.size(); ++word) {
    for (const u32 bit : Bits(awake_[word])) {
      const size_t index = word * 64 + bit;
      if (due_[index] < next) next = due_[index], chosen_.clear();
      if (due_[index] == next) chosen_.push_back(&islands_[index]);
    }
  }
  return next;
}

Counters Engine::take_counters() {
  Counters total;
  for (Island& island : islands_) total += std::exchange(island.counters, {});
  return total;
}

}  // namespace warpline::arch
