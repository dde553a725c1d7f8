// An island is a set of modules that call each other directly: a group of cores, a crossbar port, a memory channel.
// Islands meet only through messages, which take time. So each can run by itself up to its horizon, the first cycle
// in which a message might come that has not been sent yet: in any order or on any thread, with the same result.
#pragma once

#include <exception>

#include "arch/base/arena.h"
#include "arch/base/mailbox.h"
#include "arch/base/packet.h"
#include "arch/base/stage.h"

namespace warpline::arch {

// The observers of a GPU.
struct Audience {
  std::vector<Observer*> observers;
  Cycle launch_start = 0;

#ifdef WARPLINE_WITHOUT_OBSERVERS  // for scripts/bench, which measures what the hooks cost
  static constexpr bool present() { return false; }
#else
  bool present() const { return !observers.empty(); }
#endif
  Cycle in_launch(Cycle cycle) const { return cycle - std::min(cycle, launch_start); }
  template <class Method, class... Arguments>
  void tell(Method method, const Arguments&... arguments) const {
    for (Observer* observer : observers) (observer->*method)(arguments...);
  }
};

class alignas(64) Island {
 public:
  Island(Stage of_stage, u32 index, const Routes& routes, const Audience& of_gpu, Arena& shared);

  Cycle now() const { return now_; }
  const Cycle* clock() const { return &now_; }
  Cycle horizon() const { return horizon_; }

  // To a module of another stage.
  void send(const Message& message) { outbox_.push_back(message); }
  // To a module here. The island stops before then, so the host gets a turn in between.
  void send_here(const Message& message) {
    horizon_ = std::min(horizon_, message.at);
    outbox_.push_back(message);
  }
  // An island that awaits no answer from a later stage need not keep in step with it.
  void await_answer(Stage from) {
    ++awaited_[from];
    horizon_ = std::min(horizon_, now_ + round_trips_[from]);
  }
  void got_answer(Stage from) { --awaited_[from]; }

  // Something has been freed: modules that were refused with kNever try again.
  void unblock() {
    for (const u32 module : blocked_) wake(module, now_);
    blocked_.clear();
  }

  const Stage stage;
  const Audience& audience;
  Arena& arena;
  Counters counters;

 private:
  friend class Engine;
  friend class Module;

  struct Alarm {
    Cycle at;
    Module* module;
  };

  void wake(u32 module, Cycle at) {
    alarms_[module].at = std::min(alarms_[module].at, at);
    next_wake_ = std::min(next_wake_, at);
  }
  void run();
  void take_message();
  void tick_modules();
  Cycle due() const { return std::min(next_wake_, mailbox_.next_time()); }

  Cycle now_ = 0, horizon_ = 0, next_wake_ = kNever;
  std::vector<Alarm> alarms_;
  Mailbox mailbox_;
  std::vector<Message> outbox_;
  std::vector<u32> blocked_;
  std::array<u32, kStageCount> awaited_{};
  StageCycles round_trips_{};
  u32 index_;  // within its stage
  std::exception_ptr failure_;
};

// A part of the GPU. It sleeps until a message arrives, or until the cycle that it has asked to be woken in.
class Module : public sc_core::sc_module {
 public:
  Module(const sc_core::sc_module_name& name, Island& island);

  Island& island() const { return island_; }
  // A module is woken once, at the earliest cycle it asked for: `tick` must ask again for anything later.
  virtual void tick() {}
  virtual void receive(const Message&) {}
  // This message comes soon. The module may warm the host's caches for it, and change nothing.
  virtual void expect(const Message&) {}

 protected:
  Cycle now() const { return island_.now(); }
  Arena& arena() const { return island_.arena; }
  Counters& counters() const { return island_.counters; }
  const Audience& audience() const { return island_.audience; }

  void wake_at(Cycle at) {
    if (index_ == kUnlisted) [[unlikely]] {
      enlist();
    }
    island_.wake(index_, at);
  }
  // After a refusal by a MemoryPort.
  void retry_at(Cycle at) {
    wake_at(at);
    if (at == kNever) island_.blocked_.push_back(index_);
  }

 private:
  static constexpr u32 kUnlisted = ~0U;
  // Only modules that ever ask to be woken are looked at.
  void enlist();

  u32 index_ = kUnlisted;
  Island& island_;
};

}  // namespace warpline::arch
