#include "arch/base/island.h"

namespace warpline::arch {

Module::Module(const sc_core::sc_module_name& name, Island& island) : sc_module(name), island_(island) {}

[[gnu::noinline]] void Module::enlist() {
  index_ = island_.alarms_.size();
  island_.alarms_.push_back({kNever, this});
}

Island::Island(Stage of_stage, u32 index, const Routes& routes, const Audience& of_gpu, Arena& shared)
    : stage(of_stage), audience(of_gpu), arena(shared), index_(index) {
  for (u32 from = 0; from < kStageCount; ++from) round_trips_[from] = routes.round_trip(stage, Stage(from));
}

void Island::run() {
  mailbox_.sort();
  while (due() < horizon_) {
    if (mailbox_.next_time() <= next_wake_) {
      take_message();
    } else {
      tick_modules();
    }
  }
}

// Most of what a message leads to was last touched long ago. Asking for it early overlaps the host's cache misses.
void Island::take_message() {
  constexpr size_t kPacketsAhead = 16, kModulesAhead = 8;
  if (const Message* later = mailbox_.ahead(kPacketsAhead)) prefetch(later->packet, sizeof(Packet));
  if (const Message* soon = mailbox_.ahead(kModulesAhead)) soon->to->expect(*soon);
  const Message& message = mailbox_.take();
  now_ = message.at;
  message.to->receive(message);
}

void Island::tick_modules() {
  now_ = std::max(now_, next_wake_);
  next_wake_ = kNever;
  for (size_t index = 0; index < alarms_.size(); ++index) {  // NOLINT(modernize-loop-convert): a tick may add one
    Alarm& alarm = alarms_[index];
    if (alarm.at <= now_) {
      alarm.at = kNever;
      alarm.module->tick();
    } else {
      next_wake_ = std::min(next_wake_, alarm.at);
    }
  }
}

}  // namespace warpline::arch
