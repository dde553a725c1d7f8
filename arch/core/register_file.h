// The timing of one scheduler's register banks and operand collectors. The values live with the waves.
#pragma once

#include "arch/core/ports.h"

namespace warpline::arch {

class RegisterFile final : public Module, public RegisterFilePort {
 public:
  RegisterFile(const sc_core::sc_module_name& name, ChipPartition& partition, const RegisterFileConfig& config)
      : Module(name, partition),
        bank_count_(config.banks),
        collector_count_(config.collectors),
        read_cost_(Throughput::kOneCycle / config.reads_per_bank) {}

  Collection collect(const BankReads& reads, u32 wave_slot) override {
    if (reads.total == 0) return {0, free_at_};
    // With one collector nothing else is in the banks, and a conflict holds up the next instruction.
    const u32 delay = collector_count_ == 1 ? reads.cycles - 1 : contend(reads, wave_slot);
    if (collector_count_ == 1) free_at_ = now() + 1 + delay;
    Counters& count = counters();
    count[Counter::RegisterReads] += reads.total;
    count[Counter::RegisterConflicts] += delay;
    count[Busy::RegisterBanks] += reads.total * read_cost_;
    return {delay, free_at_};
  }

 private:
  // Waves start at different banks, so that the same instruction of two does not meet in one.
  [[gnu::noinline]] u32 contend(const BankReads& reads, u32 wave_slot) {
    Cycle done = now() + 1;
    u32 bank = wave_slot % bank_count_;
    for (u32 i = 0; i < bank_count_; ++i, bank = bank + 1 == bank_count_ ? 0 : bank + 1) {
      banks_[bank].reserve(now(), read_cost_ * reads.of_bank[i]);
      done = std::max(done, reads.of_bank[i] ? banks_[bank].done_at() : 0);
    }
    collectors_[oldest_] = done;
    oldest_ = oldest_ + 1 == collector_count_ ? 0 : oldest_ + 1;
    free_at_ = collectors_[oldest_];
    return done - now() - 1;
  }

  Cycle free_at_ = 0;
  u32 bank_count_, collector_count_, oldest_ = 0;
  Throughput::Cost read_cost_;
  std::array<Cycle, 16> collectors_{};
  std::array<Throughput, kMaxRegisterBanks> banks_;
};

}  // namespace warpline::arch
