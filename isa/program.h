// A kernel with the device functions it calls: first as basic blocks (Kernel), then ready to run (Program).
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "isa/instruction.h"
#include "isa/ptx/module.h"

namespace warpline::isa {

// A word that is the same for every thread of a launch.
struct Constant {
  enum class Source : u8 {
    Literal,
    ConstantSpace,       // the word at address `value`: a parameter or a `.const` variable
    BlockSize,           // along axis `value`
    GridSize,            // likewise
    Environment,         // %envreg number `value`
    DynamicSharedBase,   // plus `value`
    DynamicSharedBytes,  // plus `value`
  };
  Source source = Source::Literal;
  u32 value = 0;

  auto operator<=>(const Constant&) const = default;
};

class ConstantPool {
 public:
  Operand add(Constant constant) {
    const auto [entry, is_new] = indices_.try_emplace(constant, constants_.size());
    if (is_new) constants_.push_back(constant);
    return {.bank = Operand::Bank::Constant, .index = entry->second};
  }
  Operand literal(u64 low_word) { return add({Constant::Source::Literal, static_cast<u32>(low_word)}); }
  std::optional<u32> literal_value(Operand operand) const {
    if (!operand.is_constant() || !operand.is_plain()) return std::nullopt;
    const Constant& constant = constants_[operand.index];
    return constant.source == Constant::Source::Literal ? std::optional(constant.value) : std::nullopt;
  }
  const std::vector<Constant>& all() const { return constants_; }

 private:
  std::vector<Constant> constants_;
  std::map<Constant, u32> indices_;
};

// Where a PTX instruction stands, and the source line that it was compiled from (0 if unknown).
struct Origin {
  Position position;
  std::string_view opcode;
  u32 source_file = 0, source_line = 0;
};

// A shared variable, or a local one in the kernel's own frame.
struct NamedVariable {
  std::string name;
  Space space = Space::Shared;
  u32 address = 0;
  u64 bytes = 0;
};

struct BasicBlock {
  u32 label = 0;
  bool may_unroll = true;
  std::vector<Instruction> code;  // falls through to the next block unless it ends in an unguarded jump
};

struct Function {
  u32 definition = 0;  // index into Module::functions
  std::vector<BasicBlock> blocks;
  u32 variable_count = 1;  // registers and predicates share one numbering until they are allocated
  u32 label_count = 0;
  u32 frame_bytes = 0;

  Operand new_register() { return {.bank = Operand::Bank::Register, .index = variable_count++}; }
  Operand new_predicate() { return {.bank = Operand::Bank::Predicate, .index = variable_count++}; }
  Operand new_like(Operand other) { return other.is_predicate() ? new_predicate() : new_register(); }
  u32 reserve_frame(u64 bytes, u32 alignment) {
    const auto offset = static_cast<u32>(round_up(frame_bytes, alignment));
    frame_bytes = offset + static_cast<u32>(bytes);
    return offset;
  }
};

// What stays the same from PTX to machine code.
struct KernelInfo {
  std::shared_ptr<const Module> module;
  const FunctionDefinition* definition = nullptr;
  ConstantPool constants;
  std::vector<Origin> origins;
  std::map<u32, NamedVariable> named_variables;  // by the origin that takes the address
  u32 static_shared_bytes = 0;
  u32 dynamic_shared_alignment = 16;
  u32 declared_local_bytes = 0;
  bool may_spill_to_shared = false;  // .pragma "enable_smem_spilling"
  std::set<std::string> warnings;    // of what the PTX asks for and does not get

  const std::string& name() const { return definition->name; }
  // "file.ptx:12", followed by "(file.cu:3)" if there is a line table.
  std::string describe_origin(u32 origin) const;
};

struct Kernel : KernelInfo {
  std::vector<Function> functions;  // the entry first
};

struct Program : KernelInfo {
  struct Callee {
    u32 entry;
    u32 frame_bytes;
  };

  std::vector<Instruction> code;
  std::map<u64, Callee> callees;  // by function address
  u32 register_rows = 0, predicate_count = 0;
  u32 registers_per_thread = 0;      // as the hardware counts them; 0 if they were not allocated
  u32 first_uniform_row = kNowhere;  // rows from here on are uniform registers, which are not in the register file
  u32 local_bytes = 0;               // per thread: variables, spills and the call stack
  u32 spill_store_bytes = 0, spill_load_bytes = 0;
};

// One line of assembly.
std::string disassemble(const Instruction& in, const ConstantPool& constants);

}  // namespace warpline::isa
