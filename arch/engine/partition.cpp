#include "arch/engine/partition.h"

#include <fmt/format.h>

#include <stdexcept>

namespace warpline::arch {

Partition::Partition(const Place& place)
    : stage(place.stage), arena(place.arena), scratch_(&place.scratch), routes_(place.routes), index_(place.index) {
  for (Stage from = 0; from < kMaxStages; ++from) round_trips_[from] = routes_.round_trip(stage, from);
}

Endpoint Partition::endpoint_of(Component& component) {
  Partition& there = component.partition();
  const Cycle least_latency = &there == this ? 1 : routes_.latency(stage, there.stage);
  if (least_latency == kNever) throw std::logic_error(fmt::format("no route from stage {} to {}", stage, there.stage));
  Channel& channel = there.mailbox_.channel_from(join_words(index_, stage), local_arena);
  channel.least_latency = least_latency;
  channel.to_stage = there.stage;
  channel.to_partition = there.index_;
  const size_t receiver = std::ranges::find(there.receivers_, &component) - there.receivers_.begin();
  if (receiver == there.receivers_.size()) there.receivers_.push_back(&component);
  return {&channel, static_cast<u32>(receiver)};
}

void Partition::send_here(Component& to, Cycle at, u64 payload) {
  lookahead_ = std::min(lookahead_, at);
  send(endpoint_of(to), at, payload);
}

[[gnu::noinline]] void Partition::refuse_early_message(const Channel& channel, Cycle at) const {
  throw std::logic_error(fmt::format("in cycle {}, stage {} sent stage {} a message for cycle {}: its route takes {}",
                                     now_, stage, channel.to_stage, at, channel.least_latency));
}

[[gnu::noinline]] void Partition::open(Channel& channel) {
  if (!std::exchange(channel.has_news, true)) news_.push_back(&channel);
  if (channel.chunks.empty() || channel.next == channel.chunks.back()->room.end()) channel.add_chunk(*scratch_, arena);
  channel.end = channel.chunks.back()->room.end();
}

[[gnu::noinline]] void Partition::wake_blocked() {
  for (Clocked* component : blocked_) wheel_.set(*component, now_, now_);
  blocked_.clear();
}

StageMask Partition::awaited() const {
  StageMask stages = 0;
  for (Stage from = 0; from < kMaxStages; ++from) stages |= u32{awaited_[from] != 0} << from;
  return stages;
}

void Partition::run(ThreadScratch& scratch, const Partition* following) {
  scratch_ = &scratch;
  has_run_ = true;
  warmer_ = {};
  if (following) {
    wheel_.host_prefetch_ticks(lookahead_);
    for (Clocked* component : blocked_) component->host_prefetch_tick();
    warmer_ = {std::as_bytes(std::span(following, 1)), following->local_arena};
  }
  run_components(mailbox_.sorted(lookahead_, scratch).data());
  mailbox_.discard_before(lookahead_, scratch);
}

// In each cycle, messages come before ticks.
void Partition::run_components(const Message* const* next) {
  constexpr size_t kPayloadsAhead = Mailbox::kPadding - 1, kReceiversAhead = 10;
  const auto fetch_payload = [](const Message& soon) { host_prefetch(std::bit_cast<const void*>(soon.payload)); };
  const auto tell_receiver = [&](const Message& soon) {
    if (soon.at != kNever) receivers_[soon.receiver]->host_prefetch_message(soon);
  };
  if ((*next)->at != kNever) {
    for (size_t ahead = 0; ahead < kPayloadsAhead; ++ahead) fetch_payload(*next[ahead]);
    for (size_t ahead = 0; ahead < kReceiversAhead; ++ahead) tell_receiver(*next[ahead]);
  }
  for (;; ++next) {
    const Message& message = **next;
    while (wheel_.next() < std::min(message.at, lookahead_)) {
      now_ = wheel_.next();
      wheel_.tick_due([this] { host_prefetch_next(); });
    }
    if (message.at >= lookahead_) break;
    fetch_payload(*next[kPayloadsAhead]);
    tell_receiver(*next[kReceiversAhead]);
    host_prefetch_next();
    now_ = message.at;
    receivers_[message.receiver]->receive(message);
  }
}

}  // namespace warpline::arch
