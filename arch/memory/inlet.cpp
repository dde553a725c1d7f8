#include "arch/memory/inlet.h"

#include "arch/memory/crossbar.h"

namespace warpline::arch {
namespace {

// How far down a queue the host's caches are warmed.
constexpr u32 kQueuedAhead = 10;

}  // namespace

void Inlet::serve(Cache& slice) {
  target(slice);
  slice_ = &slice;
}

void Inlet::trust_labels(bool trusts) { takes_plain_reads_ = trusts && slice_ && slice_->serves_plain_reads(); }

void Inlet::expect(const Message& message) {
  if (needs_warming(message) && queues_[0].size() <= kQueuedAhead) expect_turn(message);
}

void Inlet::expect_tick() {
  const Ring<Message>& queue = queues_[0];
  for (u32 place = 0; place <= kQueuedAhead && place < queue.size(); ++place) {
    if (needs_warming(queue[place])) expect_turn(queue[place]);
  }
}

[[gnu::noinline, gnu::flatten]] void Inlet::expect_turn(const Message& message) {
  prefetch(message.packet());
  if (slice_) slice_->expect_request(message);
}

void Inlet::receive(const Message& message) {
  if (!waiting_) return receive_first(message);
  enqueue(message);
}

[[gnu::noinline, gnu::flatten]] void Inlet::receive_first(const Message& message) {
  const Cycle retry = pass_on(message);
  if (retry == kTaken) return;
  retry_at(retry);
  enqueue(message);
}

void Inlet::enqueue(const Message& message) {
  const u32 source = message.label.cluster() & all_if(takes_turns_);
  waiting_ |= u64{1} << source;
  queues_[source].push(message);
}

[[gnu::flatten]] void Inlet::tick() {
  while (waiting_) {
    const u64 later = waiting_ & (~u64{1} << last_served_);
    const u32 source = takes_turns_ ? std::countr_zero(later ? later : waiting_) : 0;
    Ring<Message>& queue = queues_[source];
    if (const Cycle retry = pass_on(queue.front()); retry != kTaken) return retry_at(retry);
    queue.pop();
    last_served_ = source;
    if (queue.empty()) waiting_ &= ~(u64{1} << source);
    if (queue.size() > kQueuedAhead) {
      prefetch(&queue[2 * kQueuedAhead]);
      if (needs_warming(queue[kQueuedAhead])) expect_turn(queue[kQueuedAhead]);
    }
    if (const Cycle free_at = slice_ ? slice_->free_at() : target->free_at(); waiting_ && free_at > now())
      return wake_at(free_at);
  }
}

Cycle Inlet::pass_on(const Message& message) {
  if (const Cycle retry = slice_ ? slice_->refusal_for(false) : kTaken; retry != kTaken) return retry;
  const Label label = message.label;
  if (!is_plain_read(label) || !slice_->find_plain_read(label)) return offer(message);
  bool is_merged = false;
  if (merger) {
    ReadMerger::Group& group = merger->group_for(label);
    merger->add(group, label, is_merged = merger->can_join(group, message), now());
  }
  const Cycle ready = slice_->serve_plain_read(label, is_merged);
  static_cast<Outlet*>(outlets_[label.cluster()])->send({ready, message.number, label.for_answer()});
  recent_misses_ <<= 1;
  return kTaken;
}

[[gnu::noinline, gnu::flatten]] Cycle Inlet::offer(const Message& message) {
  const Label label = message.label;
  Packet& packet = *message.packet();
  const bool may_merge = merger && label.operation() == Operation::Read && !packet.hints.is_strong;
  ReadMerger::Group* group = may_merge ? &merger->group_for(label) : nullptr;
  const bool is_merged = group && merger->can_join(*group, message);
  if (packet.progress.after_acquire) {
    packet.progress.after_acquire = false;
    target->invalidate();
  }
  packet.progress.is_far = label.is_far();
  packet.progress.is_merged = is_merged;
  outlets_[label.cluster()]->add_to_route(packet);
  const Cycle retry = slice_ ? slice_->offer(packet) : target->offer(packet);
  if (retry != kTaken) {
    Waypoint::remove_from_route(packet);
  } else if (group) {
    merger->add(*group, label, is_merged, now());
  }
  recent_misses_ = recent_misses_ << 1 | 1;
  return retry;
}

}  // namespace warpline::arch
