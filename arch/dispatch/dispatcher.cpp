#include "arch/dispatch/dispatcher.h"

#include <fmt/format.h>

namespace warpline::arch {

Dispatcher::Dispatcher(const sc_core::sc_module_name& name, ChipPartition& partition, const GpuConfig& config)
    : Module(name, partition),
      config_(config),
      policy_(
          Registry<BlockScheduler>::make(config.dispatch.scheduler, config.dispatch, partition.environment(config, 0))),
      cluster_placer_(config),
      block_cost_(Throughput::cost_of(config.dispatch.block_cycles)),
      cores_(config.cores),
      free_slots_(config.cores) {}

Dispatcher::Extent Dispatcher::add_launch(const isa::Launch& launch, u16 number, const CoreResources::Block& needs,
                                          int priority, std::vector<Cycle>* ends) {
  Grid& grid =
      grids_[number] = {&launch, number, priority, needs, std::vector<u16>(config_.cores), launch.blocks(), ends};
  waiting_.insert(std::ranges::upper_bound(waiting_, priority, {}, &Grid::priority), &grid);
  if (waiting_.front() == &grid) begin_turn();
  place_blocks();
  Extent extent{0, grid.left() ? needs.per_core : std::ranges::max(grid.resident)};
  for (const Placement& placement : unsent_) extent.cores = std::max(extent.cores, placement.core + 1);
  if (!waiting_.empty()) extent.cores = config_.cores;
  return extent;
}

Dispatcher::Extent Dispatcher::add_fed_launch(u16 number, u32 blocks_per_core, BlockFeed& feed) {
  grids_[number] = {};
  feed_ = &feed;
  return {config_.cores, blocks_per_core};
}

void Dispatcher::send_fed_block(u32 core, u64 block) {
  partition().send(cores_[core].endpoint, now() + config_.dispatch.latency, block, grids_.begin()->first);
}

void Dispatcher::end_feed() {
  feed_ = nullptr;
  close_requests();
}

std::vector<u32> Dispatcher::send_first_blocks(Cycle at) {
  send_placed(at);
  std::vector<u32> opened;
  for (u32 core = 0; core < config_.cores; ++core) {
    if (cores_[core].open_requests || !may_get_block(core)) continue;
    cores_[core].open_requests = 1;
    requesting_.push_back(core);
    opened.push_back(core);
  }
  return opened;
}

// A block has ended.
void Dispatcher::receive(const Message& message) {
  const auto core = static_cast<u32>(message.payload);
  if (cores_[core].open_requests++ == 0) requesting_.push_back(core);
  Grid& grid = grids_.at(message.tag);
  ++grid.finished;
  if (grid.ends) grid.ends->push_back(now());
  if (feed_) return feed_->block_ended(core);
  --grid.resident[core];
  --resident_blocks_;
  cores_[core].resources.release(grid.needs);
  if (!waiting_.empty()) update_room(core);
  place_blocks();
  send_placed(now());
  close_requests();
}

void Dispatcher::close_requests() {
  std::erase_if(requesting_, [&](u32 requester) {
    if (may_get_block(requester)) return false;
    CoreState& state = cores_[requester];
    partition().send(state.endpoint, std::max(now(), state.last_departure) + config_.dispatch.latency,
                     std::exchange(state.open_requests, 0), kRequestsClosed);
    return true;
  });
}

void Dispatcher::begin_turn() {
  for (u32 core = 0; core < config_.cores; ++core) update_room(core);
  cluster_placer_.begin_launch();
  policy_->begin_launch(state());
}

void Dispatcher::update_room(u32 core) {
  const Grid& grid = *waiting_.front();
  const u32 room = cores_[core].resources.room_for(grid.needs, grid.resident[core], config_);
  total_free_slots_ += u64{room} - std::exchange(free_slots_[core], room);
}

void Dispatcher::place_blocks() {
  while (!waiting_.empty() && total_free_slots_ > 0) {
    const bool has_placed = place_next(*waiting_.front());
    if (!has_placed && resident_blocks_ == 0) refuse("placed no block on a GPU that was empty");
    if (!has_placed) return;
    if (waiting_.front()->left()) continue;
    waiting_.erase(waiting_.begin());
    if (!waiting_.empty()) begin_turn();
  }
}

// A cluster's blocks are placed all at once, and the policy has no say. Returns whether there was room.
bool Dispatcher::place_next(Grid& grid) {
  if (const u32 size = grid.launch->blocks_per_cluster(); size > 1) {
    const std::vector<u32> cores = cluster_placer_.choose(size, free_slots_);
    for (const u32 core : cores) place(grid, {core, grid.placed});
    return !cores.empty();
  }
  const auto assignment = policy_->next(state());
  if (assignment) place(grid, *assignment);
  return assignment.has_value();
}

void Dispatcher::place(Grid& grid, BlockScheduler::Assignment assignment) {
  const auto [core, block] = assignment;
  if (core >= config_.cores || free_slots_[core] == 0) refuse(fmt::format("chose core {}, which has no room", core));
  if (block >= grid.range.size() || block < grid.first_unplaced || !grid.placed_beyond.insert(block).second)
    refuse(fmt::format("chose block {}, which is not waiting", block));
  while (grid.placed_beyond.erase(grid.first_unplaced)) ++grid.first_unplaced;
  ++grid.placed;
  ++grid.resident[core];
  ++resident_blocks_;
  cores_[core].resources.take(grid.needs);
  update_room(core);
  unsent_.push_back({core, grid.number, grid.range.first + block});
}

// A cluster's blocks start in the same cycle, so that none is sent anything before it is there.
void Dispatcher::send_placed(Cycle at) {
  for (std::span<const Placement> rest = unsent_; !rest.empty();) {
    const u32 size = grids_.at(rest[0].launch).launch->blocks_per_cluster();
    const std::span<const Placement> cluster = std::exchange(rest, rest.subspan(size)).first(size);
    partition().count_for(cluster[0].launch);
    const Cycle departure = pace_.reserve(at, block_cost_ * size), arrival = departure + config_.dispatch.latency;
    for (const auto [core, launch, block] : cluster) {
      for (u32 rank = 0; size > 1 && rank < size; ++rank)
        partition().send(cores_[core].endpoint, arrival, cluster[rank].core, kFirstRank + rank);
      cores_[core].last_departure = departure;
      partition().send(cores_[core].endpoint, arrival, block, launch);
    }
  }
  unsent_.clear();
}

BlockScheduler::State Dispatcher::state() const {
  const Grid& grid = *waiting_.front();
  return {*grid.launch, grid.needs.per_core, free_slots_, total_free_slots_, grid.placed, grid.left()};
}

void Dispatcher::refuse(std::string_view choice) const {
  throw InputError(fmt::format("the block scheduler {} {}", quote(config_.dispatch.scheduler), choice));
}

}  // namespace warpline::arch
