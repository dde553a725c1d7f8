// The timed GPU, as its host sees it.
#pragma once

#include <memory>

#include "arch/observer.h"

namespace warpline::arch {

struct MemoryChannel;  // arch/memory/external_memory.h
// Makes the module that stands in for one DRAM channel, binds it, and returns its owner.
using MemoryFactory = std::function<std::shared_ptr<void>(MemoryChannel&)>;

struct GpuOptions {
  u32 threads = 1;             // of the host; results do not depend on it
  bool reverse_order = false;  // steps the clusters last to first; results do not depend on that either
  MemoryFactory memory;        // none: Warpline's own DRAM
};

struct LaunchOptions {
  std::optional<u32> carveout_kib;
  bool cache_actions = true;  // each cache's `between_launches`, before this launch
};

// Several may exist at once, but only one host thread may use them. One whose launch threw must be replaced.
class Gpu {
 public:
  // Validates `config`. The memory must outlive the GPU.
  Gpu(const GpuConfig& config, isa::GlobalMemory& memory, const GpuOptions& options = {});
  ~Gpu();

  // `launch` has been prepared; its `core_count`, `warps_per_core` and `independent_threads` are the configuration's.
  LaunchResult run(const isa::Launch& launch, const LaunchOptions& options = {});

  // Between launches memory has every byte, so the host may read it at will. Call this before it writes: the lines
  // leave the L2 and the L3.
  void before_host_write(u64 address, u64 bytes);
  // Empties every cache: for a launch that is not timed.
  void flush();

  // The observer must outlive the launches that it watches.
  void add_observer(Observer& observer);

 private:
  struct Simulation;
  std::unique_ptr<Simulation> simulation_;
};

}  // namespace warpline::arch
