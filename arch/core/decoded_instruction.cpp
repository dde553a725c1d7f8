#include "arch/core/decoded_instruction.h"

#include "arch/core/cache_control.h"
#include "arch/engine/throughput.h"
#include "isa/exec/access.h"
#include "isa/ops/tensor.h"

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

u32 pipe_cost(const GpuConfig& config, size_t pipe, double passes) {
  const u32 lanes = static_cast<Unit>(pipe) == Unit::Uniform ? kWarpLanes : kWarpLanes * config.core.warps_per_wave;
  return Throughput::cost_of(passes * lanes * config.core.schedulers / config.pipes[pipe].lanes);
}

double tensor_rate_of(isa::Type type, const TensorRates& rates) {
  using enum isa::Type;
  if (type == F16) return 1;
  if (type == Bf16) return rates.bf16;
  if (type == Tf32) return rates.tf32;
  if (type == F64) return rates.f64;
  if (is_real(type) && bits_of(type) == 8) return rates.fp8;
  return bits_of(type) == 8 ? rates.int8 : bits_of(type) == 4 ? rates.int4 : rates.bit;
}

// A pass through the tensor pipe does 128 multiply-adds of f16, and one through the ordinary pipes one for each lane.
double passes_of(const isa::Instruction& in, const GpuConfig& config) {
  const auto [type, multiply_adds] = isa::work_of(in);
  if (type == isa::Type::None) return in.passes;
  if (const double rate = tensor_rate_of(type, config.tensor_rates); rate > 0)
    return std::max(multiply_adds / (128 * rate), 1.0);
  const auto lanes = [&](Unit unit) { return config.pipes[static_cast<size_t>(unit)].lanes; };
  return std::max(
      multiply_adds * lanes(Unit::Tensor) / (kWarpLanes * lanes(type == isa::Type::F64 ? Unit::Double : Unit::Single)),
      1.0);
}

void time_in_pipe(DecodedInstruction& decoded, const GpuConfig& config) {
  const auto pipe = static_cast<size_t>(decoded.unit);
  if (pipe >= kPipeCount) return;
  const double passes = passes_of(*decoded.in, config);
  decoded.cost = pipe_cost(config, pipe, passes);
  // A pipe's latency is that of one pass.
  decoded.latency = config.pipes[pipe].latency + (decoded.cost - pipe_cost(config, pipe, 1)) / Throughput::kOneCycle;
  if (decoded.unit == Unit::Control && decoded.kind == Kind::Compute) {
    decoded.hold = decoded.in->is("skip") ? decoded.latency : config.core.branch_latency;
  }
  if (decoded.in->unit == Unit::Constant) decoded.latency = config.constant.latency;
  if (const size_t other = shared_pipe_of(config, pipe); other != pipe)
    decoded.shared_pipe_cost = std::min(decoded.cost, pipe_cost(config, other, passes));
}

// Memory instructions read their registers later, when the banks are idle.
BankReads count_bank_reads(const isa::Instruction& in, const isa::Instruction* before, const isa::Program& program,
                           const RegisterFileConfig& file) {
  BankReads reads;
  for (size_t i = 0; i < in.src.size() && in.kind == Kind::Compute && !in.effects.accumulates_late; ++i) {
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

void count_operations(DecodedInstruction& decoded) {
  const isa::Instruction& in = *decoded.in;
  const u8 operations = in.is("fma") || in.is("mad") ? 2 : in.is("add") || in.is("sub") || in.is("mul");
  if (in.type == isa::Type::F32) decoded.single_operations = operations;
  if (in.type == isa::Type::F64) decoded.double_operations = operations;
}

void list_entries(DecodedInstruction& decoded, u32 first_predicate) {
  auto& entries = decoded.entries;
  const auto add = [&](isa::Operand operand) {
    const u32 entry = scoreboard_entry(operand, first_predicate);
    if (std::ranges::find(entries, entry) == entries.end()) entries.push_back(entry);
  };
  for (const isa::Operand operand : decoded.in->dst) {
    if (operand.is_variable()) add(operand);
  }
  // It is the wait for its group that hides the results of a wgmma.
  decoded.write_count = decoded.in->effects.accumulates_late ? 0 : entries.size();
  isa::for_each_read(*decoded.in, add);
  if (decoded.in->guard.is_variable()) decoded.guard_entry = first_predicate + decoded.in->guard.index;
  const u32 last = entries.empty() ? first_predicate : entries.back();
  while (entries.size() < DecodedInstruction::kFewEntries) entries.push_back(last);
}

void describe_access(DecodedInstruction& decoded, const GpuConfig& config) {
  const isa::Instruction& in = *decoded.in;
  decoded.uses_mbarrier = in.name.starts_with("mbarrier");
  decoded.access_rows = isa::Access::rows_for(in);
  decoded.global = global_cache_control(in, config);
  if (decoded.unit == Unit::Constant && !in.has("cg")) decoded.global.bypass = 0;
  decoded.local = local_cache_control(in);
  decoded.releases = (in.has("release") || in.has("acq_rel")) && reaches_beyond_block(in);
  decoded.acquires = (in.has("acquire") || in.has("acq_rel")) && reaches_beyond_block(in);
}

// Like the compiler that sets a real GPU's waits, the two passes below look only straight ahead.
std::span<DecodedInstruction> following(std::span<DecodedInstruction> code, size_t pc, size_t most) {
  return code.subspan(pc + 1, std::min(most, code.size() - pc - 1));
}

bool awaits_results(const DecodedInstruction& later, const DecodedInstruction& earlier) {
  const std::span results(earlier.entries.data(), earlier.write_count);
  return std::ranges::find_first_of(later.entries, results) != later.entries.end();
}

// A memory instruction reads its sources when its turn comes in its unit, so one that overwrites them has to wait.
void protect_sources(std::span<DecodedInstruction> code, const isa::Program& program) {
  constexpr size_t kFarthest = 32;
  const auto is_same = [&](isa::Operand result, isa::Operand source) {
    return result.is_register() && source.is_register() && result.index == source.index &&
           result.index < program.first_uniform_row;
  };
  u32 count = 0;
  for (DecodedInstruction& access : code) {
    if (access.unit != Unit::Memory && access.unit != Unit::Texture) continue;
    for (DecodedInstruction& later : following(code, access.pc, kFarthest)) {
      if (awaits_results(later, access)) break;
      if (std::ranges::find_first_of(later.in->dst, access.in->src, is_same) == later.in->dst.end()) continue;
      access.read_entry = program.register_rows + program.predicate_count + count++ % kReadEntries;
      later.entries.push_back(access.read_entry);
      break;
    }
  }
}

// A result is forwarded only within its pipe. A use that comes later than these finds it in the registers anyway.
void delay_forwarding(std::span<DecodedInstruction> code, const GpuConfig& config) {
  constexpr size_t kFarthest = 4;
  const auto hardware_of = [&](Unit unit) {
    const auto pipe = static_cast<size_t>(unit);
    return pipe < kPipeCount ? shared_pipe_of(config, pipe) : pipe;
  };
  for (DecodedInstruction& producer : code) {
    if (producer.unit > Unit::Single || producer.in->dst.empty() || !producer.in->dst[0].is_register()) continue;
    for (const DecodedInstruction& later : following(code, producer.pc, kFarthest)) {
      if (!awaits_results(later, producer)) continue;
      if (hardware_of(later.unit) != hardware_of(producer.unit)) producer.latency += config.core.forwarding_latency;
      break;
    }
  }
}

}  // namespace

size_t shared_pipe_of(const GpuConfig& config, size_t pipe) {
  const size_t other = std::ranges::find(kPipeNames, config.pipes[pipe].shares) - kPipeNames.begin();
  return other < kPipeCount ? other : pipe;
}

std::vector<DecodedInstruction> decode(const GpuConfig& config, const isa::Launch& launch, u64 code_address) {
  const isa::Program& program = *launch.program;
  std::vector<DecodedInstruction> all(program.code.size());
  for (u32 pc = 0; pc < all.size(); ++pc) {
    const isa::Instruction& in = program.code[pc];
    const isa::Instruction* before = pc > 0 && config.registers.operand_reuse ? &program.code[pc - 1] : nullptr;
    DecodedInstruction& decoded = all[pc] = {.in = &in, .unit = unit_for(in, config), .kind = in.kind, .pc = pc};
    list_entries(decoded, program.register_rows);
    time_in_pipe(decoded, config);
    count_operations(decoded);
    decoded.bank_reads = {count_bank_reads(in, nullptr, program, config.registers),
                          count_bank_reads(in, before, program, config.registers)};
    if (config.instruction.size_kib)
      decoded.code_line = (code_address + u64{pc} * config.core.instruction_bytes) / config.instruction.line_bytes;
    decoded.constant_line = constant_line_of(in, launch, config.constant);
    if (in.is_access()) describe_access(decoded, config);
    const auto is_among = [&](const std::vector<u32>& lines) {
      return !lines.empty() && std::ranges::count(lines, program.origins[in.origin].position.line);
    };
    decoded.is_conflict_free = is_among(config.ideal.conflict_free_lines);
    decoded.is_coalesced = (in.kind == Kind::Load || in.kind == Kind::Store) && is_among(config.ideal.coalesced_lines);
    // The host reads what the thread has stored.
    decoded.releases |= in.kind == Kind::System || (in.kind == Kind::ClusterBarrier && in.has("release"));
    decoded.awaits_groups = in.kind == Kind::CopyWait || in.kind == Kind::BulkWait || in.kind == Kind::ProductWait;
    decoded.has_prelude = decoded.releases || in.needs_whole_warp();
  }
  if (config.load_store.source_latency) protect_sources(all, program);
  if (config.core.forwarding_latency) delay_forwarding(all, config);
  return all;
}

}  // namespace warpline::arch
