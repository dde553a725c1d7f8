#include "arch/memory/inlet.h"

namespace warpline::arch {
namespace {

// How far down a queue the host's caches are warmed.
constexpr u32 kQueuedAhead = 10;

}  // namespace

void Inlet::end_of_elaboration() {
  auto* cache = dynamic_cast<Cache*>(target[0]);
  if (cache && cache->level() == Level::L2) slice_ = cache;
}

[[gnu::flatten]] void Inlet::expect(const Message& message) {
  if (queues_[0].size() <= kQueuedAhead) expect_turn(message);
}

void Inlet::expect_turn(const Message& message) {
  if (!is_plain_read(message.label) || recent_misses_) prefetch(message.packet());
  if (slice_) slice_->expect_request(message);
}

[[gnu::flatten]] void Inlet::receive(const Message& message) {
  if (!waiting_) {
    const Cycle retry = pass_on(message);
    if (retry == kTaken) return;
    retry_at(retry);
  }
  const u32 source = queues_.size() == 1 ? 0 : message.label.cluster();
  queues_[source].push(message);
  waiting_ |= u64{1} << source;
}

[[gnu::flatten]] void Inlet::tick() {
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
    if (const Cycle free_at = slice_ ? slice_->free_at() : target->free_at(); waiting_ && free_at > now())
      return wake_at(free_at);
  }
}

Cycle Inlet::pass_on(const Message& message) {
  if (const Cycle retry = slice_ ? slice_->refusal_for(false) : kTaken; retry != kTaken) return retry;
  const Label label = message.label;
  const bool is_plain = is_plain_read(label);
  const bool may_merge =
      merger && (is_plain || (label.operation() == Operation::Read && !message.packet()->hints.is_strong));
  ReadMerger::Group* group = may_merge ? &merger->group_for(message) : nullptr;
  const bool joins = group && merger->can_join(*group, message);
  if (const Cycle ready = is_plain ? slice_->take_plain_read(label, joins) : kNever; ready != kNever) {
    outlets_[label.cluster()]->send({ready, message.number, label.for_answer()});
    recent_misses_ <<= 1;
  } else if (const Cycle retry = offer(message, joins); retry != kTaken) {
    return retry;
  }
  if (joins) {
    ++group->size;
  } else if (group) {
    *group = merger->led_by(message, now());
  }
  return kTaken;
}

[[gnu::noinline]] Cycle Inlet::offer(const Message& message, bool is_merged) {
  Packet& packet = *message.packet();
  if (packet.progress.after_acquire) {
    packet.progress.after_acquire = false;
    target->invalidate();
  }
  packet.progress.is_far = message.label.is_far();
  packet.progress.is_merged = is_merged;
  outlets_[message.label.cluster()]->add_to_route(packet);
  const Cycle retry = target->offer(packet);
  if (retry != kTaken) Waypoint::remove_from_route(packet);
  recent_misses_ = recent_misses_ << 1 | 1;
  return retry;
}

}  // namespace warpline::arch
