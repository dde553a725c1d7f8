// The timing of a core's shared memory (LDS). The bytes live with the blocks, and move when an instruction issues.
#pragma once

#include "arch/base/island.h"
#include "arch/policies/bank_rule.h"

namespace warpline::arch {

class SharedMemory : public Module {
 public:
  struct Timing {
    Cycle start, ready;
  };

  SharedMemory(const sc_core::sc_module_name& name, Island& island, const GpuConfig& config);

  // Counts the passes of the lanes that are in shared memory.
  Passes count_passes(const isa::Instruction& in, const isa::Access& access);
  // Queues an instruction behind those before it. `words` are those that it moves for one lane of each warp.
  Timing occupy(const isa::Instruction& in, u32 passes, u32 words);

  // A shuffle, by this many warps: it uses the crossbar before the banks.
  Timing exchange(u32 warps);

  const BankRule& rule() const { return *rule_; }
  // A unified L1 uses the same banks.
  Throughput& banks() { return banks_; }

 private:
  const SharedMemoryConfig& config_;
  std::unique_ptr<BankRule> rule_;
  Throughput::Cost pass_cost_, atomic_pass_cost_, exchange_cost_, word_cost_;
  Throughput banks_;
};

}  // namespace warpline::arch
