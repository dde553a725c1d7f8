#include "arch/core/async/mbarrier_unit.h"

#include "isa/exec/mbarrier.h"

namespace warpline::arch {

ReadyCycle MbarrierUnit::issue(Wave& wave, isa::Warp& warp, isa::Access& access) {
  const isa::Instruction& in = *wave.next->in;
  ++counters()[Counter::MbarrierOperations];
  if (in.has("async") && wave.copies.in_flight()) {
    keep(arrivals_, wave, warp, access, kNever);
    return ReadyCycle::pending(Stall::Mbarrier);
  }
  perform(in, warp, access);
  if (in.kind == isa::Kind::Atomic) note_write(*warp.block);
  const Cycle patience = wave.warp_count == 1 ? patience_of(in, warp, access) : 0;
  if (patience == 0) return {result_cycle(), Stall::Mbarrier};
  keep(tests_, wave, warp, access, now() + patience);
  wake_at(now() + patience);
  return ReadyCycle::pending(Stall::Mbarrier);
}

void MbarrierUnit::perform(const isa::Instruction& in, isa::Warp& warp, isa::Access& access) {
  if (observers().any())
    observers().notify(&Observer::accessed, AccessEvent{observers().in_launch(now()), warp, in, access, 0, 0});
  if (access.in(isa::Space::Shared)) isa::perform_shared(in, *warp.block, access);
}

Cycle MbarrierUnit::result_cycle() {
  return unit_.reserve(now(), Throughput::cost_of(config_.mbarrier.cycles)) + config_.shared.latency;
}

// A try_wait is suspended if all its lanes wait for one mbarrier, and the warp has nothing else to run.
Cycle MbarrierUnit::patience_of(const isa::Instruction& in, const isa::Warp& warp, const isa::Access& access) const {
  if (in.kind != isa::Kind::Load || !in.is("mbarrier.try_wait") || isa::lanes_past_phase(access)) return 0;
  if (access.in(isa::Space::Shared) != access.active) return 0;
  if (std::ranges::count(warp.flow.parked(), isa::Path::Wait::None, &isa::Path::wait)) return 0;
  const u32 first = std::countr_zero(access.active);
  for (const u32 lane : Bits(access.active)) {
    if (access.address[lane] != access.address[first]) return 0;
  }
  constexpr size_t kTimeLimit = 3;  // among its sources, in nanoseconds
  const Cycle most = config_.mbarrier.suspend_cycles;
  if (in.src.size() <= kTimeLimit) return most;
  return std::min(most, static_cast<Cycle>(warp.row(in.src[kTimeLimit])[first] * config_.clock_mhz / 1000));
}

void MbarrierUnit::keep(KeptList& list, Wave& wave, isa::Warp& warp, const isa::Access& access, Cycle due) {
  if (spare_.empty()) spare_.emplace_back();
  list.splice(list.end(), spare_, spare_.begin());
  Kept& kept = list.back() = {&wave, &warp, wave.next, now(), due, wave.copies.in_flight(), access};
  std::copy_n(access.data, kept.rows.size(), kept.rows.begin());
  kept.access.data = kept.rows.data();
  ++wave.loads_in_flight;
}

void MbarrierUnit::finish(KeptList& list, KeptList::iterator kept) {
  spare_.splice(spare_.begin(), list, kept);
  const isa::Instruction& in = *kept->decoded->in;
  Wave& wave = *kept->wave;
  isa::Warp& warp = *kept->warp;
  partition().count_for(wave.launch);
  perform(in, warp, kept->access);
  isa::finish_access(in, warp, kept->access);
  wave.scoreboard.set_results(*kept->decoded, {result_cycle(), Stall::Mbarrier});
  if (kept->decoded->acquires) ordering->acquire();
  if (in.kind == isa::Kind::Atomic) note_write(*warp.block);
  --wave.loads_in_flight;
  if (&list == &tests_ || wave.state == Wave::State::Ending)
    schedulers[wave.scheduler]->resume(wave, {now(), Stall::Mbarrier});
}

void MbarrierUnit::note_write(const isa::Block& block) {
  for (auto next = tests_.begin(); next != tests_.end();) {
    const auto test = next++;
    if (test->warp->block != &block) continue;
    const u32 lane = std::countr_zero(test->access.active);
    const u8 top_byte = block.shared[test->access.address[lane] + sizeof(u64) - 1];
    if (top_byte >> 7 != test->rows[isa::Mbarrier::kAwaitedRow][lane] >> 31) finish(tests_, test);
  }
}

void MbarrierUnit::note_copy_ended(const Wave& wave, Cycle issued, Cycle at) {
  for (Kept& arrival : arrivals_) {
    if (arrival.wave != &wave || issued > arrival.issued || --arrival.copies_left > 0) continue;
    wake_at(arrival.due = std::max(at, now()));
  }
}

void MbarrierUnit::tick() {
  for (KeptList* list : {&arrivals_, &tests_}) {
    for (auto next = list->begin(); next != list->end();) {
      const auto kept = next++;
      kept->due <= now() ? finish(*list, kept) : wake_at(kept->due);
    }
  }
}

Cycle MbarrierUnit::fence() {
  return unit_.reserve(now(), Throughput::cost_of(config_.mbarrier.fence_cycles)) + config_.mbarrier.fence_latency;
}

}  // namespace warpline::arch
