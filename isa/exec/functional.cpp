#include "isa/exec/functional.h"

#include <fmt/format.h>

#include <deque>
#include <span>

#include "isa/base/workers.h"
#include "isa/exec/access.h"
#include "isa/exec/bulk_copy.h"
#include "isa/exec/cluster.h"
#include "isa/exec/control.h"
#include "isa/exec/hang_detector.h"
#include "isa/exec/hang_report.h"
#include "isa/exec/system_calls.h"
#include "isa/exec/whole_warp.h"

namespace warpline::isa {
namespace {

// A warp that has not yielded lets the others run after this many instructions.
constexpr u32 kQuantum = 1 << 16;

struct RunningWarp : Warp {
  u64 executed = 0;  // stands in for the clock
  u64 counted = 0;   // of PTX
  u32 storage = 0;   // which of the block's sets of registers and local memory it has
};

struct Storage {
  std::vector<Row> registers;
  std::vector<LaneMask> predicates;
  std::vector<u8> local;  // lane after lane
};

struct RunningBlock : Block {
  std::vector<RunningWarp> members;
};

// Blocks that run together. Without clusters it is a single one.
struct RunningCluster final : ClusterNetwork {
  void announce(const Block& from, u32 arrivals) override {
    for (RunningBlock& block : blocks) hear_arrival(block, from.rank, arrivals);
  }

  std::vector<RunningBlock> blocks;
};

// What is known of an instruction before it runs.
struct Planned {
  u32 straight = 0;  // the instructions from this one on that only compute, for all active lanes
  bool is_guarded = false, moves_words = false;
  u64 ptx_to_end = 0;  // the PTX instructions of this one and all after it, if they are taken
};

std::vector<Planned> plan_of(const Program& program) {
  std::vector<Planned> plan(program.code.size() + 1);
  for (size_t pc = program.code.size(); pc-- > 0;) {
    const Instruction& in = program.code[pc];
    const bool is_straight = in.is_pure() && !in.is_guarded() && !in.needs_whole_warp();
    plan[pc] = {is_straight ? plan[pc + 1].straight + 1 : 0, in.is_guarded(), moves_words(in),
                plan[pc + 1].ptx_to_end + in.ptx_count + in.ptx_count_if_taken};
  }
  return plan;
}

// Clusters run one after another. More are started only while those running seem to wait for each other.
class alignas(64) Executor {
 public:
  Executor(const Launch& launch, std::span<const Planned> plan, const FunctionalOptions& options, u32 worker)
      : launch_(launch),
        exchange_(options.exchange),
        recorder_(options.footprint ? &options.footprint->recorder(worker) : nullptr),
        program_(*launch.program),
        plan_(plan),
        reports_progress_(worker == 0 && launch.progress) {}

  const FunctionalCounts& counts() const { return counts_; }

  // Runs the first `wanted` of these blocks, and more if those wait for them. Returns the first that it has left.
  u64 run(BlockRange blocks, u64 wanted) {
    const u64 size = launch_.blocks_per_cluster(), total = blocks.size();
    const u64 most_resident =
        u64{launch_.core_count} * std::max(1U, launch_.warps_per_core / launch_.warps_per_block()) / size;
    u64 started = 0, finished = 0, spinning_turns = 0;
    hangs_.begin_anew(steps_);
    while (finished < wanted || !running_.empty()) {
      const bool has_room = started < total && running_.size() < most_resident;
      if (running_.empty() || (has_room && spinning_turns >= kTurnsBeforeMoreBlocks)) {
        running_.push_front(spare_ ? std::move(spare_) : std::make_unique<RunningCluster>());
        start(*running_.front(), blocks.first + std::exchange(started, started + size));
        if (exchange_) exchange_->block_starts(running_.front()->blocks[0]);
      }
      spinning_turns += run_cluster(*running_.front());
      std::unique_ptr<RunningCluster> cluster = std::move(running_.front());
      running_.pop_front();
      if (std::ranges::all_of(cluster->blocks, &Block::done)) {
        if (exchange_) exchange_->block_ends(cluster->blocks[0]);
        for (const RunningBlock& block : cluster->blocks) count(block);
        spare_ = std::move(cluster);
        spinning_turns = 0;
        finished += size;
        if (reports_progress_) launch_.progress(blocks.first + finished);
      } else {
        running_.push_back(std::move(cluster));
      }
      if (launch_.must_stop()) throw Interrupted(describe_position(launch_, resident()));
      if (!hangs_.is_due(steps_, finished) || !hangs_.look(steps_, resident())) continue;
      if (started == total || running_.size() >= most_resident) report_hang(launch_, resident(), finished);
      spinning_turns = kTurnsBeforeMoreBlocks;
    }
    return blocks.first + finished;
  }

 private:
  static constexpr u64 kTurnsBeforeMoreBlocks = 1024;
  static constexpr u64 kPatience = 1 << 18;  // instructions

  std::vector<Block*> resident() const {
    std::vector<Block*> blocks;
    for (const auto& cluster : running_) {
      for (RunningBlock& block : cluster->blocks) blocks.push_back(&block);
    }
    return blocks;
  }

  void count(const RunningBlock& block) {
    u64 all = 0, longest = 0;
    for (const RunningWarp& warp : block.members) {
      all += warp.counted;
      longest = std::max(longest, warp.counted);
    }
    counts_ += {all, longest, longest};
  }

  void start(RunningCluster& cluster, u64 number) {
    cluster.blocks.resize(launch_.blocks_per_cluster());
    for (RunningBlock& block : cluster.blocks) {
      block.network = &cluster;
      start(block, number++);
    }
  }

  void start(RunningBlock& block, u64 number) {
    block.start(launch_, number);
    block.members.resize(launch_.warps_per_block());
    for (u32 index = 0; index < block.members.size(); ++index) {
      RunningWarp& warp = block.members[index];
      warp.start(block, index, nullptr, &no_predicates_);
      warp.executed = warp.counted = 0;
      warp.clock = &warp.executed;
      warp.core = number % launch_.core_count;
      warp.slot = index;
    }
  }

  // A warp takes registers when it first runs: without barriers, every warp then uses the same, cached ones.
  void give_storage(RunningWarp& warp) {
    if (free_storage_.empty()) {
      free_storage_.push_back(storage_.size());
      storage_.push_back({std::vector<Row>(program_.register_rows),
                          std::vector<LaneMask>(program_.predicate_count, kAllLanes),
                          std::vector<u8>(size_t{program_.local_bytes} * kWarpLanes)});
    }
    warp.storage = free_storage_.back();
    free_storage_.pop_back();
    warp.banks[0] = storage_[warp.storage].registers.data();
    warp.predicates = storage_[warp.storage].predicates.data();
  }

  // Gives each warp a turn. Returns whether any was spinning.
  bool run_cluster(RunningCluster& cluster) {
    bool has_run = false, yielded = false;
    for (RunningBlock& block : cluster.blocks) {
      for (RunningWarp& warp : block.members) {
        if (!warp.flow.can_run()) continue;
        if (warp.predicates == &no_predicates_) give_storage(warp);
        has_run = true;
        yielded |= run_warp(warp);
        if (warp.flow.done()) free_storage_.push_back(warp.storage);
      }
    }
    if (!has_run) report_deadlock(*std::ranges::find_if_not(cluster.blocks, &Block::done));
    return yielded;
  }

  bool run_warp(RunningWarp& warp) {
    const Instruction* code = program_.code.data();
    u64 quantum = kQuantum;
    if (launch_.max_cycles) {
      if (warp.executed >= launch_.max_cycles) {
        warp.fault(
            warp.next_instruction(), std::countr_zero(warp.flow.active()),
            fmt::format("--max-cycles exceeded: still running after {} instructions of this warp", launch_.max_cycles));
      }
      quantum = std::min(quantum, launch_.max_cycles - warp.executed);
    }
    u64 counted = 0;
    const u64 before = warp.executed;
    Step step = Step::Done;
    for (const u64 end = warp.executed + quantum; warp.executed < end && warp.flow.can_run() && step != Step::Yielded;
         ++warp.executed) {
      const u32 pc = warp.flow.pc();
      const Instruction& in = code[pc];
      const Planned& planned = plan_[pc];
      const LaneMask lanes = planned.is_guarded ? warp.lanes_for(in) : warp.flow.active();
      if (planned.straight) {
        const auto count = std::min<u64>({planned.straight, warp.flow.steps_to_join(), end - warp.executed});
        for (const Instruction& each : std::span(&in, count)) each.execute(each, warp, lanes);
        warp.flow.jump(pc + count);
        warp.executed += count - 1;
        counted += planned.ptx_to_end - plan_[pc + count].ptx_to_end;
        continue;
      }
      if (lacks_lanes(in, warp)) {
        wait_for_warp(warp);
        continue;
      }
      if (in.kind == Kind::Compute) {
        if (lanes) in.execute(in, warp, lanes);
        warp.flow.next();
      } else if (in.kind <= Kind::Trap) {
        step = step_control(in, warp, lanes);
        if (step == Step::Waiting) continue;
      } else {
        const bool is_done = !lanes || (planned.moves_words && move_words(in, warp, lanes, recorder_));
        if (!is_done) touch_memory(in, warp, lanes);
        warp.flow.next();
      }
      counted += in.ptx_count + (lanes ? in.ptx_count_if_taken : 0);
    }
    warp.counted += counted;
    steps_ += warp.executed - before;
    return step == Step::Yielded;
  }

  u8* locate(const RunningWarp& warp, u32 lane, Space space, u64 address) {
    if (space == Space::Shared) return &warp.block->shared[address];
    if (space == Space::Local) return &storage_[warp.storage].local[size_t{lane} * program_.local_bytes + address];
    return launch_.memory->host(space == Space::Constant ? launch_.locate_constant(address) : address);
  }

  std::vector<RunningBlock>& peers() const { return running_.front()->blocks; }

  void copy_in_bulk(const Instruction& in, RunningWarp& warp, u32 lane) {
    const GlobalMemory& memory = *launch_.memory;
    BulkCopy copy(in, warp, lane);
    if (copy.is_tensor()) copy.follow_map(memory.host(copy.address));
    for (const BulkCopy::Run& run : copy.runs) {
      const bool is_global = copy.route != BulkCopy::Route::Peer && !run.is_outside();
      u8* const far = is_global ? memory.find(run.address)->host_at(run.address) : nullptr;
      if (recorder_ && far)
        recorder_->note(run.address, run.bytes, warp.block->number, copy.route == BulkCopy::Route::Store);
      if (copy.route == BulkCopy::Route::Store) copy.store(*warp.block, run, far);
      std::vector<u8> sent(copy.route == BulkCopy::Route::Peer ? run.bytes : 0);
      if (!sent.empty()) copy.take(*warp.block, run, sent.data());
      const u8* from = sent.empty() ? far : sent.data();
      for (const u32 rank : Bits(copy.ranks)) copy.land(peers()[rank], run, from);
    }
  }

  void record_access(const Instruction& in, u64 block) {
    recorder_->note(access_.address, access_.in(Space::Global), block,
                    in.kind == Kind::Store || in.kind == Kind::Atomic);
    for (u32 texel = 0; texel < access_.texels; ++texel) {
      std::array<u64, kWarpLanes> addresses = access_.address;
      for (u32 lane = 0; lane < kWarpLanes; ++lane) addresses[lane] += access_.data[texel][lane];
      recorder_->note(addresses, access_.texel_lanes()[texel], block, false);
    }
  }

  [[gnu::noinline]] void touch_memory(const Instruction& in, RunningWarp& warp, LaneMask lanes) {
    if (in.kind == Kind::System) {
      run_system_call(in, warp, lanes,
                      [&](u32 lane, Space space, u64 address) { return *locate(warp, lane, space, address); });
    }
    for (const u32 lane : Bits(in.kind == Kind::Bulk ? lanes : 0)) copy_in_bulk(in, warp, lane);
    if (!in.is_access() || in.kind == Kind::Prefetch) return;
    begin_access(in, warp, lanes, access_);
    if (recorder_) record_access(in, warp.block->number);
    for (u32 texel = 0; texel < access_.texels; ++texel) {
      load_lanes(&access_.data[texel], access_.texel_lanes()[texel], access_.bytes,
                 [&](u32 lane) { return launch_.memory->host(access_.address[lane] + access_.data[texel][lane]); });
    }
    if (access_.in(Space::Global)) perform_global(in, *launch_.memory, access_);
    if (access_.in(Space::Shared)) perform_shared(in, *warp.block, access_);
    for (u32 rank = 0; access_.remote && rank < peers().size(); ++rank) perform_remote(in, peers()[rank], access_);
    if (access_.in(Space::Local)) {
      u8* base = storage_[warp.storage].local.data();
      const size_t stride = program_.local_bytes;
      perform(in, Space::Local, access_, [=, this](u32 lane) { return base + lane * stride + access_.address[lane]; });
    }
    if (access_.in(Space::Constant)) {
      perform(in, Space::Constant, access_,
              [&](u32 lane) { return locate(warp, lane, Space::Constant, access_.address[lane]); });
    }
    finish_access(in, warp, access_);
  }

  const Launch& launch_;
  BlockExchange* exchange_;
  Footprint::Recorder* recorder_;
  const Program& program_;
  std::span<const Planned> plan_;
  bool reports_progress_;
  std::unique_ptr<RunningCluster> spare_;
  std::deque<std::unique_ptr<RunningCluster>> running_;  // the first is having its turn
  HangDetector hangs_{kPatience};
  std::vector<Storage> storage_;
  std::vector<u32> free_storage_;
  LaneMask no_predicates_ = kAllLanes;  // marks a warp that has no storage yet
  std::array<Row, Access::kMaxRows> access_rows_{};
  Access access_{.data = access_rows_.data()};
  FunctionalCounts counts_;
  u64 steps_ = 0;  // instructions, as they were carried out
};

// Whether it could tell in which order its blocks ran, though it had no race.
bool shows_order_of_blocks(const Program& program) {
  const bool may_spin = std::ranges::any_of(program.code, &Instruction::may_spin);
  return std::ranges::any_of(program.code, [&](const Instruction& in) {
    if (in.kind == Kind::System) return !in.is("assert");
    if (in.kind == Kind::Bulk) return in.update != nullptr;
    if (!in.is_access() || (in.space != Space::Global && in.space != Space::Generic)) return false;
    return in.kind == Kind::Atomic || (in.kind == Kind::Store ? in.is_strong() : may_spin && in.polls());
  });
}

}  // namespace

// The first blocks show whether the rest are worth waking threads for.
FunctionalCounts run_functional(const Launch& launch, const FunctionalOptions& options) {
  constexpr double kWorthSharing = 20'000;  // instructions
  const std::vector<Planned> plan = plan_of(*launch.program);
  const bool may_share =
      options.workers && options.workers->count() > 1 && !options.exchange && !shows_order_of_blocks(*launch.program);
  std::deque<Executor> executors;
  Executor& own = executors.emplace_back(launch, plan, options, 0);
  BlockRange left = launch.blocks();
  const u64 size = launch.blocks_per_cluster();
  for (u64 done = 0; left.size(); done = left.first - launch.blocks().first) {
    const auto instructions = static_cast<double>(own.counts().instructions);
    if (instructions * static_cast<double>(left.size()) > kWorthSharing * static_cast<double>(done)) break;
    left.first = own.run(left, may_share ? size : left.size());
  }
  if (!left.size()) return own.counts();

  while (executors.size() < options.workers->count()) executors.emplace_back(launch, plan, options, executors.size());
  options.workers->share(left.first / size, left.end / size, [&](u32 worker, u64 first, u64 end) {
    executors[worker].run({first * size, end * size}, (end - first) * size);
  });
  FunctionalCounts total;
  for (const Executor& executor : executors) total += executor.counts();
  return total;
}

}  // namespace warpline::isa
