// The timing of a core's shared memory (LDS). The bytes live with the blocks, and move when an instruction issues.
#pragma once

#include "arch/core/ports.h"

namespace warpline::arch {

class SharedMemory final : public Module, public SharedMemoryPort {
 public:
  SharedMemory(const sc_core::sc_module_name& name, ChipPartition& partition, const Environment& environment);

  Passes count_passes(const isa::Instruction& in, const isa::Access& access) override;
  Timing occupy(const isa::Instruction& in, u32 passes, u32 words) override;
  Timing exchange(u32 warps) override;
  Passes passes_of(const BankAccess& access) const override { return rule_->passes(access); }
  Cycle occupy_banks(Throughput::Cost cost) override { return banks_.reserve(now(), cost); }

 private:
  const SharedMemoryConfig& config_;
  std::unique_ptr<BankRule> rule_;
  Throughput::Cost pass_cost_, atomic_pass_cost_, exchange_cost_, word_cost_;
  Resource banks_{counters()[Busy::SharedBanks]};
};

}  // namespace warpline::arch
