#include "arch/base/engine.h"

#include <numeric>
#include <utility>

// SystemC's library refers to this; a program that has its own is free to define it.
extern "C" [[gnu::weak, gnu::visibility("default"), gnu::used]] int sc_main(int, char**) { return 1; }

namespace warpline::arch {

KernelContext::KernelContext() : context_(std::make_unique<sc_core::sc_simcontext>()) { make_current(); }

KernelContext::~KernelContext() {
  make_current();
  context_.reset();
  sc_core::sc_curr_simcontext = sc_core::sc_default_global_context = nullptr;
}

void KernelContext::make_current() {
  sc_core::sc_curr_simcontext = sc_core::sc_default_global_context = context_.get();
}

Engine::Engine(const sc_core::sc_module_name& name, const Routes& routes, double clock_mhz)
    : sc_module(name), routes_(routes), period_(std::round(1e6 / clock_mhz), sc_core::SC_PS) {
  SC_METHOD(on_wake);
  sensitive << start_;
  dont_initialize();
}

Island& Engine::add_island(Stage stage) {
  Members& members = stages_[stage];
  members.due.push_back(kNever);
  members.horizons.push_back(0);
  members.awaited.push_back(0);
  members.busy.resize(divide_up(members.due.size(), 64));
  return members.islands.emplace_back(stage, members.islands.size(), routes_, audience, arena, shares_[0].desk);
}

void Engine::run(u32 threads, const Turns& turns) {
  if (threads != shares_.size()) {
    workers_.reset();
    shares_.resize(threads);
    if (threads > 1) workers_ = std::make_unique<Workers>(threads, [this](u32 worker) { work(worker); });
  }
  turns_ = &turns;
  due_.fill(kNever);
  crossed_until_ = now_;
  for (u32 stage = 0; stage < kStageCount; ++stage) {
    for (Island& island : stages_[stage].islands) {
      island.horizon_ = now_;
      hand_over(island);
    }
    note_awaited(Stage(stage));
  }
  start_.notify(sc_core::SC_ZERO_TIME);
  sc_core::sc_start();
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  for (const Members& members : stages_) {
    for (const Island& island : members.islands) now_ = std::max(now_, island.now_ + 1);
  }
}

// SystemC would turn an exception into a report of its own, so it is carried around the kernel.
void Engine::on_wake() {
  try {
    bool has_moved = run_stage(kCores);
    turns_->after_cores();
    has_moved |= run_stage(kDispatch);
    has_moved |= run_stage(kClusterCaches);
    if (!has_moved || is_worth_crossing()) {
      crossed_until_ = due_[kCores];
      for (const Stage stage : {kRequestPorts, kMemory, kResponsePorts}) run_stage(stage);
    }
    if (workers_) even_out_chunks();
    const Cycle next = std::ranges::min(due_);
    if (next == kNever) return sc_core::sc_pause();
    now_ = next;
    turns_->between_rounds();
    const u64 time = sc_core::sc_time_stamp().value();
    next_trigger(sc_core::sc_time::from_value(std::max<u64>(time, now_ * period_.value()) - time));
  } catch (...) {
    failure_ = std::current_exception();
    sc_core::sc_pause();
  }
}

// While cores take short turns with their cluster's caches, the far side of the crossbar waits for a long one.
bool Engine::is_worth_crossing() const {
  return turns_->keep_in_step || due_[kCores] >= crossed_until_ + routes_.round_trip(kCores, kResponsePorts);
}

void Engine::choose_islands(Stage stage) {
  chosen_.clear();
  Cycle limit = now_ + longest_lead;
  if (due_[stage] >= limit) return;
  const StageCycles arrivals = routes_.earliest_arrivals(stage, due_, awaited_);
  for (u32 from = 0; from < stage; ++from) limit = std::min(limit, arrivals[from]);
  // A core that is well ahead of the last waits until it can take a long step.
  const Cycle ahead = stage == kCores ? due_[stage] + routes_.round_trip(kCores, kResponsePorts) / 2 : kNever;
  Members& members = stages_[stage];
  due_[stage] = kNever;
  for (size_t word = 0; word < members.busy.size(); ++word) {
    for (const u32 bit : Bits(members.busy[word])) {
      const size_t index = 64 * word + bit;
      Cycle horizon = limit;
      for (const u32 from : Bits<u32>(members.awaited[index])) horizon = std::min(horizon, arrivals[from]);
      if (members.due[index] < horizon && members.horizons[index] <= ahead) {
        chosen_.push_back(&members.islands[index]);
        chosen_.back()->horizon_ = horizon;
      } else {
        due_[stage] = std::min(due_[stage], members.due[index]);
      }
    }
  }
}

// Returns whether any island ran.
bool Engine::run_stage(Stage stage) {
  choose_islands(stage);
  if (chosen_.empty()) return false;
  run_chosen();
  note_awaited(stage);
  return true;
}

void Engine::run_chosen() {
  constexpr size_t kWorthSharing = 4;
  if (!workers_ || chosen_.size() < kWorthSharing) {
    if (reverse_order) std::ranges::reverse(chosen_);
    for (size_t i = 0; i < chosen_.size(); ++i) {
      chosen_[i]->run(shares_[0].desk, i + 1 < chosen_.size() ? chosen_[i + 1] : nullptr);
      hand_over(*chosen_[i]);
    }
    return;
  }
  for (Share& share : shares_) share.islands.clear(), share.next = 0;
  for (Island* island : chosen_) shares_[island->index_ % shares_.size()].islands.push_back(island);
  workers_->run();
  for (Island* island : chosen_) {
    if (island->failure_) std::rethrow_exception(island->failure_);
    hand_over(*island);
  }
}

void Engine::work(u32 worker) {
  size_t turn = 0;
  const auto claim = [&]() -> Island* {
    for (; turn < shares_.size(); ++turn) {
      Share& share = shares_[(worker + turn) % shares_.size()];
      if (const size_t place = share.next++; place < share.islands.size()) return share.islands[place];
    }
    return nullptr;
  };
  for (Island *island = claim(), *following; island; island = following) {
    // Only of its own share does a worker keep one back.
    following = turn == 0 && shares_[worker].next + 1 < shares_[worker].islands.size() ? claim() : nullptr;
    try {
      island->run(shares_[worker].desk, following);
    } catch (...) {
      island->failure_ = std::current_exception();
    }
    if (!following) following = claim();
  }
}

// Notes when an island that has run is next due, and when those are that it has sent to.
void Engine::hand_over(Island& from) {
  const auto note = [&](Stage stage, u32 island, Cycle at) {
    Cycle& due = stages_[stage].due[island];
    due = std::min(due, at);
    stages_[stage].busy[island / 64] |= u64{at != kNever} << island % 64;
    due_[stage] = std::min(due_[stage], at);
  };
  Members& members = stages_[from.stage];
  members.due[from.index_] = kNever;
  members.busy[from.index_ / 64] &= ~(u64{1} << from.index_ % 64);
  members.horizons[from.index_] = from.horizon_;
  members.awaited[from.index_] = from.awaited();
  note(from.stage, from.index_, from.due());
  for (Chute* chute : from.news_) {
    chute->has_news = false;
    chute->end = chute->next;
    chute->mailbox->watch(*chute);
    note(chute->to_stage, chute->to_island, chute->earliest);
  }
  from.news_.clear();
  from.desk_ = &shares_[0].desk;
}

void Engine::note_awaited(Stage stage) {
  const StageMask assumed = turns_->keep_in_step ? low_bits(kStageCount) : 0;
  awaited_[stage] = std::reduce(stages_[stage].awaited.begin(), stages_[stage].awaited.end(), assumed, std::bit_or());
}

// One worker may keep freeing the chunks that another has filled.
void Engine::even_out_chunks() {
  const auto [poorest, richest] =
      std::ranges::minmax_element(shares_, {}, [](const Share& share) { return share.desk.free_chunks.size(); });
  std::vector<Chunk*>&to = poorest->desk.free_chunks, &from = richest->desk.free_chunks;
  for (; from.size() > 2 * to.size() + 1; from.pop_back()) to.push_back(from.back());
}

Counters Engine::take_counters() {
  Counters total;
  for (Members& members : stages_) {
    for (Island& island : members.islands) total += std::exchange(island.counters, {});
  }
  return total;
}

}  // namespace warpline::arch
