#include "arch/engine/engine.h"

#include <ctime>
#include <numeric>
#include <utility>

// SystemC's library refers to this; a program that has its own is free to define it.
extern "C" [[gnu::weak, gnu::visibility("default"), gnu::used]] int sc_main(int, char**) { return 1; }

namespace warpline::arch {
namespace {

ThreadGovernor::Seconds read_clock(clockid_t clock = CLOCK_MONOTONIC) {
  timespec time{};
  clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace

SimulationContext::SimulationContext() : context_(std::make_unique<sc_core::sc_simcontext>()) { make_current(); }

SimulationContext::~SimulationContext() {
  make_current();
  context_.reset();
  sc_core::sc_curr_simcontext = sc_core::sc_default_global_context = nullptr;
}

void SimulationContext::make_current() {
  sc_core::sc_curr_simcontext = sc_core::sc_default_global_context = context_.get();
}

Engine::Engine(const sc_core::sc_module_name& name, const Routes& routes, double clock_mhz)
    : sc_module(name), routes_(routes), period_(std::round(1e6 / clock_mhz), sc_core::SC_PS) {
  SC_METHOD(on_wake);
  sensitive << start_;
  dont_initialize();
}

Partition& Engine::adopt(std::unique_ptr<Partition> partition) {
  Members& members = stages_[partition->stage];
  members.due.push_back(kNever);
  members.lookaheads.push_back(0);
  members.awaited.push_back(0);
  members.busy.resize(divide_up(members.due.size(), 64));
  return *members.partitions.emplace_back(std::move(partition));
}

// Shares are never dropped, since their chunks may be in use.
void Engine::use_threads(u32 count) {
  if (count == (workers_ ? workers_->count() : 1)) return;
  workers_ = count > 1 ? std::make_unique<Workers>(count) : nullptr;
  shares_.resize(std::max<size_t>(shares_.size(), count));
}

void Engine::consult_governor() {
  const ThreadGovernor::Seconds time = read_clock(), running = read_clock(CLOCK_THREAD_CPUTIME_ID);
  governor_->note(time - std::exchange(consulted_, time), running - std::exchange(running_then_, running));
  use_threads(governor_->count());
}

bool Engine::run(u32 threads, const Turns& turns) {
  if (threads) governor_.reset();
  if (!threads && !governor_) governor_.emplace(Workers(0).count());
  use_threads(governor_ ? governor_->count() : std::min(threads, kMostThreads));
  if (governor_) consulted_ = read_clock(), running_then_ = read_clock(CLOCK_THREAD_CPUTIME_ID);
  turns_ = &turns;
  due_.fill(kNever);
  distant_until_ = now_;
  for (Stage stage = 0; stage < kMaxStages; ++stage) {
    for (const auto& partition : stages_[stage].partitions) {
      partition->lookahead_ = now_;
      hand_over(*partition);
    }
    note_awaited(stage);
  }
  start_.notify(sc_core::SC_ZERO_TIME);
  sc_core::sc_start();
  if (governor_) consult_governor();
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  for (const Members& members : stages_) {
    for (const auto& partition : members.partitions) now_ = std::max(now_, partition->now_ + 1);
  }
  return std::ranges::min(due_) == kNever;
}

// SystemC would turn an exception into a report of its own, so it is carried around the kernel.
void Engine::on_wake() {
  try {
    bool has_moved = false;
    Stage stage = 0;
    for (; stage < routes_.first_distant_stage; ++stage) has_moved |= run_stage(stage);
    if (!has_moved || is_worth_running_distant_stages()) {
      distant_until_ = due_[0];
      for (; stage < kMaxStages; ++stage) run_stage(stage);
    }
    if (shares_.size() > 1) even_out_chunks();
    const Cycle next = std::ranges::min(due_);
    if (next == kNever) return sc_core::sc_pause();
    now_ = std::min(next, stop_at);
    turns_->between_rounds();
    now_ = std::min(next, stop_at);
    if (now_ == stop_at) return sc_core::sc_pause();
    const u64 time = sc_core::sc_time_stamp().value();
    next_trigger(sc_core::sc_time::from_value(std::max<u64>(time, now_ * period_.value()) - time));
  } catch (...) {
    failure_ = std::current_exception();
    sc_core::sc_pause();
  }
}

bool Engine::is_worth_running_distant_stages() const {
  return turns_->keep_in_step || due_[0] >= distant_until_ + routes_.longest_trip();
}

void Engine::choose_partitions(Stage stage) {
  chosen_.clear();
  Cycle limit = std::min(now_ + longest_lead, stop_at);
  if (due_[stage] >= limit) return;
  const StageCycles arrivals = routes_.earliest_arrivals(stage, due_, awaited_);
  for (u32 from = 0; from < stage; ++from) limit = std::min(limit, arrivals[from]);
  // A partition of the first stage that is well ahead of the last waits until it can take a long step.
  const Cycle ahead = stage == 0 ? due_[stage] + routes_.longest_trip() / 2 : kNever;
  Members& members = stages_[stage];
  due_[stage] = kNever;
  for (size_t word = 0; word < members.busy.size(); ++word) {
    for (const u32 bit : Bits(members.busy[word])) {
      const size_t index = 64 * word + bit;
      Cycle lookahead = limit;
      for (const u32 from : Bits<u32>(members.awaited[index])) lookahead = std::min(lookahead, arrivals[from]);
      if (members.due[index] < lookahead && members.lookaheads[index] <= ahead) {
        chosen_.push_back(members.partitions[index].get());
        chosen_.back()->lookahead_ = lookahead;
      } else {
        due_[stage] = std::min(due_[stage], members.due[index]);
      }
    }
  }
}

// Returns whether any partition ran.
bool Engine::run_stage(Stage stage) {
  choose_partitions(stage);
  if (chosen_.empty()) return false;
  run_chosen(stage);
  note_awaited(stage);
  return true;
}

void Engine::run_chosen(Stage stage) {
  constexpr size_t kFewestToShare = 4;
  constexpr ThreadGovernor::Seconds kWorthSharing{8e-6};
  if (chosen_.size() < kFewestToShare || (turns_->in_order >> stage & 1)) return run_in_order();
  if (!governor_) return workers_ ? run_shared(nullptr) : run_in_order();
  const ThreadGovernor::Seconds start = read_clock();
  ThreadGovernor::Seconds &cost = stages_[stage].cost, latest = cost;
  if (workers_ && cost * chosen_.size() >= kWorthSharing) {
    run_shared(&latest);
  } else {
    run_in_order();
    latest = (read_clock() - start) / chosen_.size();
  }
  cost += (latest - cost) / 4;
  if (start - consulted_ >= ThreadGovernor::kPeriod) consult_governor();
}

void Engine::run_in_order() {
  if (reverse_order) std::ranges::reverse(chosen_);
  for (size_t i = 0; i < chosen_.size(); ++i) {
    chosen_[i]->run(shares_[0].scratch, i + 1 < chosen_.size() ? chosen_[i + 1] : nullptr);
    hand_over(*chosen_[i]);
  }
}

void Engine::run_shared(ThreadGovernor::Seconds* cost) {
  for (Share& share : shares_) share.partitions.clear(), share.next = 0;
  for (Partition* partition : chosen_) shares_[partition->index_ % workers_->count()].partitions.push_back(partition);
  const ThreadGovernor::Seconds start = read_clock();
  workers_->run([&](u32 worker) {
    const size_t count = work(worker);
    if (worker == 0 && count && cost) *cost = (read_clock() - start) / count;
  });
  for (Partition* partition : chosen_) {
    if (partition->failure_) std::rethrow_exception(partition->failure_);
    hand_over(*partition);
  }
}

size_t Engine::work(u32 worker) {
  size_t turn = 0, count = 0;
  const auto claim = [&]() -> Partition* {
    for (; turn < shares_.size(); ++turn) {
      Share& share = shares_[(worker + turn) % shares_.size()];
      if (const size_t place = share.next++; place < share.partitions.size()) return share.partitions[place];
    }
    return nullptr;
  };
  for (Partition *partition = claim(), *following; partition; partition = following, ++count) {
    // Only of its own share does a worker keep one back.
    following = turn == 0 && shares_[worker].next + 1 < shares_[worker].partitions.size() ? claim() : nullptr;
    try {
      partition->run(shares_[worker].scratch, following);
    } catch (...) {
      partition->failure_ = std::current_exception();
    }
    if (!following) following = claim();
  }
  return count;
}

// Notes when a partition that has run is next due, and when those are that it has sent to.
void Engine::hand_over(Partition& from) {
  const auto note = [&](Stage stage, u32 partition, Cycle at) {
    Cycle& due = stages_[stage].due[partition];
    due = std::min(due, at);
    stages_[stage].busy[partition / 64] |= u64{at != kNever} << partition % 64;
    due_[stage] = std::min(due_[stage], at);
  };
  Members& members = stages_[from.stage];
  members.due[from.index_] = kNever;
  members.busy[from.index_ / 64] &= ~(u64{1} << from.index_ % 64);
  members.lookaheads[from.index_] = from.lookahead_;
  members.awaited[from.index_] = from.awaited();
  note(from.stage, from.index_, from.due());
  for (Channel* channel : from.news_) {
    channel->has_news = false;
    channel->end = channel->next;
    channel->mailbox->watch(*channel);
    note(channel->to_stage, channel->to_partition, channel->earliest);
  }
  from.news_.clear();
  from.scratch_ = &shares_[0].scratch;
}

void Engine::note_awaited(Stage stage) {
  const StageMask assumed = turns_->keep_in_step ? low_bits(kMaxStages) : 0;
  awaited_[stage] = std::reduce(stages_[stage].awaited.begin(), stages_[stage].awaited.end(), assumed, std::bit_or());
}

// One worker may keep freeing the chunks that another has filled.
void Engine::even_out_chunks() {
  const auto [poorest, richest] =
      std::ranges::minmax_element(shares_, {}, [](const Share& share) { return share.scratch.free_chunks.size(); });
  std::vector<Chunk*>&to = poorest->scratch.free_chunks, &from = richest->scratch.free_chunks;
  for (; from.size() > 2 * to.size() + 1; from.pop_back()) to.push_back(from.back());
}

}  // namespace warpline::arch
