#include "arch/memory/inlet.h"

namespace warpline::arch {
namespace {

// How far down a queue the host's caches are warmed.
constexpr u32 kQueuedAhead = 10;

}  // namespace

void Inlet::expect(const Message& message) {
  if (queues_[0].size() <= kQueuedAhead) expect_turn(message);
}

void Inlet::expect_turn(const Message& message) {
  prefetch(message.packet());
  target->expect_request(message);
}

void Inlet::receive(const Message& message) {
  if (!waiting_) {
    const Cycle retry = pass_on(message);
    if (retry == kTaken) return;
    retry_at(retry);
  }
  const u32 source = queues_.size() == 1 ? 0 : message.label.cluster();
  queues_[source].push(message);
  waiting_ |= u64{1} << source;
}

void Inlet::tick() {
  while (waiting_) {
    const u64 later = waiting_ & (~u64{1} << last_served_);
    const u32 source = std::countr_zero(later ? later : waiting_);
    Ring<Message>& queue = queues_[source];
    if (const Cycle retry = pass_on(queue.front()); retry != kTaken) return retry_at(retry);
    queue.pop();
    last_served_ = source;
    if (queue.empty()) waiting_ &= ~(u64{1} << source);
    if (queue.size() > kQueuedAhead) {
      prefetch(&queue[2 * kQueuedAhead]);
      expect_turn(queue[kQueuedAhead]);
    }
    if (const Cycle free_at = target->free_at(); waiting_ && free_at > now()) return wake_at(free_at);
  }
}

inline Cycle Inlet::pass_on(const Message& message) {
  Packet& packet = *message.packet();
  if (packet.progress.after_acquire) {
    packet.progress.after_acquire = false;
    target->invalidate();
  }
  packet.progress.is_far = message.label.is_far();
  outlets_[message.label.cluster()]->add_to_route(packet);
  const bool may_merge = merger && message.label.operation() == Operation::Read && !packet.hints.is_strong;
  const Cycle retry = may_merge ? offer_with_merging(packet, message) : target->offer(packet);
  if (retry != kTaken) Waypoint::remove_from_route(packet);
  return retry;
}

inline Cycle Inlet::offer_with_merging(Packet& packet, const Message& message) {
  ReadMerger::Group& group = merger->group_for(message);
  const bool joins = packet.progress.is_merged = merger->can_join(group, message);
  if (const Cycle retry = target->offer(packet); retry != kTaken) return retry;
  if (joins) {
    ++group.size;
  } else {
    group = merger->led_by(message, now());
  }
  return kTaken;
}

}  // namespace warpline::arch
