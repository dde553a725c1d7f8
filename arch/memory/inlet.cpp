#include "arch/memory/inlet.h"

namespace warpline::arch {
namespace {

// How far down a queue the host's caches are warmed.
constexpr size_t kQueuedAhead = 12, kTagsAhead = 6;

}  // namespace

void Inlet::expect(const Message& message) {
  if (queues_[0].size() <= kTagsAhead) expect_turn(*message.packet);
}

void Inlet::expect_turn(const Packet& packet) {
  if (merger && packet.operation == Operation::Read) prefetch(&merger->group_for(packet));
  target->expect_request(packet);
}

void Inlet::receive(const Message& message) {
  if (!waiting_) {
    const Cycle retry = pass_on(*message.packet, message.at);
    if (retry == kTaken) return;
    retry_at(retry);
  }
  const u32 source = queues_.size() == 1 ? 0 : message.packet->cluster;
  boost::circular_buffer<Message>& queue = queues_[source];
  if (queue.full()) queue.set_capacity(2 * queue.size() + 16);
  queue.push_back(message);
  waiting_ |= u64{1} << source;
}

void Inlet::tick() {
  while (waiting_) {
    const u64 later = waiting_ & ~low_bits(last_served_ + 1);
    const u32 source = std::countr_zero(later ? later : waiting_);
    boost::circular_buffer<Message>& queue = queues_[source];
    if (const Cycle retry = pass_on(*queue.front().packet, queue.front().at); retry != kTaken) return retry_at(retry);
    queue.pop_front();
    last_served_ = source;
    if (queue.empty()) waiting_ &= ~(u64{1} << source);
    if (queue.size() > kQueuedAhead) prefetch(queue[kQueuedAhead].packet, sizeof(Packet));
    if (queue.size() > kTagsAhead) expect_turn(*queue[kTagsAhead].packet);
    if (const Cycle free_at = target->free_at(); waiting_ && free_at > now()) return wake_at(free_at);
  }
}

Cycle Inlet::pass_on(Packet& packet, Cycle arrival) {
  if (packet.after_acquire) {
    packet.after_acquire = false;
    target->invalidate();
  }
  if (!merger || packet.operation != Operation::Read || packet.hints.is_strong) return target->offer(packet);
  ReadMerger::Group& group = merger->group_for(packet);
  const bool joins = packet.is_merged = merger->can_join(group, packet, arrival);
  const ReadMerger::Group own = merger->led_by(packet, now());
  if (const Cycle retry = target->offer(packet); retry != kTaken) return retry;
  if (joins) {
    ++group.size;
  } else {
    group = own;
  }
  return kTaken;
}

}  // namespace warpline::arch
