// atom and red.
#include "isa/exec/access.h"
#include "isa/ops/memory.h"
#include "isa/ops/reals.h"

namespace warpline::isa {
namespace {

// Only global memory flushes subnormals.
u64 add_single(Space space, u64 old, u64 b) {
  const auto flush = [&](u32 bits) { return space == Space::Global ? format_of(Type::F32).flush(bits) : bits; };
  return flush(std::bit_cast<u32>(canonical(std::bit_cast<float>(flush(old)) + std::bit_cast<float>(flush(b)))));
}

u64 add_double(u64 old, u64 b) { return std::bit_cast<u64>(std::bit_cast<double>(old) + std::bit_cast<double>(b)); }

u64 combine_halves(const Instruction& in, Type type, u64 old, u64 b) {
  const RealFormat format = format_of(type);
  u64 result = 0;
  for (u32 shift = 0; shift < bits_of(type); shift += 16) {
    const double x = format.decode(old >> shift & 0xFFFF), y = format.decode(b >> shift & 0xFFFF);
    result |= u64{format.encode(in.has("add") ? sum_rounded_to_odd(x, y) : extreme(in.has("min"), x, y))} << shift;
  }
  return result;
}

u64 combine_integers(const Instruction& in, Type type, u64 old, u64 b, u64 c) {
  const u32 bits = bits_of(type);
  b &= low_bits(bits);
  if (in.has("add")) return old + b;
  if (in.has("cas")) return old == b ? c : old;
  if (in.has("exch")) return b;
  if (in.has("and")) return old & b;
  if (in.has("or")) return old | b;
  if (in.has("xor")) return old ^ b;
  if (in.has("inc")) return old >= b ? 0 : old + 1;
  if (in.has("dec")) return old == 0 || old > b ? b : old - 1;
  const bool is_less = is_signed(type) ? sign_extend(old, bits) < sign_extend(b, bits) : old < b;
  return is_less == in.has("min") ? old : b;
}

u64 combine(const Instruction& in, Type type, Space space, u64 old, u64 b, u64 c) {
  if (type == Type::F32 || type == Type::Tf32) return add_single(space, old, b);
  if (type == Type::F64) return add_double(old, b);
  return is_half(type) ? combine_halves(in, type, old, b) : combine_integers(in, type, old, b, c);
}

// Each operand has half of the rows.
void gather_atomic(const Instruction& in, Warp& warp, Access& access) {
  const u32 words = words_of(in.type), values = in.has("cas") ? 2 : 1, half = std::max(words, 2U);
  for (u32 row = 0; row < 2 * half; ++row) {
    const bool is_given = row / half < values && row % half < words;
    access.data[row] = is_given ? warp.row(in.src[2 + row / half * words + row % half]) : Row{};
  }
}

// Each element of a vector is an atomic of its own.
void read_atomic(Statement& s) {
  const size_t returns = s.in.is("atom"), count = vector_size_of(s.in);
  const Operands policy = cache_policy(s, 2 + returns + s.in.has("cas"));
  s.set_address(s.in, s.arguments[returns]);
  Operands results, old_values;
  for (size_t element = 0; element < count; ++element) {
    Instruction atomic = s.in;
    for (const Modifier vector : {Modifier("v2"), Modifier("v4"), Modifier("v8")}) atomic.modifiers.reset(vector.index);
    atomic.immediate += static_cast<s64>(element * atomic.bytes);
    append(atomic.src, s.source(s.elements(s.arguments[returns + 1], count)[element], s.in.type));
    if (s.in.has("cas")) append(atomic.src, s.source(s.arguments[3], s.in.type));
    append(atomic.src, policy);
    if (returns) atomic.dst = s.destination(s.elements(s.arguments[0], count)[element], s.in.type);
    if (returns && count > 1) {
      results.push_back(std::exchange(atomic.dst[0], s.temporary()));
      old_values.push_back(atomic.dst[0]);
    }
    s.emit(std::move(atomic));
  }
  s.move(results, old_values);
}

constexpr auto kAtomicForms = std::to_array<Form>({
    {"atom [relaxed acquire release acq_rel] [cta cluster gpu sys] [global shared shared::cluster] [L2::cache_hint] "
     "(and or xor exch) <b32 "
     "b64>",
     "", Unit::Memory, bind_atomic, read_atomic, effects::kUpdate},
    {"atom [relaxed acquire release acq_rel] [cta cluster gpu sys] [global shared shared::cluster] cas <b16 b32 b64>",
     "", Unit::Memory, bind_atomic, read_atomic, effects::kUpdate},
    {"atom [relaxed acquire release acq_rel] [cta cluster gpu sys] [global shared shared::cluster] [L2::cache_hint] "
     "(add min max) <u32 s32 u64 "
     "s64>",
     "", Unit::Memory, bind_atomic, read_atomic, effects::kUpdate},
    {"atom [relaxed acquire release acq_rel] [cta cluster gpu sys] [global shared shared::cluster] [L2::cache_hint] "
     "(inc dec) <u32>",
     "", Unit::Memory, bind_atomic, read_atomic, effects::kUpdate},
    {"atom [relaxed acquire release acq_rel] [cta cluster gpu sys] [global shared shared::cluster] [L2::cache_hint] "
     "add [v2 v4] <f32>",
     "", Unit::Memory, bind_atomic, read_atomic, effects::kUpdate},
    {"atom [relaxed acquire release acq_rel] [cta cluster gpu sys] [global shared shared::cluster] [L2::cache_hint] "
     "add <f64>",
     "", Unit::Memory, bind_atomic, read_atomic, effects::kUpdate},
    {"atom [relaxed acquire release acq_rel] [cta cluster gpu sys] [global shared shared::cluster] [L2::cache_hint] "
     "(add min max) noftz [v2 v4 "
     "v8] <f16 f16x2 bf16 bf16x2>",
     "", Unit::Memory, bind_atomic, read_atomic, effects::kUpdate},
    {"atom [relaxed acquire release acq_rel] [cta cluster gpu sys] [global shared shared::cluster] [L2::cache_hint] "
     "(exch cas) <b128>",
     "", Unit::Memory, bind_atomic, read_atomic, effects::kUpdate},
    {"red [relaxed release] [cta cluster gpu sys] [global shared shared::cluster] [L2::cache_hint] (and or xor) <b32 "
     "b64>",
     "", Unit::Memory, bind_atomic, read_atomic, effects::kUpdate},
    {"red [relaxed release] [cta cluster gpu sys] [global shared shared::cluster] [L2::cache_hint] (add min max) <u32 "
     "s32 u64 s64>",
     "", Unit::Memory, bind_atomic, read_atomic, effects::kUpdate},
    {"red [relaxed release] [cta cluster gpu sys] [global shared shared::cluster] [L2::cache_hint] (inc dec) <u32>", "",
     Unit::Memory, bind_atomic, read_atomic, effects::kUpdate},
    {"red [relaxed release] [cta cluster gpu sys] [global shared shared::cluster] [L2::cache_hint] add [v2 v4] <f32>",
     "", Unit::Memory, bind_atomic, read_atomic, effects::kUpdate},
    {"red [relaxed release] [cta cluster gpu sys] [global shared shared::cluster] [L2::cache_hint] add <f64>", "",
     Unit::Memory, bind_atomic, read_atomic, effects::kUpdate},
    {"red [relaxed release] [cta cluster gpu sys] [global shared shared::cluster] [L2::cache_hint] (add min max) noftz "
     "[v2 v4 v8] <f16 f16x2 "
     "bf16 bf16x2>",
     "", Unit::Memory, bind_atomic, read_atomic, effects::kUpdate},
});

}  // namespace

void bind_atomic(Instruction& in) {
  bind_access(in, Kind::Atomic);
  in.bytes = bytes_of(in.type);
  in.gather = Vectorized<gather_atomic>::best();
  in.deliver = deliver_words;
  in.update = [](const Instruction& self, Space space, u64 old, u64 b, u64 c) {
    return combine(self, self.type, space, old, b, c);
  };
}

u64 reduce_element(const Instruction& in, Space space, u64 old, u64 operand, u64 type) {
  return combine(in, static_cast<Type>(type), space, old, operand, 0);
}

Family atomic_family() { return {"Atomics", kAtomicForms}; }

}  // namespace warpline::isa
