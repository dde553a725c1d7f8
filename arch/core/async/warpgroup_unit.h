// The tensor cores as wgmma uses them: each scheduler's takes its waves' products in order, while the waves go on, and
// all four read their operands through the banks of shared memory. The values are worked out at issue.
#pragma once

#include <deque>

#include "arch/core/async/ports.h"

namespace warpline::arch {

class WarpgroupUnit final : public Module, public WarpgroupPort {
 public:
  WarpgroupUnit(const sc_core::sc_module_name& name, ChipPartition& partition, const GpuConfig& config)
      : Module(name, partition), config_(config) {}

  sc_core::sc_port<SharedMemoryPort> shared_memory{"shared_memory"};
  sc_core::sc_port<BlocksPort> blocks{"blocks"};
  SchedulerPorts schedulers{"schedulers"};

  void issue(Wave& wave) override;

 private:
  struct Product {
    Wave* wave;
    const isa::Instruction* in;
    u32 group;
    Cycle done = kNever;
  };
  struct TensorCore {
    Throughput pipe;
    std::deque<Product> waiting, running;
  };

  void tick() override;
  void start(TensorCore& core);
  void finish(const Product& product);

  const GpuConfig& config_;
  std::vector<TensorCore> cores_;  // by scheduler, once there is a product
};

}  // namespace warpline::arch
