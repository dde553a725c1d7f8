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
    local_arena.warm_too(&waypoints_, sizeof *this - sizeof(Partition) - sizeof(u64) * kMaxPolicyCounters);
  }

  void respond(Packet& packet, Cycle at) {
    if (!packet.route) return packet.requester->receive_response(packet, at);
    Waypoint* waypoint = waypoints_[packet.route & 255];
    Waypoint::remove_from_route(packet);
    waypoint->pass_back(packet, at);
  }
  // For the policies of a module here.
  Environment environment(const GpuConfig& gpu, u32 instance, L1Listeners* l1 = nullptr) {
    return {gpu, instance, clock(), &counters, l1};
  }

 private:
  friend class Waypoint;
  std::pmr::vector<Waypoint*> waypoints_{1, &local_arena};

 public:
  const Observers& observers;
  Counters counters;  // busy time is in Throughput's fractions of a cycle until the chip adds it up
};

inline Waypoint::Waypoint(ChipPartition& partition) : number_(partition.waypoints_.size()) {
  partition.waypoints_.push_back(this);
}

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
