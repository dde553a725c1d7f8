#include "sim/explain/check/register_shadow.h"

namespace warpline::explain {
namespace {

Row filled_with(u32 value) {
  Row row;
  row.fill(value);
  return row;
}

// The lane whose value a shuffle gives to `lane`.
u32 shuffled_from(const isa::Instruction& in, u32 lane, u32 choice, u32 limits) {
  const u32 segment = limits >> 8 & 31, first = lane & segment, bound = first | (limits & 31 & ~segment);
  choice &= 31;
  if (in.has("up")) return lane >= bound + choice ? lane - choice : lane;
  const u32 source = in.has("down") ? lane + choice : in.has("bfly") ? lane ^ choice : first | (choice & ~segment);
  return source <= bound ? source : lane;
}

bool only_moves_bits(const isa::Instruction& in) {
  static constexpr std::array<std::string_view, 12> kNames{"mov", "selp", "prmt", "bfe", "bfi",  "shl",
                                                           "shr", "shf",  "and",  "or",  "lop3", "cvt"};
  return std::ranges::count(kNames, in.name);
}

}  // namespace

RegisterShadow::RegisterShadow(const isa::Program& program)
    : program_(program),
      bits_(program.register_rows + program.predicate_count),
      causes_(bits_.size()),
      lanes_(bits_.size()) {}

size_t RegisterShadow::slot_of(isa::Operand operand) const {
  return operand.index + (operand.is_predicate() ? program_.register_rows : 0);
}

LaneMask RegisterShadow::undefined_lanes(isa::Operand operand, LaneMask lanes) const {
  return operand.is_variable() ? lanes_[slot_of(operand)] & lanes : 0;
}

u32 RegisterShadow::undefined_bits(isa::Operand operand, u32 lane) const {
  return operand.is_variable() ? bits_[slot_of(operand)][lane] : 0;
}

RegisterShadow::Cause RegisterShadow::cause_of(isa::Operand operand) const { return causes_[slot_of(operand)]; }

void RegisterShadow::set(isa::Operand target, const Row& bits, LaneMask lanes, Cause cause) {
  if (!target.is_variable()) return;
  const size_t slot = slot_of(target);
  // A uniform register has one value for all lanes.
  const bool is_uniform = target.is_register() && target.index >= program_.first_uniform_row;
  for (const u32 lane : Bits(is_uniform ? kAllLanes : lanes)) {
    const u32 undefined = bits_[slot][lane] = bits[is_uniform ? std::countr_zero(lanes) : lane];
    lanes_[slot] = undefined ? lanes_[slot] | kLaneBit[lane] : lanes_[slot] & ~kLaneBit[lane];
    if (undefined) causes_[slot] = cause;
  }
}

// The one that is least likely to be harmless.
std::optional<isa::Operand> RegisterShadow::undefined_source(const isa::Instruction& in, LaneMask lanes) const {
  std::optional<isa::Operand> found;
  isa::for_each_read(in, [&](isa::Operand source) {
    if (undefined_lanes(source, lanes) && (!found || cause_of(*found).may_be_padding)) found = source;
  });
  return found;
}

void RegisterShadow::propagate(const isa::Instruction& in, const isa::Warp& warp, LaneMask lanes) {
  const LaneMask in_doubt = undefined_lanes(in.guard, warp.flow.active());
  if (in.dst.empty() || !(lanes | in_doubt)) return;
  const std::optional<isa::Operand> source = undefined_source(in, lanes | in_doubt);
  if (!source) {
    for (const isa::Operand target : in.dst) {
      if (undefined_lanes(target, kAllLanes)) set(target, {}, lanes, {});
    }
    return;
  }
  Cause cause = cause_of(*source);
  cause.may_be_padding &= only_moves_bits(in);
  std::vector<Row> results = in.is_pure() && lanes ? by_trial(in, warp, lanes) : by_rule(in, warp, lanes);
  for (size_t i = 0; i < in.dst.size(); ++i) {
    for (const u32 lane : Bits(in_doubt)) results[i][lane] = ~0U;
    set(in.dst[i], results[i], lanes | in_doubt, cause);
  }
}

// Runs the instruction on the side, with several values for the undefined bits, and sees which bits of its results
// move. So every operation is followed by its own semantics: a mask, a selection, a product with zero.
std::vector<Row> RegisterShadow::by_trial(const isa::Instruction& in, const isa::Warp& warp, LaneMask lanes) const {
  constexpr std::array<u32, 5> kFillings{0, ~0U, 0x3F9E'5AC3, 0xC061'A53C, 0x7F00'0001};
  thread_local std::vector<Row> registers;
  thread_local std::vector<LaneMask> predicates;
  registers.resize(program_.register_rows);
  predicates.assign(warp.predicates, warp.predicates + program_.predicate_count);
  isa::Warp trial{.banks = {registers.data(), warp.banks[1]}, .predicates = predicates.data(), .flow = warp.flow};
  trial.block = warp.block;
  trial.launch = warp.launch;

  std::vector<Row> first(in.dst.size()), moved(in.dst.size());
  for (size_t round = 0; round < kFillings.size(); ++round) {
    for (size_t i = 0; i < in.src.size(); ++i) {
      const isa::Operand source = in.src[i];
      // After the first two rounds operands differ, or x - y would never move.
      const u32 filling = kFillings[round < 2 ? round : 2 + (round + i) % 3];
      if (source.is_predicate() && source.is_variable()) {
        const LaneMask undefined = undefined_lanes(source, kAllLanes);
        predicates[source.index] = (warp.predicates[source.index] & ~undefined) | (all_if(filling & 1) & undefined);
      }
      for (u32 lane = 0; source.is_register() && lane < kWarpLanes; ++lane) {
        const u32 undefined = undefined_bits(source, lane);
        trial.row(source)[lane] = (warp.row(source)[lane] & ~undefined) | (filling & undefined);
      }
    }
    in.execute(in, trial, lanes);
    for (size_t i = 0; i < in.dst.size(); ++i) {
      for (const u32 lane : Bits(lanes)) {
        const u32 value =
            in.dst[i].is_predicate() ? trial.predicate(in.dst[i]) >> lane & 1 : trial.row(in.dst[i])[lane];
        if (round == 0) first[i][lane] = value;
        moved[i][lane] |= value ^ first[i][lane];
      }
    }
  }
  // No few trials would find the one value that is equal to another.
  const bool tests_equality = in.has("eq") || in.has("ne") || in.has("equ") || in.has("neu");
  for (size_t i = 0; i < in.dst.size(); ++i) {
    for (const u32 lane : Bits(lanes)) {
      const auto is_unknown = [&](isa::Operand source) {
        return source.is_register() && (undefined_bits(source, lane) & 0xFF) == 0xFF;
      };
      const bool all_moves = tests_equality ? std::ranges::any_of(in.src, is_unknown)
                                            : is_real(in.type) && !only_moves_bits(in) && moved[i][lane];
      if (all_moves) moved[i][lane] = ~0U;
    }
  }
  return moved;
}

// For what cannot be run on the side.
std::vector<Row> RegisterShadow::by_rule(const isa::Instruction& in, const isa::Warp& warp, LaneMask lanes) const {
  std::vector<Row> results(in.dst.size());
  if (in.kind != isa::Kind::Collective) return results;
  const LaneMask undefined = undefined_lanes(in.src[0], lanes);
  if (!in.is("shfl")) {
    results[0] = filled_with(in.has("ballot") ? undefined : all_if(undefined != 0));
    return results;
  }
  for (const u32 lane : Bits(lanes)) {
    const u32 from = shuffled_from(in, lane, warp.row(in.src[1])[lane], warp.row(in.src[2])[lane]);
    results[0][lane] = undefined & kLaneBit[from] ? undefined_bits(in.src[0], from) : 0;
  }
  return results;
}

// Loads and stores only rearrange bits, so their own code can be run on the masks.
void RegisterShadow::load(const isa::Instruction& in, isa::Access& masks, Cause cause) {
  isa::Warp shadow{.banks = {bits_.data(), nullptr}};
  in.deliver(in, shadow, masks);
  for (const isa::Operand target : in.dst) {
    if (target.is_register()) set(target, Row(bits_[target.index]), masks.active, cause);
  }
}

void RegisterShadow::store(const isa::Instruction& in, isa::Access& masks) {
  thread_local std::vector<Row> defined;
  defined.resize(std::max(defined.size(), program_.constants.all().size()));
  isa::Warp shadow{.banks = {bits_.data(), defined.data()}};
  in.gather(in, shadow, masks);
}

}  // namespace warpline::explain
