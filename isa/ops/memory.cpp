// Loads, stores and prefetches.
#include "isa/ops/memory.h"

#include "isa/base/vectorized.h"
#include "isa/exec/access.h"
#include "isa/ops/calls.h"

namespace warpline::isa {
namespace {

// Elements of one or two bytes each get a register, and are extended to fill it.
void deliver_narrow(const Instruction& in, Warp& warp, Access& access) {
  const u32 bits = bits_of(in.type), kept = low_bits(bits), sign = is_signed(in.type) ? 1U << (bits - 1) : 0;
  Row values;
  for (u32 element = 0; element < in.dst.size(); ++element) {
    const Row& words = access.data[element * bits / 32];
    const u32 shift = element * bits % 32;
    for (u32 lane = 0; lane < kWarpLanes; ++lane) values[lane] = ((words[lane] >> shift & kept) ^ sign) - sign;
    merge(warp.row(in.dst[element]), values, access.active);
  }
}

void gather_words(const Instruction& in, Warp& warp, Access& access) {
  for (u32 word = 0; word < access.words(); ++word) merge(access.data[word], warp.row(in.src[2 + word]), kAllLanes);
}

void gather_narrow(const Instruction& in, Warp& warp, Access& access) {
  const u32 bits = bits_of(in.type), kept = low_bits(bits);
  for (u32 element = 0; element * bits < 8U * in.bytes; ++element) {
    Row& words = access.data[element * bits / 32];
    const Row values = warp.row(in.src[2 + element]);
    const u32 shift = element * bits % 32, earlier = low_bits(shift);
    for (u32 lane = 0; lane < kWarpLanes; ++lane)
      words[lane] = (words[lane] & earlier) | (values[lane] & kept) << shift;
  }
}

void bind_load(Instruction& in) {
  bind_access(in, Kind::Load);
  in.deliver = bits_of(in.type) < 32 ? Vectorized<deliver_narrow>::best() : Vectorized<deliver_words>::best();
}

void bind_store(Instruction& in) {
  bind_access(in, Kind::Store);
  in.gather = bits_of(in.type) < 32 ? Vectorized<gather_narrow>::best() : Vectorized<gather_words>::best();
}

void bind_prefetch(Instruction& in) {
  bind_access(in, Kind::Prefetch);
  in.bytes = 1;
}

const Argument* variable_in(const Argument& address) {
  const bool has_one =
      address.kind == Argument::Kind::Address && address.items.size() == 1 && address.items[0].variable;
  return has_one ? address.items.data() : nullptr;
}

// Whether the load reads a place in constant memory that is known, and known to be valid, before the launch.
bool is_launch_constant(const Instruction& in, const Argument* variable) {
  return in.space == Space::Constant && variable && variable->offset >= 0 && in.immediate % in.bytes == 0 &&
         static_cast<u64>(variable->offset) + in.bytes <= variable->variable->bytes;
}

void load_launch_constant(Statement& s, const Variable& variable) {
  const Instruction& in = s.in;
  const u32 stride = std::min(bytes_of(in.type), 4U);
  for (u32 i = 0; i < in.dst.size(); ++i) {
    const u32 address = in.immediate + i * stride;
    const Operand word = s.constant(Constant::Source::ConstantSpace, address / 4 * 4);
    if (stride < 4) {
      s.emit(is_signed(in.type) ? "bfe.s32" : "bfe.u32", {in.dst[i]},
             {word, s.literal(address % 4 * 8), s.literal(8 * stride)});
    } else if (variable.points_to_shared && address == kParameterBase + variable.address) {
      s.emit("add.u32", {in.dst[i]}, {word, s.constant(Constant::Source::DynamicSharedBase, 0)});
    } else {
      s.move({in.dst[i]}, {word});
    }
  }
}

// Reads the registers of a load or a store. Those that are arguments of a call never touch memory.
bool read_values(Statement& s, const Argument& values, const Argument& address) {
  const bool is_load = s.in.kind == Kind::Load;
  if (s.in.bytes > 4 * Access::kMaxWords) s.fail("a thread can move at most 32 bytes at once");
  const Argument* variable = variable_in(address);
  const bool is_for_call = variable && s.body.is_call_argument(*variable->variable);
  s64 offset = variable ? variable->offset : 0;
  for (const Argument& element : s.elements(values, vector_size_of(s.in))) {
    const Operands words = is_load ? s.destination(element, s.in.type, true) : s.source(element, s.in.type, true);
    append(is_load ? s.in.dst : s.in.src, words);
    if (is_for_call) (is_load ? load_call_argument : store_call_argument)(s, *variable, offset, words);
    offset += bytes_of(s.in.type);
  }
  if (is_for_call) return false;
  if (s.in.has("param")) s.in.space = space_named_by(s.in, s.body);
  s.set_address(s.in, address);
  return true;
}

void read_load(Statement& s) {
  const Operands policy = cache_policy(s, 2);
  if (!read_values(s, s.arguments[0], s.arguments[1])) return;
  const Argument* variable = variable_in(s.arguments[1]);
  if (is_launch_constant(s.in, variable)) return load_launch_constant(s, *variable->variable);
  append(s.in.src, policy);
  s.emit(s.in);
}

void read_store(Statement& s) {
  const Operands policy = cache_policy(s, 2);
  if (!read_values(s, s.arguments[1], s.arguments[0])) return;
  if (s.in.space == Space::Constant) s.fail(s.arguments[0], "constants and a kernel's parameters are read-only");
  append(s.in.src, policy);
  s.emit(s.in);
}

// It touches the line with the normal priority, as a prefetch does.
void read_priority_change(Statement& s) {
  s.expect_arguments(2, 2);
  if (s.number(s.arguments[1], 128) != 128) s.fail(s.arguments[1], "the size must be 128");
  s.read_operands("@");
  s.emit(s.in);
}

// A policy is its primary priority, for every access: 1 to evict lines first, 2 to evict them last.
void read_policy(Statement& s) {
  if (s.in.has("range")) {
    s.expect_arguments(4, 4);
    s.read_operands("T = @ u32 u32");
  } else {
    s.expect_arguments(1, 2);
    s.read_operands(s.arguments.size() == 2 ? "T = f32" : "T =");
  }
  const std::string_view primary = s.opcode().substr(s.opcode().find("L2::"));
  const u32 priority = primary.starts_with("L2::evict_last") ? 2 : primary.starts_with("L2::evict_first") ? 1 : 0;
  s.move(s.in.dst, {s.literal(priority), s.literal(0)});
}

// An access property of the CUDA library is opaque, and gives no priority.
void read_converted_policy(Statement& s) {
  s.expect_arguments(2, 2);
  s.read_operands("T = T");
  s.move(s.in.dst, {s.literal(0), s.literal(0)});
}

// A prefetch changes no value, but is of use only where the program put it.
constexpr Effects kPrefetch{.fences = region::kGlobal | region::kLocal};

constexpr auto kMemoryForms = std::to_array<Form>({
    {"ld [weak volatile] [global shared shared::cluster local const param] [ca cg cs lu cv] "
     "[L1::evict_normal L1::evict_unchanged L1::evict_first L1::evict_last L1::no_allocate] "
     "[L2::evict_normal L2::evict_first L2::evict_last] [L2::cache_hint] [L2::64B L2::128B L2::256B] [v2 v4 v8] "
     "<b8 b16 b32 b64 b128 u8 u16 u32 u64 s8 s16 s32 s64 f32 f64>",
     "", Unit::Memory, bind_load, read_load, effects::kLoad},
    {"ld global nc [ca cg cs] [L1::evict_normal L1::evict_unchanged L1::evict_first L1::evict_last L1::no_allocate] "
     "[L2::evict_normal L2::evict_first L2::evict_last] [L2::cache_hint] [L2::64B L2::128B L2::256B] [v2 v4 v8] "
     "<b8 b16 b32 b64 b128 u8 u16 u32 u64 s8 s16 s32 s64 f32 f64>",
     "", Unit::Memory, bind_load, read_load, effects::kLoad},
    {"ld (relaxed acquire) (cta cluster gpu sys) [global shared shared::cluster] "
     "[L1::evict_normal L1::evict_unchanged L1::evict_first L1::evict_last L1::no_allocate] "
     "[L2::cache_hint] [L2::64B L2::128B L2::256B] [v2 v4] <b8 b16 b32 b64 b128 u8 u16 u32 u64 s8 s16 s32 s64 f32 f64>",
     "", Unit::Memory, bind_load, read_load, effects::kLoad},
    {"ld mmio relaxed sys [global] <b8 b16 b32 b64 b128 u8 u16 u32 u64 s8 s16 s32 s64 f32 f64>", "", Unit::Memory,
     bind_load, read_load, effects::kLoad},
    {"ldu [global] [v2 v4] <b8 b16 b32 b64 b128 u8 u16 u32 u64 s8 s16 s32 s64 f32 f64>", "", Unit::Memory, bind_load,
     read_load, effects::kLoad},
    {"st [weak volatile] [global shared shared::cluster local param] [wb cg cs wt] "
     "[L1::evict_normal L1::evict_unchanged L1::evict_first L1::evict_last L1::no_allocate] "
     "[L2::evict_normal L2::evict_first L2::evict_last] [L2::cache_hint] [v2 v4 v8] "
     "<b8 b16 b32 b64 b128 u8 u16 u32 u64 s8 s16 s32 s64 f32 f64>",
     "", Unit::Memory, bind_store, read_store, effects::kStore},
    {"st (relaxed release) (cta cluster gpu sys) [global shared shared::cluster] "
     "[L1::evict_normal L1::evict_unchanged L1::evict_first L1::evict_last L1::no_allocate] [L2::cache_hint] [v2 v4] "
     "<b8 b16 b32 b64 b128 u8 u16 u32 u64 s8 s16 s32 s64 f32 f64>",
     "", Unit::Memory, bind_store, read_store, effects::kStore},
    {"st mmio relaxed sys [global] <b8 b16 b32 b64 b128 u8 u16 u32 u64 s8 s16 s32 s64 f32 f64>", "", Unit::Memory,
     bind_store, read_store, effects::kStore},
    {"prefetch [global local] (L1 L2 L2::evict_normal L2::evict_last)", "@", Unit::Memory, bind_prefetch, nullptr,
     kPrefetch},
    {"prefetchu L1", "@", Unit::Memory, bind_prefetch, nullptr, kPrefetch},
    {"applypriority [global] L2::evict_normal", "", Unit::Memory, bind_prefetch, read_priority_change, kPrefetch},
    {"createpolicy (fractional range) [global] (L2::evict_normal L2::evict_last) [L2::evict_first L2::evict_unchanged] "
     "<b64>",
     "", Unit::Integer, nullptr, read_policy},
    {"createpolicy (fractional range) [global] L2::evict_first [L2::evict_unchanged] <b64>", "", Unit::Integer, nullptr,
     read_policy},
    {"createpolicy (fractional range) [global] L2::evict_unchanged <b64>", "", Unit::Integer, nullptr, read_policy},
    {"createpolicy.cvt L2 <b64>", "", Unit::Integer, nullptr, read_converted_policy},
});

}  // namespace

void bind_access(Instruction& in, Kind kind) {
  in.kind = kind;
  in.bytes = bytes_of(in.type) * vector_size_of(in);
  if (in.has("global")) in.space = Space::Global;
  if (in.has("shared") || in.has("shared::cluster")) in.space = Space::Shared;
  if (in.has("local")) in.space = Space::Local;
  if (in.has("const")) in.space = Space::Constant;
  in.unit = in.space == Space::Shared ? Unit::Shared : in.space == Space::Constant ? Unit::Constant : Unit::Memory;
}

Operands cache_policy(Statement& statement, size_t count) {
  const bool has_policy = statement.in.has("L2::cache_hint");
  statement.expect_arguments(count + has_policy, count + has_policy);
  return has_policy ? Operands{statement.source(statement.arguments.back(), Type::B64)[0]} : Operands{};
}

Operands address_words(Statement& statement, const Argument& argument, Space space) {
  Space found = space;
  Statement::Address place = statement.address(argument, found);
  if (place.in_frame) statement.fail(argument, "expected an address outside local memory");
  if (found != space && found != Space::Global) place.high = statement.literal(window_of(found));
  if (!place.offset) return {place.low, place.high};
  const Operand offset = statement.literal(place.offset);
  if (found != Space::Global && found != Space::Generic)
    return {statement.compute("add.u32", {place.low, offset}), place.high};
  Operands sum{statement.temporary(), statement.temporary()};
  statement.emit("add.u64", sum, {place.low, place.high, offset, statement.literal(place.offset >> 32)});
  return sum;
}

void deliver_words(const Instruction& in, Warp& warp, Access& access) {
  for (size_t word = 0; word < in.dst.size(); ++word) merge(warp.row(in.dst[word]), access.data[word], access.active);
}

Family memory_family() { return {"Loads and stores", kMemoryForms}; }

}  // namespace warpline::isa
