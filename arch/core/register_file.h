// The timing of one scheduler's register banks and operand collectors. The values live with the waves.
#pragma once

#include "arch/base/island.h"
#include "arch/core/job.h"

namespace warpline::arch {

class RegisterFile : public Module {
 public:
  RegisterFile(const sc_core::sc_module_name& name, Island& island, const RegisterFileConfig& config)
      : Module(name, island),
        bank_count_(config.banks),
        collector_count_(config.collectors),
        read_cost_(Throughput::kOneCycle / config.reads_per_bank) {}

  // When an instruction can next be given a collector.
  Cycle free_at() const { return free_at_; }

  // Reads the operands of an instruction that issues in `cycle`. Returns the cycles that this takes beyond the first.
  u32 collect(const BankReads& reads, u32 wave_slot, Cycle cycle) {
    if (reads.total == 0) return 0;
    const u32 delay = collector_count_ == 1 ? reads.cycles - 1 : contend(reads, wave_slot, cycle);
    if (collector_count_ == 1) free_at_ = cycle + 1 + delay;
    counters()[Counter::RegisterReads] += reads.total;
    counters()[Counter::RegisterConflicts] += delay;
    return delay;
  }

 private:
  // Waves start at different banks, so that the same instruction of two does not meet in one.
  [[gnu::noinline]] u32 contend(const BankReads& reads, u32 wave_slot, Cycle cycle) {
    Cycle done = cycle + 1;
    u32 bank = wave_slot % bank_count_;
    for (u32 i = 0; i < bank_count_; ++i, bank = bank + 1 == bank_count_ ? 0 : bank + 1) {
      banks_[bank].reserve(cycle, read_cost_ * reads.of_bank[i]);
      done = std::max(done, reads.of_bank[i] ? banks_[bank].done_at() : 0);
    }
    collectors_[oldest_] = done;
    oldest_ = oldest_ + 1 == collector_count_ ? 0 : oldest_ + 1;
    free_at_ = collectors_[oldest_];
    return done - cycle - 1;
  }

  Cycle free_at_ = 0;
  u32 bank_count_, collector_count_, oldest_ = 0;
  Throughput::Cost read_cost_;
  std::array<Cycle, 16> collectors_{};
  std::array<Throughput, kMaxRegisterBanks> banks_;
};

}  // namespace warpline::arch
