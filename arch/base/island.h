// An island is a set of modules that call each other directly: a group of cores, a crossbar port, a memory channel.
// Islands meet only through messages, which take time. So each can run by itself up to its horizon, the first cycle
// in which a message might come that has not been sent yet: in any order or on any thread, with the same result.
#pragma once

#include <exception>

#include "arch/base/alarms.h"
#include "arch/base/mailbox.h"
#include "arch/base/quarters.h"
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

class Island;
class Part;

// How one island reaches a module.
struct Address {
  Chute* chute = nullptr;
  Label label;  // that is added to each message
};

// Something on an island that answers go back through.
class Waypoint {
 public:
  explicit Waypoint(Island& island);
  Waypoint(const Waypoint&) = delete;

  void add_to_route(Packet& packet) const { packet.route = packet.route << 8 | number_; }
  static void remove_from_route(Packet& packet) { packet.route >>= 8; }
  // The answer is ready at `at`: now, or later.
  virtual void pass_back(Packet& packet, Cycle at) = 0;

 protected:
  ~Waypoint() = default;

 private:
  u8 number_;
};

// A module that has an island to itself, and only passes messages on. It takes them all at once.
class Relay {
 public:
  virtual void relay(Messages messages) = 0;

 protected:
  ~Relay() = default;
};

class alignas(64) Island {
 public:
  Island(Stage of_stage, u32 index, const Routes& routes, const Audience& of_gpu, Arena& shared, Desk& desk);

  Cycle now() const { return now_; }
  const Cycle* clock() const { return &now_; }

  template <class Object, class... Arguments>
  std::shared_ptr<Object> make(Arguments&&... arguments) {
    return std::allocate_shared<Object>(std::pmr::polymorphic_allocator<>(&quarters),
                                        std::forward<Arguments>(arguments)...);
  }
  Address address_of(Part& part);
  void dedicate_to(Relay& relay) { relay_ = &relay; }

  // To a module of another stage.
  void send(const Address& to, const Message& message) {
    Chute& chute = *to.chute;
    if (chute.next == chute.end) [[unlikely]] {
      open(chute);
    }
    chute.earliest = std::min(chute.earliest, message.at);
    *chute.next++ = {message.at, message.number, message.label | to.label};
  }
  // To a module here. The island stops before then, so the host gets a turn in between.
  void send_here(Part& to, const Message& message);
  void respond(Packet& packet, Cycle at) {
    if (!packet.route) return packet.requester->complete(packet, at);
    Waypoint* waypoint = waypoints_[packet.route & 255];
    Waypoint::remove_from_route(packet);
    waypoint->pass_back(packet, at);
  }
  // An island that awaits no answer from a later stage need not keep in step with it.
  void await_answer(Stage from) {
    if (awaited_[from]++ == 0) horizon_ = std::min(horizon_, now_ + round_trips_[from]);
  }
  void got_answer(Stage from) { --awaited_[from]; }

  // A part that has queued messages early has come to one whose time lies ahead, and has dropped it and those behind
  // it. They will be received in the usual way.
  void deliver_again(const Message& first);

  // Each tick and each message fetches a little of the island that runs next. A part that does much in one adds calls.
  void warm_next_island() { warmer_.step(); }

  // Something has been freed: modules that were refused with kNever try again.
  void unblock() {
    if (!blocked_.empty()) wake_blocked();
  }

  const Stage stage;
  const Audience& audience;
  Arena& arena;
  Quarters quarters{arena};

 private:
  friend class Engine;
  friend class Part;
  friend class Waypoint;

  void open(Chute& chute);
  void wake_blocked();
  void run(Desk& desk, const Island* following);
  void run_with_backlogs(Messages messages);
  void run_parts(const Message* const* next);
  Cycle due() const { return std::min(alarms_.next(), mailbox_.earliest()); }
  StageMask awaited() const;

  Cycle now_ = 0, horizon_ = 0;
  Quarters::Warmer warmer_;
  Alarms alarms_{quarters};
  std::pmr::vector<Part*> receivers_{&quarters};
  std::pmr::vector<Waypoint*> waypoints_{1, &quarters};
  std::pmr::vector<Sleeper*> blocked_{&quarters};
  std::array<u32, kStageCount> awaited_{};
  u64 on_time_ = 0;  // in a run with backlogs, a bit for each receiver that has not queued its messages early
  Relay* relay_ = nullptr;
  Desk* desk_;
  Mailbox mailbox_{quarters};
  std::pmr::vector<Chute*> news_{&quarters};
  StageCycles round_trips_{};
  u32 index_;  // within its stage
  std::exception_ptr failure_;

 public:
  Counters counters;
};

// A part of the GPU. It sleeps until a message arrives, or until the cycle that it has asked to be woken in.
class Part : public Sleeper {
 public:
  explicit Part(Island& island) : island_(island) {}
  Part(const Part&) = delete;

  Island& island() const { return island_; }
  virtual void receive(const Message&) {}
  // This message comes soon. The part may warm the host's caches for it, and change nothing.
  virtual void expect(const Message&) {}
  // On the memory side, a part whose messages are likely to do nothing but join a long queue gets a whole run's at
  // once, before their time. See Island::deliver_again.
  virtual bool has_backlog() const { return false; }
  virtual void queue_early(Messages) {}

 protected:
  ~Part() = default;

  Cycle now() const { return island_.now(); }
  Arena& arena() const { return island_.arena; }
  Quarters& quarters() const { return island_.quarters; }
  Counters& counters() const { return island_.counters; }
  const Audience& audience() const { return island_.audience; }
  void respond(Packet& packet, Cycle at) const { island_.respond(packet, at); }

  [[gnu::always_inline]] void wake_at(Cycle at) { island_.alarms_.set(*this, at, now()); }
  // After a refusal by a MemoryPort.
  void retry_at(Cycle at) {
    wake_at(at);
    if (at == kNever) island_.blocked_.push_back(this);
  }

 private:
  Island& island_;
};

// A part that has a place in SystemC's hierarchy.
class Module : public Part, public sc_core::sc_module {
 public:
  Module(const sc_core::sc_module_name& name, Island& island) : Part(island), sc_module(name) {}
};

}  // namespace warpline::arch
