// Instruction selection: pairs of PTX operations that the hardware does as one.
#include <fmt/format.h>

#include <algorithm>

#include "isa/lower/values.h"
#include "isa/ops/lanewise.h"

namespace warpline::isa::lower {
namespace {

Instruction make_fused(std::string_view name, Semantics execute, Operands dst, Operands src, s64 immediate = 0) {
  return {.execute = execute, .dst = std::move(dst), .src = std::move(src), .name = name, .immediate = immediate};
}

// Bit i of `immediate` negates source i.
Semantics sum_of_three() {
  return hot([](const Instruction& in, u32 a, u32 b, u32 c) {
    const auto term = [&](u32 value, u32 bit) {
      return (value ^ all_if(in.immediate & bit)) - all_if(in.immediate & bit);
    };
    return term(a, 1) + term(b, 2) + term(c, 4);
  });
}

// The shift is in `immediate`.
Semantics shift_and_add(const Instruction& shift) {
  if (shift.is("shl")) return hot([](const Instruction& in, u32 a, u32 b) { return (a << in.immediate) + b; });
  if (!is_signed(shift.type)) return hot([](const Instruction& in, u32 a, u32 b) { return (a >> in.immediate) + b; });
  return hot([](const Instruction& in, s32 a, u32 b) { return (a >> in.immediate) + b; });
}

// A logical function's table is what it makes of these.
constexpr std::array<u32, 3> kTruthColumns{0xF0, 0xCC, 0xAA};

bool is_logic(const Instruction* in) {
  return in && in->type == Type::B32 &&
         (in->is("and") || in->is("or") || in->is("xor") || in->is("not") || in->is("lop3"));
}

u32 apply_logic(const Instruction& in, std::array<u32, 3> x) {
  if (in.is("not")) return ~x[0];
  if (!in.is("lop3")) return in.is("and") ? x[0] & x[1] : (in.is("or") ? x[0] | x[1] : x[0] ^ x[1]);
  u32 result = 0;
  for (const u32 row : Bits(static_cast<u32>(in.immediate))) {
    result |= (x[0] ^ all_if(!(row & 4))) & (x[1] ^ all_if(!(row & 2))) & (x[2] ^ all_if(!(row & 1)));
  }
  return result;
}

class Combiner {
 public:
  explicit Combiner(Context& context)
      : context_(context), shape_(context.function), values_(context.function.variable_count) {}

  void run() {
    const Indices writes = count_writes(context_.function);
    for_each_instruction(context_.function, [&](const Instruction& in) { count_uses(in, 1); });
    for (const u32 block : shape_.dominators.preorder) {
      block_ = block;
      for (Instruction& in : context_.function.blocks[block].code) {
        if (std::optional<Instruction> better = in.is_pure() ? combine(in) : std::nullopt) {
          count_uses(in, -1);
          replace(in, std::move(*better));
          count_uses(in, 1);
        }
        if (!is_movable(in) || writes[in.dst[0].index] != 1) continue;
        values_[in.dst[0].index].producer = &in;
        values_[in.dst[0].index].block = block;
      }
    }
  }

 private:
  struct Value {
    const Instruction* producer = nullptr;
    u32 block = 0, uses = 0;
  };

  void count_uses(const Instruction& in, int change) {
    for_each_read(in, [&](Operand use) { values_[use.index].uses += change; });
  }

  const Instruction* producer(Operand word) const {
    return word.is_variable() && word.is_plain() ? values_[word.index].producer : nullptr;
  }
  // One that runs as often as the current instruction does.
  const Instruction* near_producer(Operand word) const {
    const Indices& loop = shape_.loops.innermost;
    return producer(word) && loop[values_[word.index].block] == loop[block_] ? producer(word) : nullptr;
  }
  // ... and for it alone.
  const Instruction* own_producer(Operand word) const {
    return near_producer(word) && values_[word.index].uses == 1 ? producer(word) : nullptr;
  }

  std::optional<Instruction> combine(const Instruction& in) const {
    if (is_integer_op(&in, "add", 64)) return combine_wide_sum(in);
    if (is_integer_op(&in, "add", 32) || is_integer_op(&in, "sub", 32)) return combine_sum(in);
    if (is_logic(&in)) return combine_logic(in);
    if (in.type == Type::S32 && (in.is("min") || in.is("max"))) return combine_extremes(in);
    if (in.type == Type::Pred && in.src.size() == 2) return combine_conditions(in);
    return in.is("setp") ? combine_bit_test(in) : std::nullopt;
  }

  std::optional<Instruction> combine_wide_sum(const Instruction& in) const {
    for (const u32 side : {2, 0}) {
      const Instruction* mul = producer(in.src[side]);
      if (!mul || !mul->is("mul") || mul->dst.size() != 2 || mul->dst[1] != in.src[side + 1]) continue;
      if (!is_integer(mul->type) || !(mul->has("wide") || (mul->has("lo") && own_producer(in.src[side])))) continue;
      Operands sources = mul->src;
      sources.insert(sources.end(), {in.src[2 - side], in.src[3 - side]});
      return make(fmt::format("mad.{}.{}", mul->has("wide") ? "wide" : "lo", name_of(mul->type)), in.dst, sources);
    }
    for (const u32 side : {2, 0}) {
      const Instruction* shift = near_producer(in.src[side]);
      if (!is_integer_op(shift, "shl", 64) || shift->dst[1] != in.src[side + 1]) continue;
      const u32 amount = context_.value_of(shift->src[2]).value_or(32);
      if (amount >= 32) continue;
      Instruction sum =
          make_fused("lea", hot([](const Instruction& self, u64 a, u64 b) { return (a << self.immediate) + b; }),
                     in.dst, {shift->src[0], shift->src[1], in.src[2 - side], in.src[3 - side]}, amount);
      sum.type = Type::S64;
      return sum;
    }
    for (const u32 side : {2, 0}) {
      const Instruction* sign = producer(in.src[side + 1]);
      if (!sign || !sign->is("shr") || sign->type != Type::S32 ||
          sign->src != Operands{in.src[side], context_.literal(31)})
        continue;
      Instruction sum = make_fused("addx", hot([](s64 a, s32 b) { return u64(a) + u64(s64{b}); }), in.dst,
                                   {in.src[2 - side], in.src[3 - side], in.src[side], in.src[side]});
      sum.type = Type::S64;
      return sum;
    }
    return std::nullopt;
  }

  std::optional<Instruction> combine_sum(const Instruction& in) const {
    for (const u32 side : {0, 1}) {
      const Operand other = in.src[1 - side];
      const Instruction *own = own_producer(in.src[side]), *near = near_producer(in.src[side]);
      if (in.is("add") && is_integer_op(own, "mul", 32)) {
        return make("mad.lo.u32", in.dst, {own->src[0], own->src[1], other});
      }
      if (in.is("add") && (is_integer_op(near, "shl", 32) || is_integer_op(own, "shr", 32))) {
        const u32 amount = context_.value_of(near->src[1]).value_or(32);
        if (amount < 32) return make_fused("lea", shift_and_add(*near), in.dst, {near->src[0], other}, amount);
      }
    }
    for (const u32 side : {0, 1}) {
      const Instruction* own = own_producer(in.src[side]);
      if (!is_integer_op(own, "add", 32) && !is_integer_op(own, "sub", 32)) continue;
      const Operands terms{own->src[0], own->src[1], in.src[1 - side]};
      if (std::ranges::count_if(terms, &Operand::is_constant) > 1) continue;
      const u32 signs = (own->is("sub") ? 0b010 : 0) ^ (in.is("sub") ? (side == 1 ? 0b011 : 0b100) : 0);
      return make_fused("add3", sum_of_three(), in.dst, terms, signs);
    }
    return std::nullopt;
  }

  std::optional<Instruction> combine_extremes(const Instruction& in) const {
    for (const u32 side : {0, 1}) {
      const Instruction* own = own_producer(in.src[side]);
      if (!own || !own->is(in.name) || own->type != in.type || (own->modifiers | in.modifiers).any()) continue;
      const Operands terms{own->src[0], own->src[1], in.src[1 - side]};
      if (in.is("min"))
        return make_fused("min3", hot([](s32 a, s32 b, s32 c) { return std::min(std::min(a, b), c); }), in.dst, terms);
      return make_fused("max3", hot([](s32 a, s32 b, s32 c) { return std::max(std::max(a, b), c); }), in.dst, terms);
    }
    return std::nullopt;
  }

  // One lop3 for `in` and the producers of the sources in the mask `absorbed`, if they have three inputs or fewer.
  std::optional<Instruction> absorb_logic(const Instruction& in, u32 absorbed) const {
    Operands inputs;
    const auto column_of = [&](Operand input) {
      if (context_.value_of(input) == 0) return 0U;
      const size_t place = std::ranges::find(inputs, input) - inputs.begin();
      if (place == inputs.size()) inputs.push_back(input);
      return kTruthColumns[place % 3];
    };
    std::array<u32, 3> outer{};
    for (u32 source = 0; source < in.src.size(); ++source) {
      const Instruction* inner = absorbed >> source & 1 ? producer(in.src[source]) : nullptr;
      std::array<u32, 3> columns{};
      if (inner) std::ranges::transform(inner->src, columns.begin(), column_of);
      outer[source] = inner ? apply_logic(*inner, columns) : column_of(in.src[source]);
    }
    if (inputs.size() > 3 || std::ranges::count_if(inputs, &Operand::is_constant) > 1) return std::nullopt;
    inputs.resize(3, context_.literal(0));
    Instruction lop3 = make("lop3.b32", in.dst, inputs);
    lop3.immediate = apply_logic(in, outer) & 0xFF;
    return lop3;
  }

  std::optional<Instruction> combine_logic(const Instruction& in) const {
    u32 candidates = 0;
    for (u32 source = 0; source < in.src.size(); ++source)
      candidates |= is_logic(own_producer(in.src[source])) << source;
    for (u32 absorbed = candidates; absorbed; absorbed = (absorbed - 1) & candidates) {
      if (std::optional<Instruction> lop3 = absorb_logic(in, absorbed)) return lop3;
    }
    return std::nullopt;
  }

  static bool is_plain_comparison(const Instruction* in) {
    return in && in->is("setp") && in->dst.size() == 1 && in->has("and") && in->src.back() == Operand::always();
  }

  std::optional<Instruction> combine_conditions(const Instruction& in) const {
    for (const u32 side : {1, 0}) {
      const Instruction* test = own_producer(in.src[side]);
      if (!is_plain_comparison(test) || !modifier_index(in.name)) continue;
      Instruction both = *test;
      both.dst = in.dst;
      both.src.back() = in.src[1 - side];
      both.modifiers.reset(Modifier("and").index).set(*modifier_index(in.name));
      rebind(both);
      return both;
    }
    return std::nullopt;
  }

  std::optional<Instruction> combine_bit_test(const Instruction& in) const {
    if (!is_plain_comparison(&in) || !is_integer_op(&in, "setp", 32) || context_.value_of(in.src[1]) != 0) return {};
    const Instruction* mask = own_producer(in.src[0]);
    if (!is_integer_op(mask, "and", 32) || !(in.has("eq") || in.has("ne"))) return std::nullopt;
    const Semantics test =
        hot([](const Instruction& self, u32 a, u32 b) { return ((a & b) != 0) == (self.immediate != 0); });
    return make_fused("test", test, in.dst, mask->src, in.has("ne"));
  }

  Context& context_;
  const Shape shape_;
  std::vector<Value> values_;
  u32 block_ = 0;
};

}  // namespace

void combine_instructions(Context& context) {
  Combiner(context).run();
  remove_dead_code(context.function);
}

}  // namespace warpline::isa::lower
