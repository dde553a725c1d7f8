// Updates and tests mbarriers. It keeps a try_wait until its phase ends or its time is up, and the arrival of a
// cp.async.mbarrier.arrive until the wave's earlier copies have ended.
#pragma once

#include <list>

#include "arch/core/async/ports.h"

namespace warpline::arch {

class MbarrierUnit final : public Module, public MbarrierPort {
 public:
  MbarrierUnit(const sc_core::sc_module_name& name, ChipPartition& partition, const GpuConfig& config)
      : Module(name, partition), config_(config) {}

  sc_core::sc_port<OrderingPort> ordering{"ordering"};
  SchedulerPorts schedulers{"schedulers"};

  ReadyCycle issue(Wave& wave, isa::Warp& warp, isa::Access& access) override;
  void note_write(const isa::Block& block) override;
  void note_copy_ended(const Wave& wave, Cycle issued, Cycle at) override;
  Cycle fence() override;

 private:
  struct Kept {
    Wave* wave;
    isa::Warp* warp;
    const DecodedInstruction* decoded;
    Cycle issued, due;
    u32 copies_left;  // of an arrival
    isa::Access access;
    std::array<Row, 4> rows;
  };
  using KeptList = std::list<Kept>;

  void tick() override;
  void perform(const isa::Instruction& in, isa::Warp& warp, isa::Access& access);
  Cycle patience_of(const isa::Instruction& in, const isa::Warp& warp, const isa::Access& access) const;
  void keep(KeptList& list, Wave& wave, isa::Warp& warp, const isa::Access& access, Cycle due);
  void finish(KeptList& list, KeptList::iterator kept);
  Cycle result_cycle();

  const GpuConfig& config_;
  Resource unit_{counters()[Busy::MbarrierUnit]};
  KeptList tests_, arrivals_, spare_;
};

}  // namespace warpline::arch
