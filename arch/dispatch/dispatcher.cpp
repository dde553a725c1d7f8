#include "arch/dispatch/dispatcher.h"

#include <fmt/format.h>

namespace warpline::arch {

Dispatcher::Dispatcher(const sc_core::sc_module_name& name, ChipPartition& partition, const GpuConfig& config)
    : Module(name, partition),
      config_(config),
      policy_(
          Registry<BlockScheduler>::make(config.dispatch.scheduler, config.dispatch, partition.environment(config, 0))),
      block_cost_(Throughput::cost_of(config.dispatch.block_cycles)) {}

Dispatcher::Extent Dispatcher::plan_launch(const isa::Launch& launch, u32 blocks_per_core) {
  launch_ = &launch;
  blocks_per_core_ = blocks_per_core;
  free_slots_.assign(config_.cores, blocks_per_core);
  total_free_slots_ = u64{config_.cores} * blocks_per_core;
  blocks_ = launch.grid.volume();
  placed_ = finished_ = first_unplaced_ = 0;
  first_blocks_.clear();
  policy_->begin_launch(state());
  Extent extent{};
  while (const auto assignment = assign_next()) {
    first_blocks_.push_back(*assignment);
    extent.cores = std::max(extent.cores, assignment->core + 1);
    extent.blocks_per_core = std::max(extent.blocks_per_core, blocks_per_core - free_slots_[assignment->core]);
  }
  return left() ? Extent{config_.cores, blocks_per_core} : extent;
}

void Dispatcher::begin_launch(Cycle at) {
  for (const BlockScheduler::Assignment assignment : first_blocks_) send(assignment, at, kFirstBlock);
}

void Dispatcher::receive(const Message& message) {
  const auto core = static_cast<u32>(message.payload);
  ++finished_;
  if (!left()) return partition().send(cores_[core], now() + config_.dispatch.latency, 1, kNoBlocks);
  ++free_slots_[core];
  ++total_free_slots_;
  while (const auto assignment = assign_next()) send(*assignment, now(), kBlock);
  for (u32 other = 0; !left() && other < cores_.size(); ++other) {
    if (free_slots_[other])
      partition().send(cores_[other], now() + config_.dispatch.latency, free_slots_[other], kNoBlocks);
  }
}

std::optional<BlockScheduler::Assignment> Dispatcher::assign_next() {
  if (!left() || total_free_slots_ == 0) return std::nullopt;
  const auto assignment = policy_->next(state());
  if (!assignment) {
    if (placed_ == finished_) refuse("placed no block on a GPU that was empty");
    return std::nullopt;
  }
  const auto [core, block] = *assignment;
  if (core >= config_.cores || free_slots_[core] == 0) refuse(fmt::format("chose core {}, which has no room", core));
  if (block >= blocks_ || block < first_unplaced_ || !placed_beyond_.insert(block).second)
    refuse(fmt::format("chose block {}, which is not waiting", block));
  while (placed_beyond_.erase(first_unplaced_)) ++first_unplaced_;
  --free_slots_[core];
  --total_free_slots_;
  ++placed_;
  return assignment;
}

void Dispatcher::send(BlockScheduler::Assignment assignment, Cycle at, Tag tag) {
  const Cycle departure = pace_.reserve(at, block_cost_);
  partition().send(cores_[assignment.core], departure + config_.dispatch.latency, assignment.block, tag);
}

BlockScheduler::State Dispatcher::state() const {
  return {*launch_, blocks_per_core_, free_slots_, total_free_slots_, placed_, left()};
}

void Dispatcher::refuse(std::string_view choice) const {
  throw InputError(fmt::format("the block scheduler {} {}", quote(config_.dispatch.scheduler), choice));
}

}  // namespace warpline::arch
