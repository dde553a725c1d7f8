#include "arch/core/job.h"

#include <utility>

#include "arch/core/cache_hints.h"

namespace warpline::arch {
namespace {

using isa::Kind;
using isa::Unit;

Unit unit_for(const isa::Instruction& in, const GpuConfig& config) {
  if (in.kind == Kind::Texture) return Unit::Texture;
  if (!in.is_access()) return in.unit <= Unit::Shared ? in.unit : Unit::Control;
  if (in.kind != Kind::Copy && in.space == isa::Space::Shared) return Unit::Shared;
  if (in.space == isa::Space::Constant || (in.is_uniform && config.core.scalar_loads && in.space == isa::Space::Global))
    return Unit::Constant;
  const bool read_only = in.has("nc") && !in.has("cg") && config.load_store.read_only_through_texture;
  return read_only ? Unit::Texture : Unit::Memory;
}

u32 pipe_cost(const GpuConfig& config, size_t pipe, u32 passes) {
  const u32 lanes = static_cast<Unit>(pipe) == Unit::Uniform ? kWarpLanes : kWarpLanes * config.core.warps_per_wave;
  return Throughput::cost_of(passes * lanes * config.core.schedulers / config.pipes[pipe].lanes);
}

void time_in_pipe(Step& step, const GpuConfig& config) {
  const auto pipe = static_cast<size_t>(step.unit);
  if (pipe >= kPipeCount) return;
  step.cost = pipe_cost(config, pipe, step.in->passes);
  // A pipe's latency is that of one pass.
  step.latency = config.pipes[pipe].latency + (step.cost - pipe_cost(config, pipe, 1)) / Throughput::kOneCycle;
  if (step.unit == Unit::Control && step.kind == Kind::Compute) {
    step.hold = step.in->is("skip") ? step.latency : config.core.branch_latency;
  }
  if (step.in->unit == Unit::Constant) step.latency = config.constant.latency;
  const auto other = static_cast<size_t>(std::ranges::find(kPipeNames, config.pipes[pipe].shares) - kPipeNames.begin());
  if (other < kPipeCount) step.shared_pipe_cost = std::min(step.cost, pipe_cost(config, other, step.in->passes));
}

// Memory instructions read their registers later, when the banks are idle.
BankReads count_bank_reads(const isa::Instruction& in, const isa::Instruction* before, const isa::Program& program,
                           const RegisterFileConfig& file) {
  BankReads reads;
  for (size_t i = 0; i < in.src.size() && in.kind == Kind::Compute; ++i) {
    const isa::Operand operand = in.src[i];
    const auto is_same = [&](isa::Operand other) { return other.is_register() && other.index == operand.index; };
    if (!operand.is_register() || operand.index >= program.first_uniform_row) continue;
    if (std::any_of(in.src.begin(), in.src.begin() + static_cast<std::ptrdiff_t>(i), is_same)) continue;
    if (before && before->kind == Kind::Compute && i < before->src.size() && is_same(before->src[i])) continue;
    ++reads.of_bank[operand.index % file.banks];
    ++reads.total;
  }
  reads.cycles = divide_up(std::ranges::max(reads.of_bank), file.reads_per_bank);
  return reads;
}

u32 constant_line_of(const isa::Instruction& in, const isa::Launch& launch, const CacheConfig& cache) {
  for (const isa::Operand operand : in.src) {
    if (!operand.is_constant() || cache.size_kib == 0) continue;
    const isa::Constant& constant = launch.program->constants.all()[operand.index];
    if (constant.source == isa::Constant::Source::ConstantSpace)
      return launch.locate_constant(constant.value) / cache.line_bytes;
  }
  return 0;
}

void count_operations(Step& step) {
  const isa::Instruction& in = *step.in;
  const u8 operations = in.is("fma") || in.is("mad") ? 2 : in.is("add") || in.is("sub") || in.is("mul");
  if (in.type == isa::Type::F32) step.single_operations = operations;
  if (in.type == isa::Type::F64) step.double_operations = operations;
}

}  // namespace

Job::Job(const GpuConfig& config, const isa::Launch& of_launch, const Occupancy& with_occupancy, Addresses addresses,
         Loans& of_memory)
    : launch(of_launch),
      loans(of_memory),
      occupancy(with_occupancy),
      code_address(addresses.code),
      has_special_buffers(launch.memory->has_special_buffers()),
      waves_per_block(divide_up(launch.warps_per_block(), config.core.warps_per_wave)),
      local_base_(addresses.local),
      local_stride_(local_bytes_per_warp(*launch.program)),
      warps_per_core_(occupancy.blocks_per_core * waves_per_block * config.core.warps_per_wave) {
  const isa::Program& program = *launch.program;
  for (const isa::Instruction& in : program.code) {
    const isa::Instruction* before = steps.empty() || !config.registers.operand_reuse ? nullptr : steps.back().in;
    Step step{.in = &in, .unit = unit_for(in, config), .kind = in.kind};
    time_in_pipe(step, config);
    count_operations(step);
    step.is_plain = in.kind == Kind::Compute && step.unit != Unit::Shared;
    step.bank_reads = {count_bank_reads(in, nullptr, program, config.registers),
                       count_bank_reads(in, before, program, config.registers)};
    if (config.instruction.size_kib)
      step.code_line = (addresses.code + steps.size() * config.core.instruction_bytes) / config.instruction.line_bytes;
    step.constant_line = constant_line_of(in, launch, config.constant);
    if (in.is_access()) {
      step.access_rows = isa::Access::rows_for(in);
      step.global = global_hints(in, config);
      if (step.unit == Unit::Constant && !in.has("cg")) step.global.around = 0;
      step.local = local_hints(in);
      step.releases = (in.has("release") || in.has("acq_rel")) && reaches_beyond_block(in);
      step.acquires = (in.has("acquire") || in.has("acq_rel")) && reaches_beyond_block(in);
    }
    // The host reads what the thread has stored.
    step.releases |= in.kind == Kind::System;
    steps.push_back(step);
  }
  list_places();
}

void Job::list_places() {
  const u32 first_predicate = launch.program->register_rows;
  for (Step& step : steps) {
    const size_t first = places_.size();
    const auto add = [&](isa::Operand operand) {
      const u32 place = operand.index + (operand.is_predicate() ? first_predicate : 0);
      if (std::find(places_.begin() + static_cast<std::ptrdiff_t>(first), places_.end(), place) == places_.end())
        places_.push_back(place);
    };
    for (const isa::Operand operand : step.in->dst) {
      if (operand.is_variable()) add(operand);
    }
    if (step.in->guard.is_variable()) step.guard_place = first_predicate + step.in->guard.index;
    step.write_count = places_.size() - first;
    isa::for_each_read(*step.in, add);
    while (places_.size() < first + Step::kFewPlaces)
      places_.push_back(places_.size() > first ? places_.back() : first_predicate);
    step.place_count = places_.size() - first;
    std::copy_n(&places_[first], Step::kFewPlaces, step.first_places.begin());
    if (step.write_count) step.last_written = places_[first + step.write_count - 1];
  }
  const u32* next = places_.data();
  for (Step& step : steps) step.places = std::exchange(next, next + step.place_count);
}

}  // namespace warpline::arch
