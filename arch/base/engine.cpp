#include "arch/base/engine.h"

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
  for (Members& members : stages_) {
    for (Island& island : members.islands) {
      island.horizon_ = now_;
      hand_over(island);
    }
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
    run_stage(kCores);
    turns_->after_cores();
    for (u32 stage = kCores + 1; stage < kStageCount; ++stage) run_stage(Stage(stage));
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

void Engine::choose_islands(Stage stage) {
  chosen_.clear();
  Cycle limit = now_ + longest_lead;
  if (due_[stage] >= limit) return;
  const StageCycles arrivals = routes_.earliest_arrivals(stage, due_);
  for (u32 from = 0; from < stage; ++from) limit = std::min(limit, arrivals[from]);
  // A core that is well ahead of the last waits until it can take a long step.
  const Cycle ahead = stage == kCores ? due_[stage] + routes_.round_trip(kCores, kResponsePorts) / 2 : kNever;
  Members& members = stages_[stage];
  due_[stage] = kNever;
  for (size_t index = 0; index < members.due.size(); ++index) {
    const Cycle due = members.due[index];
    if (due < limit && members.islands[index].horizon_ <= ahead) {
      Island& island = members.islands[index];
      Cycle horizon = limit;
      for (u32 from = stage + 1; from < kStageCount; ++from) {
        if (island.awaited_[from]) horizon = std::min(horizon, arrivals[from]);
      }
      if (due < horizon) {
        island.horizon_ = horizon;
        chosen_.push_back(&island);
        continue;
      }
    }
    due_[stage] = std::min(due_[stage], due);
  }
}

void Engine::run_stage(Stage stage) {
  constexpr size_t kWorthSharing = 4;
  choose_islands(stage);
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
    due_[stage] = std::min(due_[stage], at);
  };
  stages_[from.stage].due[from.index_] = kNever;
  note(from.stage, from.index_, from.due());
  for (Chute* chute : from.news_) {
    chute->has_news = false;
    note(chute->to_stage, chute->to_island, chute->earliest);
  }
  from.news_.clear();
  from.desk_ = &shares_[0].desk;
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
