// A decoded instruction. The same form holds PTX as it was read and the lowered code that the cores run.
#pragma once

#include <string_view>
#include <vector>

#include "isa/base/modifiers.h"
#include "isa/base/types.h"
#include "isa/effects.h"

namespace warpline::isa {

struct Access;
struct Instruction;
struct Warp;

// One 32-bit word, or one predicate. A 64-bit value is two operands in a row, the low word first.
struct Operand {
  enum class Bank : u8 { Register, Constant, Predicate };

  Bank bank = Bank::Predicate;
  bool negated = false;   // of a predicate, or of the word that holds a real's sign
  bool absolute = false;  // applies before `negated`
  u32 index = 0;          // predicate 0 is always true

  static constexpr Operand always() { return {}; }
  static constexpr Operand never() { return !always(); }
  constexpr bool is_register() const { return bank == Bank::Register; }
  constexpr bool is_constant() const { return bank == Bank::Constant; }
  constexpr bool is_predicate() const { return bank == Bank::Predicate; }
  // A register or a predicate that instructions can write.
  constexpr bool is_variable() const { return is_register() || (is_predicate() && index != 0); }
  constexpr bool is_plain() const { return !negated && !absolute; }
  constexpr Operand operator!() const { return {bank, !negated, absolute, index}; }
  constexpr auto operator<=>(const Operand&) const = default;
};

using Operands = std::vector<Operand>;

// What an executor has to do for an instruction.
enum class Kind : u8 {
  Compute,     // call `execute`
  Collective,  // the same, once the lanes named by the last source have arrived
  Branch,
  Call,
  Return,
  Exit,
  Barrier,
  ClusterBarrier,
  Registers,  // setmaxnreg
  Yield,      // lets the warp's other lanes run
  Sleep,
  Trap,
  Load,  // from here to Copy: an Access. Sources 0 and 1 are the address
  Store,
  Atomic,
  Prefetch,
  Texture,
  Copy,  // cp.async
  CopyCommit,
  CopyWait,
  Bulk,  // a BulkCopy for each lane
  BulkCommit,
  BulkWait,
  ProductCommit,  // of wgmma, which is itself Compute
  ProductWait,
  Fence,
  System,  // printf and assert, which the host carries out
};

// The hardware that an instruction occupies. A GPU gives each its latency and rate.
enum class Unit : u8 {
  Integer,
  Multiply,
  Single,
  Half,
  Double,
  Transcendental,
  Tensor,
  Uniform,
  SpecialRegister,
  Control,
  Shared,
  Constant,
  Memory,
  Texture,
};
constexpr size_t kUnitCount = static_cast<size_t>(Unit::Texture) + 1;

using Semantics = void (*)(const Instruction&, Warp&, LaneMask);
// Moves values between registers and an access's data, before or after memory is touched.
using Transfer = void (*)(const Instruction&, Warp&, Access&);
// The value that an atomic leaves in memory.
using Update = u64 (*)(const Instruction&, Space, u64 old, u64 b, u64 c);

constexpr u32 kNowhere = ~0U;

struct Instruction {
  Semantics execute = nullptr;
  Operands dst, src;
  Operand guard = Operand::always();
  Kind kind = Kind::Compute;
  Unit unit = Unit::Integer;
  u8 passes = 1;  // through its unit
  Space space = Space::Generic;
  u32 ptx_count = 0;           // PTX instructions that this one stands for
  u32 ptx_count_if_taken = 0;  // more, when any lane passes the guard: they lay behind a branch
  u32 origin = 0;              // index into Program::origins
  Effects effects;             // as the row gives them: ask `reads()` and the like, which apply the modifiers

  std::string_view name;
  Type type = Type::None, source_type = Type::None;
  u8 bytes = 0;               // that one lane accesses
  bool in_frame = false;      // the address counts from the function's stack frame
  bool beyond_frame = false;  // ... from its end, where a callee's arguments go
  bool is_spill = false;      // made by the compiler, not by the program
  bool is_ordered = false;    // never moved or removed, as for a read of the clock
  bool overwrites = false;    // guarded, but lanes that fail the guard do not need the old value
  bool may_spin = false;      // a loop that could be waiting for another thread
  bool is_uniform = false;    // a load whose address is the same in every lane
  Modifiers modifiers;
  s64 immediate = 0;          // an address offset, a lookup table or the like
  std::vector<u32> targets;   // labels or functions until the program is assembled, then instruction numbers
  u32 reconverge = kNowhere;  // where lanes that part here meet again
  Semantics inner = nullptr;  // for an `execute` that wraps another
  Transfer gather = nullptr, deliver = nullptr;
  Update update = nullptr;

  bool is(std::string_view opcode) const { return name == opcode; }
  bool has(Modifier modifier) const { return modifiers[modifier.index]; }
  void add(Modifier modifier) { modifiers.set(modifier.index); }
  bool is_guarded() const { return guard != Operand::always(); }
  bool is_access() const { return kind >= Kind::Load && kind <= Kind::Copy; }
  bool ends_block() const { return kind >= Kind::Branch && kind <= Kind::Exit; }
  bool is_pure() const { return kind == Kind::Compute && !is_ordered; }
  bool kills_results() const { return !is_guarded() || overwrites; }
  // Takes part in synchronisation between threads.
  bool is_strong() const {
    return has("volatile") || has("relaxed") || has("acquire") || has("release") || has("acq_rel");
  }

  // What it reads that could change during the launch, what it changes, and what no use may be moved across it.
  Regions reads() const { return has("nc") ? 0 : resolve(declared().reads); }
  Regions writes() const { return resolve(declared().writes); }
  Regions fences() const {
    if (has("acquire") || has("release") || has("acq_rel")) return region::kAll;
    return declared().fences | (is_strong() ? (region::kAll & ~region::kLocal) | region::of(space) : 0);
  }
  // A loop around it may be waiting for another thread.
  bool polls() const { return declared().polls || (kind == Kind::Load && (is_strong() || has("cv") || has("cg"))); }
  bool needs_whole_warp() const { return effects.lanes == Effects::Lanes::WholeWarp; }
  // A lane's results depend on other lanes, and on which of them are active.
  bool crosses_lanes() const { return effects.lanes != Effects::Lanes::Own; }
  // The number of low bits of each destination that may be set.
  u32 significant_bits() const {
    return effects.extends && is_integer(type) && !is_signed(type) && bits_of(type) < 32 ? bits_of(type) : 32;
  }

 private:
  // The host's functions have no row.
  const Effects& declared() const { return kind == Kind::System ? effects::kUnknown : effects; }
  Regions resolve(Regions regions) const {
    return (regions & region::kAll) | (regions & region::kAddressed ? region::of(space) : 0);
  }
};

// Whether two instructions must keep their order for a reason other than their registers, if their addresses may meet.
inline bool conflict(const Instruction& a, const Instruction& b) {
  const Regions a_holds = a.writes() | a.fences(), b_holds = b.writes() | b.fences();
  return (a_holds & (b_holds | b.reads())) || (b_holds & a.reads());
}

// Calls `visit` on every register and predicate that `in` reads.
template <class AnyInstruction, class Visit>
void for_each_read(AnyInstruction& in, Visit visit) {
  for (auto& operand : in.src) {
    if (operand.is_variable()) visit(operand);
  }
  if (in.guard.is_variable()) visit(in.guard);
}

}  // namespace warpline::isa
