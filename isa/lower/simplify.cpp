// Algebra: copies and constants are propagated, and each value is computed in its plainest way.
#include <algorithm>

#include "isa/exec/warp.h"
#include "isa/lower/addresses.h"

namespace warpline::isa::lower {
namespace {

// Runs an instruction whose sources are all known, so that folding can never differ from execution.
bool fold_constants(Values& values, const Instruction& in) {
  const Context& context = values.context;
  const auto is_known = [&](Operand source) {
    return source.is_predicate() ? !source.is_variable() : context.value_of(plain(source)).has_value();
  };
  if (in.src.empty() || in.is("frame") || !std::ranges::all_of(in.src, is_known)) return false;
  Instruction trial = in;
  std::vector<Row> rows(in.src.size() + in.dst.size());
  std::vector<LaneMask> predicates(rows.size() + 1, kAllLanes);
  u32 next = 0;
  for (Operand& source : trial.src) {
    if (source.is_predicate()) continue;
    rows[next].fill(*context.value_of(plain(source)));
    source.index = next++;
  }
  for (Operand& result : trial.dst) result.index = result.is_predicate() ? ++next : next++;
  Warp warp;
  warp.banks = {rows.data(), rows.data()};
  warp.predicates = predicates.data();
  trial.execute(trial, warp, kAllLanes);
  for (Operand& result : trial.dst) {
    const Operand truth = result.is_predicate() && warp.predicate(result) ? Operand::always() : Operand::never();
    result = result.is_predicate() ? truth : context.literal(warp.row(result)[0]);
  }
  return values.set(in, trial.dst);
}

void fold_signs(const Values& values, Instruction& in) {
  const u32 words = words_of(in.type);
  for (u32 top = words - 1; top < in.src.size() && !in.src[top].is_predicate(); top += words) {
    Operand &low = in.src[top + 1 - words], &high = in.src[top];
    while (const Instruction* sign = words == 2 ? values.producer(low, plain(high)) : values.producer(plain(high))) {
      if ((!sign->is("neg") && !sign->is("abs")) || sign->type != in.type || sign->has("ftz") > in.has("ftz")) break;
      Operand source = sign->src[words - 1];
      source = sign->is("neg") ? !source : Operand{source.bank, false, true, source.index};
      source = with_signs_of(high, source);
      low = sign->src[0];
      high = source;
      rebind(in);
    }
  }
}

// The number of low bits of a word that may be set.
u32 significant_bits(const Values& values, Operand word) {
  const Instruction* in = values.writer(word);
  return in ? in->significant_bits() : 32;
}

// Whether a 64-bit value is its low word, extended with or without a sign.
bool is_extended(const Values& values, Operand low, Operand high, bool with_sign) {
  if (const std::optional<u64> value = values.value_of(low, high)) {
    return *value == (with_sign ? static_cast<u64>(sign_extend(*value, 32)) : *value & low_bits(32));
  }
  if (!with_sign) return values.context.value_of(high) == 0;
  const Instruction* in = values.producer(high);
  return in && in->is("shr") && in->type == Type::S32 && in->src[0] == low && values.context.value_of(in->src[1]) == 31;
}

bool widen_product(Values& values, const Instruction& in, const Operands& a_b) {
  for (const bool with_sign : {false, true}) {
    if (is_extended(values, a_b[0], a_b[1], with_sign) && is_extended(values, a_b[2], a_b[3], with_sign)) {
      return values.set(in, values.emit(with_sign ? "mul.wide.s32" : "mul.wide.u32", 2, {a_b[0], a_b[2]}));
    }
  }
  return false;
}

bool simplify_conversion(Values& values, const Instruction& in) {
  if (!is_integer(in.type) || !is_integer(in.source_type) || in.has("sat") || in.src.size() > 2) return false;
  const u32 kept = std::min(bits_of(in.type), bits_of(in.source_type));
  const bool is_unsigned = !is_signed(in.type) && !is_signed(in.source_type);
  if (kept < 32 && !(is_unsigned && significant_bits(values, in.src[0]) <= kept)) return false;
  if (in.dst.size() == 1 || in.src.size() == 2) return values.set(in, in.src);
  const Context& context = values.context;
  const Operand low = in.src[0];
  return values.set(
      in, {low, is_signed(in.source_type) ? values.emit("shr.s32", {low, context.literal(31)}) : context.literal(0)});
}

bool simplify_wide_shift(Values& values, const Instruction& in, u32 amount) {
  const Context& context = values.context;
  const Operand low = in.src[0], high = in.src[1], zero = context.literal(0);
  if (amount == 0) return values.set(in, in.src);
  if (amount < 32) return in.is("shl") && widen_product(values, in, {low, high, context.literal(1U << amount), zero});
  const Operand rest = context.literal(amount - 32);
  if (in.is("shl")) return values.set(in, {zero, values.emit("shl.b32", {low, rest})});
  if (!is_signed(in.type)) return values.set(in, {values.emit("shr.u32", {high, rest}), zero});
  const Operand shifted = values.emit("shr.s32", {high, rest});
  return values.set(in, {shifted, values.emit("shr.s32", {shifted, context.literal(31)})});
}

bool simplify_wide(Values& values, Instruction& in) {
  const Context& context = values.context;
  Operands& src = in.src;
  if (in.is("and") || in.is("or") || in.is("xor")) {
    const std::string opcode = std::string(in.name) + ".b32";
    return values.set(in, {values.emit(opcode, {src[0], src[2]}), values.emit(opcode, {src[1], src[3]})});
  }
  if (in.is("not")) return values.set(in, {values.emit("not.b32", {src[0]}), values.emit("not.b32", {src[1]})});
  if (in.is("shl") || in.is("shr")) {
    const std::optional<u32> amount = context.value_of(src[2]);
    if (in.is("shr") && is_signed(in.type) && amount && *amount < 32 && *amount > 1 && context.value_of(src[0]) == 0) {
      return values.set(in, values.emit("mul.wide.s32", 2, {src[1], context.literal(1U << (32 - *amount))}));
    }
    return amount && simplify_wide_shift(values, in, *amount);
  }
  if (is_integer_op(&in, "mul", 64)) return widen_product(values, in, src);
  if (!is_integer_op(&in, "add", 64)) return false;
  if (values.value_of(src[0], src[1])) std::rotate(src.begin(), src.begin() + 2, src.end());
  const std::optional<u64> addend = values.value_of(src[2], src[3]);
  if (addend == 0) return values.set(in, src);
  const Instruction* inner = values.producer(src[0], src[1]);
  if (!addend || !is_integer_op(inner, "add", 64)) return false;
  const std::optional<u64> more = values.value_of(inner->src[2], inner->src[3]);
  if (!more) return false;
  const u64 sum = *addend + *more;
  return values.set(
      in, values.emit("add.u64", 2, {inner->src[0], inner->src[1], context.literal(sum), context.literal(sum >> 32)}));
}

bool simplify_word(Values& values, Instruction& in) {
  const Context& context = values.context;
  if (in.src.size() != 2 || !is_integer_op(&in, in.name, 32) || !in.dst[0].is_register()) return false;
  const bool commutes = in.is("add") || in.is("mul") || in.is("and") || in.is("or") || in.is("xor");
  if (commutes && context.value_of(in.src[0])) std::swap(in.src[0], in.src[1]);
  const std::optional<u32> known = context.value_of(in.src[1]);
  if (!known) return false;
  const Operand a = in.src[0];
  const u32 b = *known;
  const auto become = [&](std::string_view opcode, Operand x, u32 y) {
    return values.set(in, {values.emit(opcode, {x, context.literal(y)})});
  };
  if (b == 0 && (in.is("mul") || in.is("and"))) return values.set(in, {in.src[1]});
  if (b == 0 && (commutes || in.is("shl") || in.is("shr"))) return values.set(in, {a});
  if (in.is("and") && (low_bits(significant_bits(values, a)) & ~b) == 0) return values.set(in, {a});
  if (in.is("sub")) return become("add.u32", a, -b);
  if (in.is("mul") && std::has_single_bit(b)) return become("shl.b32", a, std::countr_zero(b));
  if (in.type == Type::U32 && std::has_single_bit(b)) {
    if (in.is("div")) return become("shr.u32", a, std::countr_zero(b));
    if (in.is("rem")) return become("and.b32", a, b - 1);
  }
  const Instruction* inner = values.producer(a);
  if (!is_integer_op(inner, in.name, 32) || !context.value_of(inner->src.back())) return false;
  const u32 c = *context.value_of(inner->src.back());
  if (in.is("add")) return become("add.u32", inner->src[0], b + c);
  if (in.is("and")) return become("and.b32", inner->src[0], b & c);
  return in.is("shl") && b < 32 && c < 32 && become("shl.b32", inner->src[0], b + c);
}

bool simplify_logic(Values& values, Instruction& in) {
  if (in.is("not")) return values.set(in, {!in.src[0]});
  if (in.src.size() != 2) return false;
  if (!in.src[0].is_variable()) std::swap(in.src[0], in.src[1]);
  if (in.src[1].is_variable()) return false;
  const bool b = in.src[1] == Operand::always();
  if (in.is("xor")) return values.set(in, {b ? !in.src[0] : in.src[0]});
  return (in.is("and") || in.is("or")) && values.set(in, {in.src[in.is("and") == b ? 0 : 1]});
}

bool simplify_selection(Values& values, const Instruction& in) {
  const Operands& src = in.src;
  const Operand choice = src.back();
  if (in.dst.size() == 2) {
    return values.set(
        in, {values.emit("selp.b32", {src[0], src[2], choice}), values.emit("selp.b32", {src[1], src[3], choice})});
  }
  return (src[0] == src[1] || !choice.is_variable()) && values.set(in, {src[choice.negated]});
}

// Dynamic shared memory begins after the static, whose size is known by now.
void resolve_shared_base(const Context& context, Operand& source) {
  const KernelInfo& kernel = context.kernel;
  const Constant constant = source.is_constant() ? kernel.constants.all()[source.index] : Constant{};
  if (constant.source != Constant::Source::DynamicSharedBase) return;
  source.index =
      context.literal(round_up(kernel.static_shared_bytes, kernel.dynamic_shared_alignment) + constant.value).index;
}

bool simplify(Values& values, Instruction& in) {
  for (Operand& source : in.src) resolve_shared_base(values.context, source);
  if (in.guard == Operand::never() && !in.ends_block() && !in.overwrites) {
    in.ptx_count_if_taken = 0;
    return true;
  }
  if (in.is_access() && in.kind != Kind::Texture) fold_offset(values, in);
  if (in.kind == Kind::Load && in.space == Space::Constant) return fold_constant_load(values, in);
  if (takes_signed_operands(in)) fold_signs(values, in);
  if (!is_movable(in) || !values.owns_results(in)) return false;
  if (is_copy(in)) return values.set(in, in.src);
  if (fold_constants(values, in)) return true;
  if (in.is("mov") && in.dst[0].is_predicate()) return values.set(in, in.src);
  if (in.is("selp")) return simplify_selection(values, in);
  if (in.is("cvt")) return simplify_conversion(values, in);
  if (in.type == Type::Pred) return simplify_logic(values, in);
  return is_integer(in.type) && (bits_of(in.type) == 64 ? simplify_wide(values, in) : simplify_word(values, in));
}

}  // namespace

void simplify_values(Context& context) {
  remove_unreachable(context.function);  // a guard that was never set has become a constant
  Values(context, simplify).run();
  remove_unreachable(context.function);
  remove_dead_code(context.function);
}

}  // namespace warpline::isa::lower
