// An island is a set of modules that call each other directly: a group of cores, a cluster's port, a memory channel.
// Islands meet only through messages, which take at least one window of cycles. So each can run a whole window by
// itself, in any order or on any thread, and the result is the same.
#pragma once

#include <exception>

#include "arch/base/arena.h"
#include "arch/base/packet.h"

namespace warpline::arch {

class Module;

// The observers of a GPU.
struct Audience {
  std::vector<Observer*> observers;
  Cycle launch_start = 0;

  bool present() const { return !observers.empty(); }
  Cycle in_launch(Cycle cycle) const { return cycle - std::min(cycle, launch_start); }
  template <class Method, class... Arguments>
  void tell(Method method, const Arguments&... arguments) const {
    for (Observer* observer : observers) (observer->*method)(arguments...);
  }
};

struct Message {
  Cycle at;
  Module* to;
  union {
    Packet* packet;
    u64 number;
  };
};

class alignas(64) Island {
 public:
  // `window` is a power of two.
  Island(u32 index, Cycle window, const Audience& of_gpu, Arena& shared)
      : audience(of_gpu), arena(shared), index_(index), window_(window) {}

  Cycle now() const { return now_; }
  const Cycle* clock() const { return &now_; }
  Cycle window_end() const { return window_end_; }
  u32 index() const { return index_; }

  // To a module on another island, for a later window.
  void send(const Message& message) { outbox_.push_back(message); }
  // To a module on this one, for now or later. Messages for one cycle arrive in the order they were sent.
  void send_here(const Message& message);

  // Something has been freed: modules that were refused with kNever try again.
  void unblock() {
    for (const u32 module : blocked_) wake(module, now_);
    blocked_.clear();
  }

  Counters counters;
  const Audience& audience;
  Arena& arena;

 private:
  friend class Engine;
  friend class Module;
  static constexpr u32 kBuckets = 64;
  static constexpr size_t kWarmedAtOnce = 32;

  void wake(u32 module, Cycle at) {
    wake_at_[module] = std::min(wake_at_[module], at);
    next_wake_ = std::min(next_wake_, at);
  }
  void put_in_bucket(const Message& message);
  void collect_arrivals(Cycle start);
  void warm_caches();
  void tick_modules();
  void run_window(Cycle start);
  // The start of the next window, from `start` on, in which something may happen.
  Cycle next_window(Cycle start) const;

  u32 index_;
  Cycle window_, now_ = 0, window_end_ = 0, next_wake_ = kNever;
  std::vector<Module*> modules_;
  std::vector<Cycle> wake_at_;
  std::vector<u32> blocked_;
  std::vector<Message> outbox_, arrivals_;
  std::vector<std::vector<Message>> spare_buckets_;  // emptied lately, so still in the host's cache
  size_t delivered_ = 0;
  u64 filled_buckets_ = 0;
  std::array<std::vector<Message>, kBuckets> buckets_;  // a timing wheel, with one bucket for each window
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
  // A message is coming in this window. The module may warm the host's caches for it, and change nothing.
  virtual void expect(const Message&, Warming) {}

 protected:
  Cycle now() const { return island_.now(); }
  Arena& arena() const { return island_.arena; }
  Counters& counters() const { return island_.counters; }
  const Audience& audience() const { return island_.audience; }

  void wake_at(Cycle at) {
    if (index_ == kUnlisted) enlist();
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

  Island& island_;
  u32 index_ = kUnlisted;
};

}  // namespace warpline::arch
