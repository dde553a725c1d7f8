// What every module of the GPU has: a partition to run in, counters, observers, and a way back for responses.
#pragma once

#include "arch/engine/partition.h"
#include "arch/observer.h"
#include "arch/policies/environment.h"
#include "arch/protocol/port.h"
#include "arch/protocol/resource.h"
#include "arch/protocol/stages.h"

namespace warpline::arch {

struct Observers {
  std::vector<Observer*> all;
  Cycle launch_start = 0;

  bool any() const { return !all.empty(); }
  Cycle in_launch(Cycle cycle) const { return cycle - std::min(cycle, launch_start); }
  template <class Method, class... Arguments>
  void notify(Method method, const Arguments&... arguments) const {
    for (Observer* observer : all) (observer->*method)(arguments...);
  }
  [[gnu::cold, gnu::noinline]] void notify_passed(RequestEvent::Point point, const Packet& packet, Cycle cycle,
                                                  u64 lanes = 0, Cycle issued = 0) const {
    notify(&Observer::request_passed,
           RequestEvent{in_launch(cycle), point, packet.request(), &packet, lanes, in_launch(issued)});
  }
};

class ChipPartition;

// Something that responses go back through.
class Waypoint {
 public:
  explicit Waypoint(ChipPartition& partition);
  Waypoint(const Waypoint&) = delete;

  void add_to_route(Packet& packet) const { packet.route = packet.route << 8 | number_; }
  static void remove_from_route(Packet& packet) { packet.route >>= 8; }
  // The response is ready at `at`: now, or later.
  virtual void pass_back(Packet& packet, Cycle at) = 0;

 protected:
  ~Waypoint() = default;

 private:
  u8 number_;
};

class ChipPartition final : public Partition {
 public:
  ChipPartition(const Place& place, const Observers& of_gpu) : Partition(place), observers(of_gpu) {
    local_arena.warm_too(&waypoints_, sizeof(u64) * Counters::kBuiltIn);
  }

  void respond(Packet& packet, Cycle at) {
    if (!packet.route) return packet.requester->receive_response(packet, at);
    Waypoint* waypoint = waypoints_[packet.route & 255];
    Waypoint::remove_from_route(packet);
    waypoint->pass_back(packet, at);
  }
  // What is counted from now on is for this launch. A request without one, as a write-back, is for the last.
  void count_for(u16 launch) {
    if (launch != counted_launch_ && launch) set_counters_aside(launch);
  }
  // For what counts between runs.
  void count_for_host() { may_have_counted_ = true; }
  // Adds to `total`, and clears, all that has not been counted for one of the `others`.
  void take_counters(Counters& total, std::span<const u16> others);

  // For the policies of a module here.
  Environment environment(const GpuConfig& gpu, u32 instance, L1Listeners* l1 = nullptr) {
    return {gpu, instance, clock(), &counters, l1};
  }

 private:
  friend class Waypoint;
  void set_counters_aside(u16 next_launch);

  std::map<u16, Counters> set_aside_;  // by launch, while several are running
  std::pmr::vector<Waypoint*> waypoints_{1, &local_arena};
  u16 counted_launch_ = 0;
  bool may_have_counted_ = false;

 public:
  const Observers& observers;
  Counters counters;  // busy time is in Throughput's fractions of a cycle until the chip adds it up
};

class Module : public Component, public sc_core::sc_module {
 public:
  Module(const sc_core::sc_module_name& name, ChipPartition& partition) : Component(partition), sc_module(name) {}

  ChipPartition& partition() const { return static_cast<ChipPartition&>(Component::partition()); }

 protected:
  Counters& counters() const { return partition().counters; }
  const Observers& observers() const { return partition().observers; }
  void respond(Packet& packet, Cycle at) const { partition().respond(packet, at); }
};

}  // namespace warpline::arch
