// The table of operations. It decides what is valid, what an error suggests and what the manual lists.
#pragma once

#include <span>
#include <string>

#include "isa/instruction.h"

namespace warpline::isa {

class Statement;

struct Form {
  // The opcode, then its modifiers in any order: `word` is required, `(a b)` is a required choice and `[a b]` an
  // optional one. Each `<a b>` is a choice of type, in order.
  std::string_view pattern;
  // Destinations, `=`, sources. A word is a type: a name, `T` or `S` for the first or second one in the opcode, or
  // `W` for twice T. `|pred` allows a second destination, `@` is an address and `#` a number for `immediate`.
  std::string_view operands;
  Unit unit;
  // Chooses the semantics.
  void (*bind)(Instruction&) = nullptr;
  // Reads operands that `operands` cannot describe, or emits other instructions in this one's place.
  void (*expand)(Statement&) = nullptr;
  // What it reads, writes and waits for. A row that only expands to others needs none.
  Effects effects{};
};

struct Family {
  std::string_view title;
  std::span<const Form> forms;
};

Family integer_family();
Family packed_family();
Family video_family();
Family bit_family();
Family real_family();
Family half_family();
Family comparison_family();
Family conversion_family();
Family move_family();
Family stack_family();
Family memory_family();
Family atomic_family();
Family asynchronous_family();
Family texture_family();
Family texture_query_family();
Family collective_family();
Family control_family();
Family tensor_family();
Family warpgroup_family();
Family mbarrier_family();
Family bulk_family();
Family cluster_family();
Family fence_family();

struct Decoded {
  const Form* form = nullptr;  // if there is none, `problem` says why
  Instruction instruction;     // bound, but without operands
  std::string problem;
};

Decoded decode(std::string_view opcode);

// Types beyond the second are kept in `immediate`, a byte each.
constexpr Type later_type(const Instruction& in, u32 position) {
  return static_cast<Type>(in.immediate >> 8 * (position - 2) & 0xFF);
}

// The N of a shape that the table calls m64nNk16 or the like. It is kept in `immediate`, above the types.
constexpr u32 free_width(const Instruction& in) { return in.immediate >> 16 & 0xFFFF; }

// Every form, and everything that is refused by name, as Markdown.
std::string describe_instruction_set();

}  // namespace warpline::isa
