#include "arch/base/island.h"

namespace warpline::arch {

Module::Module(const sc_core::sc_module_name& name, Island& island) : sc_module(name), island_(island) {}

void Module::enlist() {
  index_ = island_.modules_.size();
  island_.modules_.push_back(this);
  island_.wake_at_.push_back(kNever);
}

void Island::send_here(const Message& message) {
  if (message.at >= window_end_) return put_in_bucket(message);
  const auto waiting = arrivals_.begin() + static_cast<std::ptrdiff_t>(delivered_);
  arrivals_.insert(std::ranges::upper_bound(waiting, arrivals_.end(), message.at, {}, &Message::at), message);
}

void Island::put_in_bucket(const Message& message) {
  const u32 bucket = (message.at >> std::countr_zero(window_)) % kBuckets;
  if (!(filled_buckets_ >> bucket & 1) && !spare_buckets_.empty()) {
    buckets_[bucket] = std::move(spare_buckets_.back());
    spare_buckets_.pop_back();
  }
  buckets_[bucket].push_back(message);
  filled_buckets_ |= u64{1} << bucket;
}

// A counting sort by cycle, which keeps the order within each. Messages for a later turn of the wheel stay.
void Island::collect_arrivals(Cycle start) {
  arrivals_.clear();
  delivered_ = 0;
  const u32 number = (start >> std::countr_zero(window_)) % kBuckets;
  if (!(filled_buckets_ >> number & 1)) return;
  std::vector<Message>& bucket = buckets_[number];
  std::array<u32, 65> first{};
  for (const Message& message : bucket) {
    if (message.at < window_end_) ++first[message.at - start + 1];
  }
  for (u32 cycle = 0; cycle < window_; ++cycle) first[cycle + 1] += first[cycle];
  arrivals_.resize(first[window_]);
  size_t kept = 0;
  for (const Message& message : bucket) {
    (message.at < window_end_ ? arrivals_[first[message.at - start]++] : bucket[kept++]) = message;
  }
  bucket.resize(kept);
  if (kept > 0) return;
  filled_buckets_ &= ~(u64{1} << number);
  spare_buckets_.push_back(std::move(bucket));
}

// Most of what a message leads to was last touched long ago. Asking for a batch at once overlaps the host's misses.
void Island::warm_caches() {
  const std::span batch =
      std::span(arrivals_).subspan(delivered_, std::min(kWarmedAtOnce, arrivals_.size() - delivered_));
  for (const Message& message : batch) {
    __builtin_prefetch(message.packet);
    __builtin_prefetch(reinterpret_cast<const char*>(message.packet) + 64);
  }
  for (const Warming stage : {Warming::First, Warming::Second}) {
    for (const Message& message : batch) message.to->expect(message, stage);
  }
}

void Island::tick_modules() {
  next_wake_ = kNever;
  for (size_t module = 0; module < modules_.size(); ++module) {
    if (wake_at_[module] <= now_) {
      wake_at_[module] = kNever;
      modules_[module]->tick();
    } else {
      next_wake_ = std::min(next_wake_, wake_at_[module]);
    }
  }
}

void Island::run_window(Cycle start) {
  window_end_ = start + window_;
  collect_arrivals(start);
  while (true) {
    const Cycle arrival = delivered_ < arrivals_.size() ? arrivals_[delivered_].at : kNever;
    if (std::min(arrival, next_wake_) >= window_end_) return;
    if (arrival <= next_wake_) {
      if (delivered_ % kWarmedAtOnce == 0 && delivered_ + 2 < arrivals_.size()) warm_caches();
      now_ = arrival;
      const Message message = arrivals_[delivered_++];
      message.to->receive(message);
    } else {
      now_ = std::max(next_wake_, start);
      tick_modules();
    }
  }
}

Cycle Island::next_window(Cycle start) const {
  Cycle next = next_wake_ == kNever ? kNever : std::max(start, next_wake_ & ~(window_ - 1));
  if (filled_buckets_) {
    const int current = static_cast<int>((start >> std::countr_zero(window_)) % kBuckets);
    next = std::min(next, start + window_ * std::countr_zero(std::rotr(filled_buckets_, current)));
  }
  return next;
}

}  // namespace warpline::arch
