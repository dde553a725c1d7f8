#include "arch/memory/inlet.h"

#include "arch/memory/crossbar.h"

namespace warpline::arch {
namespace {

// How far down a queue the host's caches are warmed.
constexpr u32 kQueuedAhead = 4;
// A queue this long seldom runs dry within a round.
constexpr u32 kBacklog = 24;

}  // namespace

void Inlet::serve(Cache& slice) {
  target(slice);
  slice_ = &slice;
}

void Inlet::note_recalls(std::span<const BlockRange> recalled) {
  recalled_ = recalled;
  takes_plain_reads_ = recalled.empty() && slice_ && slice_->serves_plain_reads();
}

Inlet::Arrival Inlet::prepare(const Message& message) const {
  return {message, slice_ ? slice_->set_of(message.label) : 0,
          merger ? merger->key_of(message.label) : ReadMerger::Key{}};
}

void Inlet::expect(const Message& message) {
  if (queues_[0].size() <= kQueuedAhead && needs_packet(message)) expect_first(message);
}

[[gnu::noinline, gnu::flatten]] void Inlet::expect_first(const Message& message) {
  if (!message.has_ticket()) prefetch(message.packet());
  if (slice_) slice_->expect_request(message);
}

void Inlet::expect_tick() {
  const Ring<Arrival>& queue = queues_[0];
  for (u32 place = 0; place <= kQueuedAhead && place < queue.size(); ++place) expect_turn(queue[place]);
}

void Inlet::expect_turn(const Arrival& arrival) {
  if (slice_) slice_->expect_set(arrival.set);
  if (merger) merger->expect(arrival.key);
  if (arrival.has_ticket() || !needs_packet(arrival)) return;
  prefetch(arrival.packet());
  if (slice_) slice_->expect_bytes(arrival);
}

[[gnu::flatten]] void Inlet::receive(const Message& message) {
  if (!waiting_) return receive_first(message);
  const Arrival arrival = prepare(message);
  // `expect` does nothing while the queue is long, and it may have shrunk since.
  if (recent_misses_ && queues_[0].size() <= kQueuedAhead) expect_turn(arrival);
  enqueue(arrival);
}

[[gnu::noinline, gnu::flatten]] void Inlet::receive_first(const Message& message) {
  const Arrival arrival = prepare(message);
  const Cycle retry = pass_on(arrival);
  if (retry == kTaken) return;
  retry_at(retry);
  enqueue(arrival);
}

// With several queues, whose turn it is depends on what has arrived.
bool Inlet::has_backlog() const { return !takes_turns_ && queues_[0].size() >= kBacklog; }

[[gnu::flatten]] void Inlet::queue_early(Messages messages) {
  Ring<Arrival>& queue = queues_[0];
  for (const Message* message : messages) queue.push(prepare(*message));
}

void Inlet::enqueue(const Arrival& arrival) {
  const u32 source = arrival.label.cluster() & all_if(takes_turns_);
  waiting_ |= u64{1} << source;
  queues_[source].push(arrival);
}

// Most inlets have one queue, and get code that does not choose among them.
[[gnu::flatten]] void Inlet::tick() { takes_turns_ ? serve_queues(true) : serve_queues(false); }

void Inlet::serve_queues(bool takes_turns) {
  while (waiting_) {
    const u64 later = waiting_ & (~u64{1} << last_served_);
    const u32 source = takes_turns ? std::countr_zero(later ? later : waiting_) : 0;
    Ring<Arrival>& queue = queues_[source];
    if (const Cycle retry = pass_on(queue.front()); retry != kTaken) return retry_at(retry);
    queue.pop();
    if (takes_turns) last_served_ = source;
    if (!queue.empty() && queue.front().at > now()) [[unlikely]] {
      island().deliver_again(queue.front());
      queue.clear();
    }
    if (queue.size() > kQueuedAhead) {
      prefetch(&queue[2 * kQueuedAhead]);
      expect_turn(queue[kQueuedAhead]);
    } else if (queue.empty()) {
      waiting_ &= ~(u64{1} << source);
    }
    if (const Cycle free_at = slice_ ? slice_->free_at() : target->free_at(); waiting_ && free_at > now())
      return wake_at(free_at);
  }
}

Cycle Inlet::pass_on(const Arrival& arrival) {
  if (!slice_) return offer(arrival);
  if (const Cycle retry = slice_->refusal_for(false); retry != kTaken) return retry;
  const Label label = arrival.label;
  if (!is_plain_read(label) || !slice_->find_plain_read(label, arrival.set)) return offer(arrival);
  bool is_merged = false;
  if (merger) merger->add(arrival.key, label, is_merged = merger->can_join(arrival.key, arrival), now());
  const Cycle ready = slice_->serve_plain_read(label, is_merged);
  static_cast<Outlet*>(outlets_[label.cluster()])->send({ready, arrival.number, label.for_answer()});
  recent_misses_ <<= 1;
  return kTaken;
}

[[gnu::noinline, gnu::flatten]] Cycle Inlet::offer(const Arrival& arrival) {
  const Label label = arrival.label;
  const bool has_ticket = arrival.has_ticket();
  if (has_ticket && !recalled_.empty()) make_up_for_recall(arrival);
  Packet& packet = has_ticket ? stand_ins_.take(arrival) : *arrival.packet();
  // Stores that miss the host's caches soon hold up all others.
  if (label.has_data() && label.operation() == Operation::Read) expect_sectors(packet.data, label.sectors());
  const bool may_merge = merger && label.operation() == Operation::Read && !packet.hints.is_strong;
  const bool is_merged = may_merge && merger->can_join(arrival.key, arrival);
  if (packet.progress.after_acquire) {
    packet.progress.after_acquire = false;
    target->invalidate();
  }
  packet.progress.is_far = label.is_far();
  packet.progress.is_merged = is_merged;
  if (!has_ticket) outlets_[label.cluster()]->add_to_route(packet);
  const Cycle retry = slice_ ? slice_->serve_at_l2(packet, arrival.set) : target->offer(packet);
  if (retry != kTaken) {
    has_ticket ? stand_ins_.give_back(packet) : Waypoint::remove_from_route(packet);
  } else if (may_merge) {
    merger->add(arrival.key, label, is_merged, now());
  }
  recent_misses_ = recent_misses_ << 1 | 1;
  return retry;
}

// If the slice then refuses, this is done again.
[[gnu::noinline]] void Inlet::make_up_for_recall(const Message& read) const {
  const u32 block = read.label.block();
  if (std::ranges::none_of(recalled_, [&](BlockRange blocks) { return blocks.holds(block); })) return;
  read.errand().ticket().take_bytes(read.label.sectors(), slice_->memory_at(block));
}

}  // namespace warpline::arch
