// The device's work in simulated time. Each piece starts once those that it follows have ended and its engine is free.
#pragma once

#include <set>

#include "sim/cuda/protocol.h"
#include "sim/device.h"

namespace warpline::cuda {

class Timeline {
 public:
  static constexpr u64 kNoLimit = ~u64{0};

  // Each copy engine does one thing at a time. The cores take as many kernels as the device lets them.
  enum class Engine : u8 { CopyIn, CopyOut, CopyWithin, None, Cores, Host };

  struct Work {
    Engine engine = Engine::None;
    u64 cycles = 0;  // on a copy engine
    // On the cores it starts a launch with this tag. If it returns false, the work ends at once.
    std::function<bool(WorkId)> start;
    std::function<void(const WorkTimes&, const Fault*)> finish;
  };

  explicit Timeline(Device& device) : device_(device) {}

  WorkId add(Work work, const std::vector<WorkId>& predecessors, u64 submitted);
  // Work on the host ends with this, whether or not it has started.
  void release(WorkId id);
  // Runs to the next start or end, but not past `limit`. Returns false if there was nothing to do.
  bool step(u64 limit);

  bool has_ended(WorkId id) const { return !pending_.contains(id); }
  const WorkTimes& times_of(WorkId id) const { return times_.at(id); }

 private:
  struct Pending {
    Work work;
    u32 waits_for = 0;
    std::vector<WorkId> successors;
    bool has_engine = false, has_started = false, is_released = false;
  };

  void schedule(WorkId id, u64 cycle) { events_.emplace(std::max(cycle, device_.now()), id); }
  void start(WorkId id, Pending& pending);
  void finish(WorkId id, const Fault* fault);

  Device& device_;
  std::map<WorkId, Pending> pending_;
  std::vector<WorkTimes> times_{1};          // by WorkId
  std::set<std::pair<u64, WorkId>> events_;  // when each starts or, if it has started, ends
  std::array<u64, static_cast<size_t>(Engine::None)> engine_free_at_{};
  u32 running_kernels_ = 0;
};

}  // namespace warpline::cuda
