#include "arch/core/shared_memory.h"

namespace warpline::arch {

SharedMemory::SharedMemory(const sc_core::sc_module_name& name, ChipPartition& partition,
                           const Environment& environment)
    : Module(name, partition),
      config_(environment.gpu().shared),
      rule_(Registry<BankRule>::make(config_.bank_rule, config_, environment)),
      pass_cost_(Throughput::cost_of(config_.pass_cycles)),
      atomic_pass_cost_(Throughput::cost_of(config_.atomic_pass_cycles)),
      exchange_cost_(Throughput::cost_of(config_.shuffle_cycles)),
      word_cost_(Throughput::cost_of(sizeof(Row) / environment.gpu().load_store.return_bytes_per_cycle)) {}

Passes SharedMemory::count_passes(const isa::Instruction& in, const isa::Access& access) {
  const bool is_load = in.kind == isa::Kind::Load, is_atomic = in.kind == isa::Kind::Atomic;
  const Passes passes =
      rule_->passes({access.address, access.in(isa::Space::Shared), access.bytes, is_load, is_atomic});
  if (!is_atomic) ++counters()[is_load ? Counter::SharedLoads : Counter::SharedStores];
  counters()[is_load     ? Counter::SharedLoadWavefronts
             : is_atomic ? Counter::SharedAtomicWavefronts
                         : Counter::SharedStoreWavefronts] += passes.needed;
  counters()[Counter::SharedConflicts] += passes.needed - passes.ideal;
  return passes;
}

SharedMemory::Timing SharedMemory::occupy(const isa::Instruction& in, u32 passes, u32 words) {
  const Throughput::Cost each = in.kind == isa::Kind::Atomic ? atomic_pass_cost_ : pass_cost_;
  const Throughput::Cost cost = std::max(each * passes, word_cost_ * words);
  const Cycle start = banks_.reserve(now(), cost);
  const Cycle replays = (each * (passes - 1)) / Throughput::kOneCycle + Cycle{config_.replay_latency} * (passes - 1);
  return {start, start + config_.latency + replays};
}

SharedMemory::Timing SharedMemory::exchange(u32 warps) {
  const Cycle start = banks_.reserve(now(), exchange_cost_ * warps);
  return {start, start + config_.latency};
}

}  // namespace warpline::arch
