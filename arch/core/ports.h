// How the modules of a core reach each other. Core binds them all.
#pragma once

#include "arch/core/wave.h"
#include "arch/policies/bank_rule.h"
#include "arch/protocol/module.h"

namespace warpline::arch {

class SchedulerPort : public virtual sc_core::sc_interface {
 public:
  virtual void start(Wave& wave, Cycle at) = 0;
  // Lets a wave that was waiting for something go on, no earlier than `at`.
  virtual void resume(Wave& wave, ReadyCycle at) = 0;
  virtual void note_miss(const Wave& wave) = 0;

  // Each of the units from Unit::Shared on takes a limited number of a scheduler's instructions.
  virtual void entered_queue(isa::Unit unit) = 0;
  virtual void left_queue(isa::Unit unit) = 0;
  virtual void queued_for_shared(Cycle leaves_at) = 0;
};

// To all of a core's schedulers, by Wave::scheduler.
using SchedulerPorts = sc_core::sc_port<SchedulerPort, 0>;

class CorePort : public virtual sc_core::sc_interface {
 public:
  virtual void wave_ended(Wave& wave) = 0;
  // For a printf or an assert, which the host carries out before the next round.
  virtual void call_host(Wave& wave, const WaveLanes& lanes) = 0;
  // After a barrier or an exit: resumes the waves that it has released, and returns when this one can go on.
  virtual ReadyCycle count_arrival(Wave& wave) = 0;
};

class RegisterFilePort : public virtual sc_core::sc_interface {
 public:
  struct Collection {
    u32 delay;      // the cycles that the operands take beyond the first
    Cycle free_at;  // when the next instruction can be given a collector
  };

  // Reads the operands of an instruction that issues now.
  virtual Collection collect(const BankReads& reads, u32 wave_slot) = 0;
};

class SharedMemoryPort : public virtual sc_core::sc_interface {
 public:
  struct Timing {
    Cycle start, ready;
  };

  // Counts the passes of the lanes that are in shared memory.
  virtual Passes count_passes(const isa::Instruction& in, const isa::Access& access) = 0;
  // Queues an instruction behind those before it. `words` are those that it moves for one lane of each warp.
  virtual Timing occupy(const isa::Instruction& in, u32 passes, u32 words) = 0;
  // A shuffle, by this many warps: it uses the crossbar before the banks.
  virtual Timing exchange(u32 warps) = 0;

  // For an L1 whose data has the same rule, or lies in the same banks. The second returns when the use begins.
  virtual Passes passes_of(const BankAccess& access) const = 0;
  virtual Cycle occupy_banks(Throughput::Cost cost) = 0;
};

class FetchPort : public virtual sc_core::sc_interface {
 public:
  // When the wave has the line. If that is pending, the wave will be resumed.
  virtual ReadyCycle fetch(Wave& wave, u32 line) = 0;
  virtual void invalidate() = 0;
};

class MemoryPipelinePort : public virtual sc_core::sc_interface {
 public:
  // Issues the wave's memory instruction. Returns whether the wave has to wait for it, and will be resumed.
  virtual bool issue(Wave& wave, const WaveLanes& lanes) = 0;
  // Resumes the wave when everything that the core has issued so far is complete: a release covers the stores of the
  // threads that it has synchronised with.
  virtual void fence(Wave& wave, bool acquires) = 0;
};

}  // namespace warpline::arch
