#include "arch/interconnect/input_queue.h"

namespace warpline::arch {
namespace {

// How far down a queue the host fetches what packets will need. It fetches the packets themselves twice as far.
constexpr u32 kQueuedAhead = 4;

}  // namespace

InputQueue::InputQueue(const sc_core::sc_module_name& name, ChipPartition& partition, Waypoint& output,
                       const isa::GlobalMemory& memory, u32 sources)
    : Module(name, partition), output_(output), memory_(memory), queues_(&local_arena()) {
  queues_.reserve(sources);
  while (queues_.size() < sources) queues_.emplace_back(local_arena());
}

[[gnu::flatten]] void InputQueue::receive(const Message& message) {
  const Arrival arrival{message.at, &Packet::in(message)};
  if (!waiting_) {
    const Cycle retry = pass_on(arrival);
    if (retry == kAccepted) return;
    retry_at(retry);
  }
  const u32 source = queues_.size() > 1 ? message.tag : 0;
  waiting_ |= u64{1} << source;
  queues_[source].push(arrival);
}

[[gnu::flatten]] void InputQueue::tick() {
  while (waiting_) {
    const u64 later = waiting_ & (~u64{1} << last_served_);
    const u32 source = std::countr_zero(later ? later : waiting_);
    Ring<Arrival>& queue = queues_[source];
    if (const Cycle retry = pass_on(queue.front()); retry != kAccepted) return retry_at(retry);
    queue.pop();
    last_served_ = source;
    if (queue.empty()) waiting_ &= ~(u64{1} << source);
    if (queue.size() > kQueuedAhead) {
      host_prefetch(queue[2 * kQueuedAhead].packet);
      host_prefetch_turn(*queue[kQueuedAhead].packet);
    }
    if (const Cycle free_at = target->free_at(); waiting_ && free_at > now()) return wake_at(free_at);
  }
}

Cycle InputQueue::pass_on(Arrival arrival) {
  Packet& packet = *arrival.packet;
  if (packet.progress.after_acquire) {
    packet.progress.after_acquire = false;
    target->invalidate();
  }
  const bool may_merge = coalescer && ReadCoalescer::may_merge(packet);
  const ReadCoalescer::Key key = may_merge ? coalescer->key_of(packet) : ReadCoalescer::Key{};
  const bool is_merged = may_merge && coalescer->can_join(key, arrival.at);
  packet.progress.is_merged = is_merged;
  packet.progress.may_share_response = is_merged && !coalescer->has_core(key);
  output_.add_to_route(packet);
  const Cycle retry = target->try_send(packet);
  if (retry != kAccepted) {
    Waypoint::remove_from_route(packet);
  } else if (may_merge) {
    coalescer->add(key, is_merged, arrival.at, now());
  }
  return retry;
}

void InputQueue::host_prefetch_message(const Message& message) {
  if (queues_[0].size() <= 2 * kQueuedAhead) host_prefetch_turn(Packet::in(message));
}

void InputQueue::host_prefetch_tick() {
  const Ring<Arrival>& queue = queues_[0];
  const u32 count = std::min(queue.size(), 2 * kQueuedAhead + 1);
  for (u32 place = 0; place < count; ++place) host_prefetch(queue[place].packet);
  for (u32 place = 0; place < std::min(count, kQueuedAhead + 1); ++place) host_prefetch_turn(*queue[place].packet);
}

void InputQueue::host_prefetch_turn(const Packet& packet) {
  target->host_prefetch_request(packet.segment, packet.sectors);
  if (!packet.data) return;
  host_prefetch_sectors(memory_.host(packet.address()), packet.sectors);
  host_prefetch_sectors(packet.data, packet.sectors);
}

}  // namespace warpline::arch
