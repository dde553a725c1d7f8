// When each unit can take another of one scheduler's instructions: its part of each pipe, and its places in the queues
// of the units that the whole core shares.
#pragma once

#include <numeric>

#include "arch/core/decoded_instruction.h"
#include "arch/engine/partition_arena.h"
#include "arch/engine/throughput.h"

namespace warpline::arch {

class FunctionalUnits {
 public:
  using UnitMask = u32;

  FunctionalUnits(const GpuConfig& config, Counters& counters, PartitionArena& local_arena)
      : counters_(counters),
        queue_size_(config.load_store.queue),
        queue_cycles_(config.load_store.issue_cycles),
        issues_once_(config.core.issue_width == 1),
        shared_queue_(queue_size_, &local_arena) {
    std::iota(shared_pipe_.begin(), shared_pipe_.end(), 0);
    for (size_t pipe = 0; pipe < kPipeCount; ++pipe) {
      shared_pipe_[pipe] = shared_pipe_of(config, pipe);
      users_[pipe] |= 1 << pipe;
      users_[shared_pipe_[pipe]] |= 1 << pipe;
    }
  }

  Cycle free_at(size_t unit) const { return std::max(free_at_[unit], free_at_[shared_pipe_[unit]]); }
  // All that are not free in the next cycle of issue, and perhaps more.
  UnitMask maybe_busy() const { return maybe_busy_; }
  void note_free(size_t unit) { maybe_busy_ &= ~(1U << unit); }

  void occupy_pipe(const DecodedInstruction& decoded, Cycle now) {
    const auto pipe = static_cast<size_t>(decoded.unit);
    occupy(pipe, decoded.cost, now);
    if (decoded.shared_pipe_cost) occupy(shared_pipe_[pipe], decoded.shared_pipe_cost, now);
  }

  void enter_queue(isa::Unit unit, Cycle now) {
    if (++queued_[static_cast<size_t>(unit)] >= queue_size_) return keep_busy(unit, kNever);
    if (queue_cycles_ > 1) keep_busy(unit, now + queue_cycles_);
  }
  // Returns whether the queue was full.
  bool leave_queue(isa::Unit unit, Cycle now) {
    const bool was_full = queued_[static_cast<size_t>(unit)]-- >= queue_size_;
    if (was_full) keep_busy(unit, now + 1);
    return was_full;
  }
  // Shared memory knows at once when an instruction will leave its queue.
  void enter_shared_queue(Cycle leaves_at) {
    shared_queue_[shared_queue_head_] = leaves_at;
    if (++shared_queue_head_ == queue_size_) shared_queue_head_ = 0;
    keep_busy(isa::Unit::Shared, shared_queue_[shared_queue_head_]);
  }

 private:
  void occupy(size_t pipe, Throughput::Cost cost, Cycle now) {
    counters_[busy_pipe(pipe)] += cost;
    pipes_[pipe].reserve(now, cost);
    const Cycle until = free_at_[pipe] = pipes_[pipe].free_at();
    maybe_busy_ |= users_[pipe] & all_if(until > now + issues_once_);
  }
  void keep_busy(isa::Unit unit, Cycle until) {
    free_at_[static_cast<size_t>(unit)] = until;
    maybe_busy_ |= 1U << static_cast<u32>(unit);
  }

  Counters& counters_;
  UnitMask maybe_busy_ = 0;
  u32 queue_size_, queue_cycles_, shared_queue_head_ = 0;
  bool issues_once_;  // in a cycle
  std::array<Throughput, kPipeCount> pipes_;
  std::array<u8, isa::kUnitCount> shared_pipe_{};
  std::array<u16, kPipeCount> users_{};  // the units that occupy each pipe
  std::array<Cycle, isa::kUnitCount> free_at_{};
  std::array<u32, isa::kUnitCount> queued_{};
  std::pmr::vector<Cycle> shared_queue_;  // when each of the last instructions for shared memory leaves
};

}  // namespace warpline::arch
