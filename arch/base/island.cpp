#include "arch/base/island.h"

namespace warpline::arch {

Waypoint::Waypoint(Island& island) : number_(island.waypoints_.size()) { island.waypoints_.push_back(this); }

Island::Island(Stage of_stage, u32 index, const Routes& routes, const Audience& of_gpu, Arena& shared, Desk& desk)
    : stage(of_stage), audience(of_gpu), arena(shared), desk_(&desk), index_(index) {
  for (u32 from = 0; from < kStageCount; ++from) round_trips_[from] = routes.round_trip(stage, Stage(from));
}

Address Island::address_of(Part& part) {
  Island& there = part.island();
  Chute& chute = there.mailbox_.chute_from(join_words(index_, stage), quarters);
  chute.to_stage = there.stage;
  chute.to_island = there.index_;
  const size_t receiver = std::ranges::find(there.receivers_, &part) - there.receivers_.begin();
  if (receiver == there.receivers_.size()) there.receivers_.push_back(&part);
  return {&chute, Label::for_receiver(receiver)};
}

[[gnu::noinline]] void Island::send_here(Part& to, const Message& message) {
  horizon_ = std::min(horizon_, message.at);
  send(address_of(to), message);
}

[[gnu::noinline]] void Island::open(Chute& chute) {
  if (!std::exchange(chute.has_news, true)) news_.push_back(&chute);
  if (chute.chunks.empty() || chute.next == chute.chunks.back()->room.end()) chute.add_chunk(*desk_, arena);
  chute.end = chute.chunks.back()->room.end();
}

[[gnu::noinline]] void Island::wake_blocked() {
  for (Sleeper* part : blocked_) alarms_.set(*part, now_, now_);
  blocked_.clear();
}

StageMask Island::awaited() const {
  StageMask stages = 0;
  for (u32 from = 0; from < kStageCount; ++from) stages |= u32{awaited_[from] != 0} << from;
  return stages;
}

void Island::run(Desk& desk, const Island* following) {
  desk_ = &desk;
  if (relay_ && following) quarters.warm_now();
  if (following) {
    alarms_.expect_ticks(horizon_);
    for (Sleeper* part : blocked_) part->expect_tick();
  }
  const Messages messages = mailbox_.sorted(horizon_, desk);
  warmer_ = {};
  if (following) warmer_ = {std::as_bytes(std::span(following, 1)), following->quarters};
  if (relay_) {
    relay_->relay(messages);
  } else if (stage == kMemory && !messages.empty() && std::ranges::any_of(receivers_, &Part::has_backlog)) {
    run_with_backlogs(messages);
  } else {
    run_parts(messages.data());
  }
  mailbox_.discard_before(horizon_, desk);
}

// The memory side awaits no answers, so only `deliver_again` brings its horizon nearer.
void Island::run_with_backlogs(Messages messages) {
  const Cycle horizon = horizon_, last_arrival = messages.back()->at;
  on_time_ = low_bits(receivers_.size());
  for (size_t number = 0; number < receivers_.size(); ++number) {
    if (!receivers_[number]->has_backlog()) continue;
    receivers_[number]->queue_early(Mailbox::select(messages, u64{1} << number, *desk_));
    on_time_ ^= u64{1} << number;
  }
  for (;;) {
    run_parts(Mailbox::select(messages, on_time_, *desk_).data());
    if (std::exchange(horizon_, horizon) == horizon) break;
    messages = {std::ranges::upper_bound(messages, now_, {}, &Message::at), messages.end()};
  }
  now_ = std::max(now_, last_arrival);
}

void Island::deliver_again(const Message& first) {
  on_time_ |= u64{1} << first.label.receiver();
  horizon_ = now_ + 1;
}

// Most of what a message leads to was last touched long ago. Asking for it early overlaps the host's cache misses.
void Island::run_parts(const Message* const* next) {
  constexpr size_t kPacketsAhead = Mailbox::kPadding - 1, kPartsAhead = 12;
  // The memory side may leave a packet in a queue for long.
  const bool needs_packets = stage != kMemory;
  const auto expect = [&](const Message& soon) {
    if (soon.at != kNever) receivers_[soon.label.receiver()]->expect(soon);
  };
  if ((*next)->at != kNever) {
    for (size_t ahead = 0; ahead < kPacketsAhead && needs_packets; ++ahead) prefetch(next[ahead]->errand().address());
    for (size_t ahead = 0; ahead < kPartsAhead; ++ahead) expect(*next[ahead]);
  }
  for (;; ++next) {
    const Message& message = **next;
    while (alarms_.next() < std::min(message.at, horizon_)) {
      now_ = alarms_.next();
      alarms_.ring([this] { warm_next_island(); });
    }
    if (message.at >= horizon_) break;
    if (needs_packets) prefetch(next[kPacketsAhead]->errand().address());
    expect(*next[kPartsAhead]);
    warm_next_island();
    now_ = message.at;
    receivers_[message.label.receiver()]->receive(message);
  }
}

}  // namespace warpline::arch
