// A partition is a set of components that call each other directly. Partitions meet only through messages, which take
// time. So each can run by itself up to its lookahead, the first cycle in which a message might come that has not been
// sent yet: in any order or on any thread, with the same result.
#pragma once

#include <exception>

#include "arch/engine/event_wheel.h"
#include "arch/engine/mailbox.h"
#include "arch/engine/partition_arena.h"

namespace warpline::arch {

class Component;

// How one partition reaches a component.
struct Endpoint {
  Channel* channel = nullptr;
  u32 receiver = 0;
};

class alignas(kHostLineBytes) Partition {
 public:
  // Where the engine puts a new partition.
  struct Place {
    Stage stage;
    u32 index;  // within its stage
    const Routes& routes;
    Arena& arena;
    ThreadScratch& scratch;
  };

  explicit Partition(const Place& place);
  Partition(const Partition&) = delete;
  virtual ~Partition() = default;

  Cycle now() const { return now_; }
  const Cycle* clock() const { return &now_; }

  template <class Object, class... Arguments>
  std::shared_ptr<Object> make(Arguments&&... arguments) {
    return std::allocate_shared<Object>(std::pmr::polymorphic_allocator<>(&local_arena),
                                        std::forward<Arguments>(arguments)...);
  }
  // There must be a route to its stage, unless it is here.
  Endpoint endpoint_of(Component& component);

  void send(Endpoint to, Cycle at, u64 payload, u32 tag = 0) {
    Channel& channel = *to.channel;
    if (at < now_ + channel.least_latency) refuse_early_message(channel, at);
    if (channel.next == channel.end) open(channel);
    channel.earliest = std::min(channel.earliest, at);
    *channel.next++ = {at, payload, tag, to.receiver};
  }
  // To a component here. The partition stops before then, so the host gets a turn in between.
  void send_here(Component& to, Cycle at, u64 payload);

  // A partition that awaits no response from a later stage need not keep in step with it.
  void await_response(Stage from, u32 count = 1) {
    if (awaited_[from] == 0) lookahead_ = std::min(lookahead_, now_ + round_trips_[from]);
    awaited_[from] += count;
  }
  void got_response(Stage from, u32 count = 1) { awaited_[from] -= count; }

  // Something has been freed: components that were refused until kNever try again.
  void unblock() {
    if (!blocked_.empty()) wake_blocked();
  }

  // Each tick and each message fetches a little of the partition that runs next. One that does much adds calls.
  void host_prefetch_next() { warmer_.step(); }

  // Whether it has run since this was last asked.
  bool take_has_run() { return std::exchange(has_run_, false); }

  const Stage stage;
  Arena& arena;
  PartitionArena local_arena{arena};

 private:
  friend class Component;
  friend class Engine;

  [[noreturn]] void refuse_early_message(const Channel& channel, Cycle at) const;
  void open(Channel& channel);
  void wake_blocked();
  void run(ThreadScratch& scratch, const Partition* following);
  void run_components(const Message* const* next);
  Cycle due() const { return std::min(wheel_.next(), mailbox_.earliest()); }
  StageMask awaited() const;

  Cycle now_ = 0, lookahead_ = 0;
  PartitionArena::Warmer warmer_;
  EventWheel wheel_{local_arena};
  std::pmr::vector<Component*> receivers_{&local_arena};
  std::pmr::vector<Clocked*> blocked_{&local_arena};
  std::array<u32, kMaxStages> awaited_{};
  ThreadScratch* scratch_;
  Mailbox mailbox_{local_arena};
  std::pmr::vector<Channel*> news_{&local_arena};
  StageCycles round_trips_{};
  const Routes& routes_;
  u32 index_;
  bool has_run_ = false;
  std::exception_ptr failure_;
};

// It sleeps until a message arrives, or until the cycle that it has asked to be woken in.
class Component : public Clocked {
 public:
  explicit Component(Partition& partition) : partition_(partition) {}
  Component(const Component&) = delete;

  Partition& partition() const { return partition_; }
  virtual void receive(const Message&) {}
  // This message comes soon. If its payload is a pointer, the engine has asked for what it points to.
  virtual void host_prefetch_message(const Message&) {}

 protected:
  ~Component() = default;

  Cycle now() const { return partition_.now(); }
  Arena& arena() const { return partition_.arena; }
  PartitionArena& local_arena() const { return partition_.local_arena; }

  [[gnu::always_inline]] void wake_at(Cycle at) { partition_.wheel_.set(*this, at, now()); }
  // After back-pressure: kNever means when something in the partition is freed.
  void retry_at(Cycle at) {
    wake_at(at);
    if (at == kNever) partition_.blocked_.push_back(this);
  }

 private:
  Partition& partition_;
};

}  // namespace warpline::arch
