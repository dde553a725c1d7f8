// The timed GPU, as its host sees it.
#pragma once

#include <memory>

#include "arch/dram_traffic.h"
#include "arch/observer.h"
#include "isa/exec/footprint.h"

namespace warpline::arch {

namespace graphics {
struct Pass;
}  // namespace graphics

struct MemoryChannel;  // arch/memory/external_memory.h
// Makes the module that stands in for one DRAM channel, binds it, and returns its owner.
using MemoryFactory = std::function<std::shared_ptr<void>(MemoryChannel&)>;

struct GpuOptions {
  u32 threads = 1;             // of the host, or 0 for as many as pay; results do not depend on it
  bool reverse_order = false;  // steps the clusters last to first; results do not depend on that either
  MemoryFactory memory;        // none: Warpline's own DRAM
  bool draws = false;          // builds the fixed units, which passes need
};

struct LaunchOptions {
  std::optional<u32> carveout_kib;
  bool cache_actions = true;  // each cache's `between_launches`, before this launch
  int priority = 0;           // a lower number's blocks go first
  u32 l2_fetch_bytes = 0;     // in place of the setting, if it is not 0
  // The launch is then of this pass's kernel, with a block for each wave that the cores hold. It runs alone.
  const graphics::Pass* pass = nullptr;
  std::vector<Cycle>* block_ends = nullptr;  // gets the cycle in which each block ended, in that order
};

// Several may exist at once, but only one host thread may use them. One whose launch threw must be replaced.
class Gpu {
 public:
  // Validates `config`. The memory must outlive the GPU.
  Gpu(const GpuConfig& config, isa::GlobalMemory& memory, const GpuOptions& options = {});
  ~Gpu();

  // Runs a launch to its end, on an idle GPU. `launch` has been prepared; its `core_count`, `warps_per_core` and
  // `independent_threads` are the configuration's.
  LaunchResult run(const isa::Launch& launch, const LaunchOptions& options = {});

  // The same in steps, so that launches can overlap. They share the cores as resources allow, each with its own
  // counters.
  struct Ended {
    const isa::Launch* launch;
    LaunchResult result;  // it ended `kernel_cycles` after its start
  };
  struct Progress {
    Cycle cycles;  // that have passed. An idle GPU's time stands still, so this means nothing once it is idle
    std::vector<Ended> ended;
  };
  bool is_idle() const;
  // If not, it must wait until the GPU is idle: its shared memory needs another carve-out, or an observer needs that.
  bool can_start(const isa::Launch& launch, const LaunchOptions& options = {}) const;
  // Both of a launch that started now.
  Occupancy occupancy(const isa::Launch& launch, const LaunchOptions& options = {}) const;
  Cycle launch_overhead(bool cache_actions) const;
  // Its blocks are placed from now on: the launch overhead is the caller's to wait for. `launch` must last until it
  // ends.
  void start(const isa::Launch& launch, const LaunchOptions& options = {});
  // Stops early once a launch has ended. If others still run, that is 1,024 cycles and the dispatcher's latency later,
  // since cores run that far ahead of each other.
  Progress run_for(Cycle most = kNever);

  // Between runs memory has every byte, so the host may read it at will. Call this before it writes: the lines
  // leave the L2 and the L3.
  void before_host_write(u64 address, u64 bytes);
  // A copy or a set has read or written these bytes: they stay in the L2, if it caches transfers.
  void after_transfer(u64 address, u64 bytes);
  // What a barrier has left in the back ends goes to memory, for the host to read.
  void flush_back_ends();
  // Empties every cache: for a launch that is not timed.
  void flush();
  // In place of that: leaves the caches much as the blocks that touched these segments would have. Returns what
  // that would have moved.
  DramTraffic warm(std::span<const isa::Footprint::Use> uses);

  // The observer must outlive the launches that it watches. Launches overlap only if every observer `follows_overlap`:
  // it must then tell their events apart, and cycles count from when the GPU was last idle.
  void add_observer(Observer& observer, bool follows_overlap = false);

 private:
  struct Simulation;
  std::unique_ptr<Simulation> simulation_;
};

}  // namespace warpline::arch
