// Subgroup operations. A subgroup is a warp of 32, and those of its lanes take part that are active.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "isa/spirv/translator.h"

namespace warpline::isa::spirv {
namespace {

// Without "OpGroupNonUniform".
std::string_view short_name(const Operation& operation) { return std::string_view(operation.name).substr(17); }

class Subgroup {
 public:
  explicit Subgroup(Writer& ptx) : ptx_(ptx), active_(ptx.word("activemask.b32", {})) {}

  const Scalar& active() const { return active_; }
  Scalar lane() const { return ptx_.word("mov.u32", {"%laneid"}); }
  Scalar first_lane() const { return lowest_bit(ptx_, active_); }
  Scalar vote(u32 bits, std::string_view mode, const Scalar& condition) const {
    return ptx_.compute(bits, fmt::format("vote.sync.{}", mode), {ptx_.in_register(1, condition), active_});
  }

  // The value that lane `source` has.
  Scalar read(const Scalar& value, u32 bits, const Scalar& source) const {
    const auto of_word = [&](const Scalar& word) {
      return ptx_.word("shfl.sync.idx.b32", {word, source, "31", active_});
    };
    if (bits == 1) return ptx_.test("setp.ne.u32", {of_word(ptx_.select(32, value, "1", "0")), "0"});
    if (bits == 32) return of_word(value);
    const Value halves{ptx_.new_register(32), ptx_.new_register(32)};
    ptx_.emit("mov.b64", {braced(halves), ptx_.in_register(64, value)});
    return ptx_.compute(64, "mov.b64", {braced({of_word(halves[0]), of_word(halves[1])})});
  }

  // All ones if there is none.
  static Scalar lowest_bit(Writer& ptx, const Scalar& mask) {
    return ptx.word("bfind.u32", {ptx.word("and.b32", {mask, ptx.word("neg.s32", {mask})})});
  }

 private:
  Writer& ptx_;
  Scalar active_;
};

void translate_elect(Translator& t, const Operation& operation) {
  const Subgroup group(t.ptx);
  t.define(operation, {t.ptx.test("setp.eq.u32", {group.lane(), group.first_lane()})});
}

void translate_vote(Translator& t, const Operation& operation) {
  const Subgroup group(t.ptx);
  const Scalar condition = t.scalar(operation.id(1));
  if (short_name(operation) == "Ballot")
    return t.define(operation, {group.vote(32, "ballot.b32", condition), "0", "0", "0"});
  t.define(operation, {group.vote(1, short_name(operation) == "All" ? "all.pred" : "any.pred", condition)});
}

void translate_all_equal(Translator& t, const Operation& operation) {
  const Subgroup group(t.ptx);
  const Type& type = t.types.of(operation.id(1)).scalar();
  const bool is_real = type.kind == Type::Kind::Real;
  const std::string test = fmt::format("setp.eq.and.{}{}", is_real ? 'f' : 'b', std::max(type.register_bits(), 32U));
  const Scalar first = group.first_lane();
  Scalar is_same = "1";
  for (const Scalar& component : t.value(operation.id(1))) {
    const Scalar own = is_real ? component : t.ptx.extended(t.ptx.to_bits(component, type), type, false);
    is_same = t.ptx.test(test, {own, group.read(own, std::max(type.register_bits(), 32U), first), is_same});
  }
  t.define(operation, {group.vote(1, "all.pred", is_same)});
}

Scalar source_lane(Translator& t, const Operation& operation, const Subgroup& group) {
  const std::string_view name = short_name(operation);
  if (name == "BroadcastFirst") return group.first_lane();
  const Id operand = operation.id(2);
  if (name == "QuadSwap") return t.ptx.word("xor.b32", {group.lane(), std::to_string(t.constant(operand) + 1)});
  Scalar number = t.ptx.resized(t.scalar(operand), t.types.of(operand), 32, false);
  if (name == "QuadBroadcast") return t.ptx.word("bfi.b32", {number, group.lane(), "0", "2"});
  if (name == "Broadcast" || name == "Shuffle") return number;
  return t.ptx.word(name == "ShuffleXor"  ? "xor.b32"
                    : name == "ShuffleUp" ? "sub.u32"
                                          : "add.u32",
                    {group.lane(), number});
}

void translate_exchange(Translator& t, const Operation& operation) {
  const Subgroup group(t.ptx);
  const Scalar source = source_lane(t, operation, group);
  Value result;
  for (const Scalar& component : t.value(operation.id(1))) {
    result.push_back(group.read(component, t.result_type(operation).scalar().register_bits(), source));
  }
  t.define(operation, std::move(result));
}

// The difference across a quad of fragments. A coarse one is the same for all four.
void translate_derivative(Translator& t, const Operation& operation) {
  const Subgroup group(t.ptx);
  const Scalar lane = group.lane();
  const auto difference = [&](const Scalar& value, u32 step) {
    const Scalar first =
        t.ptx.word("and.b32", {lane, std::to_string(operation.name.ends_with("Coarse") ? ~3U : ~step)});
    return t.ptx.word("sub.f32", {group.read(value, 32, t.ptx.word("or.b32", {first, std::to_string(step)})),
                                  group.read(value, 32, first)});
  };
  Value result;
  for (const Scalar& value : t.value(operation.id(0))) {
    result.push_back(operation.name.starts_with("OpFwidth")
                         ? t.ptx.word("add.f32", {t.ptx.word("abs.f32", {difference(value, 1)}),
                                                  t.ptx.word("abs.f32", {difference(value, 2)})})
                         : difference(value, operation.name.starts_with("OpDPdx") ? 1 : 2));
  }
  t.define_rounded(operation, std::move(result));
}

// Only the first of a ballot's four words has lanes.
void translate_ballot_query(Translator& t, const Operation& operation) {
  const std::string_view name = short_name(operation);
  Scalar ballot = t.scalar(operation.id(name == "BallotBitCount" ? 2 : 1));
  if (name == "BallotFindLSB") return t.define(operation, {Subgroup::lowest_bit(t.ptx, ballot)});
  if (name == "BallotFindMSB") return t.define(operation, {t.ptx.word("bfind.u32", {ballot})});
  if (name == "BallotBitCount") {
    if (operation.word(1) != "Reduce") {
      const Scalar counted =
          t.ptx.word("mov.u32", {operation.word(1) == "InclusiveScan" ? "%lanemask_le" : "%lanemask_lt"});
      ballot = t.ptx.word("and.b32", {ballot, counted});
    }
    return t.define(operation, {t.ptx.word("popc.b32", {ballot})});
  }
  const Scalar lane = name == "InverseBallot" ? t.ptx.word("mov.u32", {"%laneid"}) : t.scalar(operation.id(2));
  t.define(operation, {t.ptx.test("setp.ne.u32", {t.ptx.word("bfe.u32", {ballot, lane, "1"}), "0"})});
}

struct Combiner {
  std::string opcode;
  Scalar identity;
};

Combiner combiner_for(std::string_view name, const Type& type) {
  const char kind = name[0] == 'F' ? 'f' : name[0] == 'S' ? 's' : name[0] == 'U' || name[0] == 'I' ? 'u' : 'b';
  const auto of = [&](std::string_view opcode, double real, const Scalar& integer) {
    return Combiner{fmt::format("{}.{}", opcode, suffix(kind, type)),
                    kind == 'f' ? real_literal(real, type.register_bits()) : integer};
  };
  const u64 largest = low_bits(type.bits - (kind == 's'));
  if (name.ends_with("Add")) return of("add", 0, "0");
  if (name.ends_with("Mul")) return of(kind == 'f' ? "mul" : "mul.lo", 1, "1");
  if (name.ends_with("Min")) return of("min", HUGE_VAL, std::to_string(largest));
  if (name.ends_with("Max"))
    return of("max", -HUGE_VAL, kind == 's' ? std::to_string(static_cast<s64>(~largest)) : "0");
  if (name.ends_with("And")) return of("and", 0, type.kind == Type::Kind::Bool ? "1" : "-1");
  return of(name.ends_with("Or") ? "or" : "xor", 0, "0");
}

// Each lane knows the last active lane before it. At every step it takes over that lane's total and that lane's own
// predecessor, and so looks twice as far back, whichever lanes are missing.
void translate_scan(Translator& t, const Operation& operation) {
  const Subgroup group(t.ptx);
  const Type& type = t.result_type(operation).scalar();
  const u32 bits = type.register_bits();
  const Combiner combiner = combiner_for(short_name(operation), type);
  const std::string& mode = operation.word(1);
  if (mode.starts_with("Partitioned")) throw Unsupported{mode};
  const u64 size = mode == "ClusteredReduce" ? std::clamp<u64>(t.constant(operation.id(3)), 1, kWarpLanes) : kWarpLanes;
  const Scalar lane = group.lane();
  Scalar members = group.active();
  if (size < kWarpLanes) {
    const Scalar start = t.ptx.word("and.b32", {lane, std::to_string(kWarpLanes - size)});
    members = t.ptx.word("and.b32", {members, t.ptx.word("shl.b32", {std::to_string(low_bits(size)), start})});
  }
  const Scalar before =
      t.ptx.word("bfind.u32", {t.ptx.word("and.b32", {members, t.ptx.word("mov.u32", {"%lanemask_lt"})})});
  // The lane to read from, which is the lane itself if there is no other, and whether there is.
  const auto resolve = [&](const Scalar& other) {
    const Scalar exists = t.ptx.test("setp.ge.s32", {other, "0"});
    return std::pair(t.ptx.select(32, exists, other, lane), exists);
  };
  Value totals;
  for (const Scalar& component : t.value(operation.id(2)))
    totals.push_back(t.ptx.extended(component, type, short_name(operation)[0] == 'S'));
  Scalar other = before;
  for (u64 reach = 1; reach < size; reach *= 2) {
    const auto [source, exists] = resolve(other);
    for (Scalar& total : totals) {
      const Scalar earlier = t.ptx.select(bits, exists, group.read(total, bits, source), combiner.identity);
      total = t.ptx.compute(bits, combiner.opcode, {earlier, total});
    }
    if (2 * reach < size) other = group.read(other, 32, source);
  }
  if (mode != "InclusiveScan") {
    const auto [source, exists] = resolve(mode == "ExclusiveScan" ? before : t.ptx.word("bfind.u32", {members}));
    for (Scalar& total : totals) total = t.ptx.select(bits, exists, group.read(total, bits, source), combiner.identity);
  }
  t.define_rounded(operation, std::move(totals));
}

constexpr auto kSubgroupRules = std::to_array<Rule>({
    {"OpDPdx OpDPdy OpFwidth OpDPdxFine OpDPdyFine OpFwidthFine OpDPdxCoarse OpDPdyCoarse OpFwidthCoarse",
     translate_derivative},
    {"OpGroupNonUniformElect", translate_elect},
    {"OpGroupNonUniformAll OpGroupNonUniformAny OpGroupNonUniformBallot", translate_vote},
    {"OpGroupNonUniformAllEqual", translate_all_equal},
    {"OpGroupNonUniformBroadcast OpGroupNonUniformBroadcastFirst OpGroupNonUniformShuffle OpGroupNonUniformShuffleXor "
     "OpGroupNonUniformShuffleUp OpGroupNonUniformShuffleDown OpGroupNonUniformQuadBroadcast OpGroupNonUniformQuadSwap",
     translate_exchange},
    {"OpGroupNonUniformInverseBallot OpGroupNonUniformBallotBitExtract OpGroupNonUniformBallotBitCount "
     "OpGroupNonUniformBallotFindLSB OpGroupNonUniformBallotFindMSB",
     translate_ballot_query},
    {"OpGroupNonUniformIAdd OpGroupNonUniformFAdd OpGroupNonUniformIMul OpGroupNonUniformFMul OpGroupNonUniformSMin "
     "OpGroupNonUniformUMin OpGroupNonUniformFMin OpGroupNonUniformSMax OpGroupNonUniformUMax OpGroupNonUniformFMax "
     "OpGroupNonUniformBitwiseAnd OpGroupNonUniformBitwiseOr OpGroupNonUniformBitwiseXor OpGroupNonUniformLogicalAnd "
     "OpGroupNonUniformLogicalOr OpGroupNonUniformLogicalXor",
     translate_scan},
});

}  // namespace

std::span<const Rule> subgroup_rules() { return kSubgroupRules; }

}  // namespace warpline::isa::spirv
