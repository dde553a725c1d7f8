// Atomics and barriers.
#include <fmt/format.h>

#include "isa/spirv/memory.h"

namespace warpline::isa::spirv {
namespace {

// SPIR-V's numbers for scopes, and the bits of its memory semantics.
constexpr u64 kWorkgroupScope = 2, kSubgroupScope = 3, kInvocationScope = 4;
constexpr u64 kAcquire = 0x2, kRelease = 0x4, kAcquireAndRelease = 0x8 | 0x10;
constexpr u64 kBufferMemory = 0x40, kImageMemory = 0x800;

bool reaches_other_groups(u64 scope) { return scope < kWorkgroupScope || scope > kInvocationScope; }

// Such as "acquire.gpu.global", from the scope and semantics that follow the pointer.
std::string ordering_of(Translator& t, const Operation& atomic, const Place& place) {
  if (place.space != Place::Space::Global && place.space != Place::Space::Shared) {
    throw Unsupported{"an atomic on a variable that is neither shared nor in a buffer"};
  }
  const u64 semantics = t.constant(atomic.id(2));
  const bool acquires = (semantics & (kAcquire | kAcquireAndRelease)) && !atomic.is("OpAtomicStore");
  const bool releases = (semantics & (kRelease | kAcquireAndRelease)) && !atomic.is("OpAtomicLoad");
  const bool is_wide = place.space == Place::Space::Global && reaches_other_groups(t.constant(atomic.id(1)));
  return fmt::format("{}.{}.{}",
                     acquires   ? (releases ? "acq_rel" : "acquire")
                     : releases ? "release"
                                : "relaxed",
                     is_wide ? "gpu" : "cta", space_of(place));
}

// PTX's name for the operation, its kind of type, and its operands.
std::tuple<std::string_view, char, Value> update_of(Translator& t, const Operation& atomic, const Type& type) {
  const std::string_view name = std::string_view(atomic.name).substr(std::string_view("OpAtomic").size());
  if (name == "IIncrement" || name == "IDecrement") return {"add", 'u', {name == "IIncrement" ? "1" : "-1"}};
  if (name == "CompareExchange") return {"cas", 'b', {t.scalar(atomic.id(5)), t.scalar(atomic.id(4))}};
  const Value operand{t.scalar(atomic.id(3))};
  if (name == "ISub") return {"add", 'u', {t.ptx.compute(type.bits, "neg." + suffix('s', type), operand)}};
  if (name == "IAdd" || name == "FAddEXT") return {"add", name == "IAdd" ? 'u' : 'f', operand};
  if (name.ends_with("Min") || name.ends_with("Max"))
    return {name.ends_with("Min") ? "min" : "max", name[0] == 'S' ? 's' : 'u', operand};
  return {name == "And" ? "and" : name == "Or" ? "or" : name == "Xor" ? "xor" : "exch", 'b', operand};
}

void translate_atomic(Translator& t, const Operation& atomic) {
  const Place place = atomic.is("OpAtomicLoad") ? t.place(atomic.id(0)) : for_writing(t, t.place(atomic.id(0)));
  const Type& type = *place.type;
  if (type.bits < 32) throw Unsupported{fmt::format("{} of {} bits", atomic.name, type.bits)};
  const std::string ordering = ordering_of(t, atomic, place);
  if (atomic.is("OpAtomicStore")) {
    return t.ptx.emit(fmt::format("st.{}.b{}", ordering, type.bits), {bracketed(place), t.scalar(atomic.id(3))},
                      place.guard);
  }
  const Scalar old = place.guard.empty() ? t.ptx.new_register(type.bits) : t.ptx.in_register(type.bits, "0");
  t.define(atomic, {old});
  if (atomic.is("OpAtomicLoad"))
    return t.ptx.emit(fmt::format("ld.{}.b{}", ordering, type.bits), {old, bracketed(place)}, place.guard);
  const auto [name, kind, operands] = update_of(t, atomic, type);
  t.ptx.emit(fmt::format("atom.{}.{}.{}", ordering, name, suffix(kind, type)),
             joined({old, bracketed(place)}, operands), place.guard);
}

// memoryBarrierShared() names the whole device as its scope, but only memory that one group has.
bool orders_whole_device(Translator& t, Id scope, Id semantics) {
  return reaches_other_groups(t.constant(scope)) && (t.constant(semantics) & (kBufferMemory | kImageMemory));
}

void translate_memory_barrier(Translator& t, const Operation& barrier) {
  t.ptx.emit(orders_whole_device(t, barrier.id(0), barrier.id(1)) ? "membar.gl" : "membar.cta", {});
}

// PTX's barriers order memory among those who take part.
void translate_control_barrier(Translator& t, const Operation& barrier) {
  if (orders_whole_device(t, barrier.id(1), barrier.id(2))) t.ptx.emit("membar.gl", {});
  if (t.constant(barrier.id(0)) != kSubgroupScope) return t.ptx.emit("bar.sync", {"0"});
  t.ptx.emit("bar.warp.sync", {t.ptx.word("activemask.b32", {})});
}

constexpr auto kSynchronisationRules = std::to_array<Rule>({
    {"OpAtomicLoad OpAtomicStore OpAtomicExchange OpAtomicCompareExchange OpAtomicIIncrement OpAtomicIDecrement "
     "OpAtomicIAdd OpAtomicISub OpAtomicSMin OpAtomicUMin OpAtomicSMax OpAtomicUMax OpAtomicAnd OpAtomicOr OpAtomicXor "
     "OpAtomicFAddEXT",
     translate_atomic},
    {"OpMemoryBarrier", translate_memory_barrier},
    {"OpControlBarrier", translate_control_barrier},
});

}  // namespace

std::span<const Rule> synchronisation_rules() { return kSynchronisationRules; }

}  // namespace warpline::isa::spirv
