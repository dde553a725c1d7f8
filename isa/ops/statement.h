// One PTX instruction while it is being read: gives its operands their types, and emits what it stands for.
#pragma once

#include "isa/ops/table.h"
#include "isa/ptx/argument.h"
#include "isa/ptx/body.h"

namespace warpline::isa {

class Statement {
 public:
  Statement(Body& of_body, const Token& opcode, const Decoded& decoded, Operand guard, std::vector<Argument> written);

  // Emits the instruction, or what its form expands it to.
  void read();

  // Appends operands to `in` as a signature (see Form::operands) describes them. Later arguments are left alone.
  void read_operands(std::string_view signature);
  std::string_view opcode() const { return opcode_.text; }
  void expect_arguments(size_t least, size_t most) const;

  // The words of a value. For ld, st and cvt the register may be wider than the type.
  Operands source(const Argument& argument, Type type, bool may_be_wider = false);
  Operands destination(const Argument& argument, Type type, bool may_be_wider = false);
  // An integer register of any width, extended to 64 bits.
  Operands widened(const Argument& argument);
  Operand word(size_t argument) { return source(arguments[argument], Type::U32)[0]; }
  // The elements of `{a, b}`; with a count of 1, the braces are optional.
  std::span<const Argument> elements(const Argument& argument, size_t count) const;
  u64 number(const Argument& argument, u64 most) const;

  struct Address {
    Operand low, high;
    s64 offset = 0;
    bool in_frame = false;
  };
  // `[base+offset]` as an address in `space`. A variable's own space replaces the generic one.
  Address address(const Argument& argument, Space& space);
  void set_address(Instruction& access, const Argument& argument);
  // The address of a variable within its own space.
  Operands address_of(const Argument& variable);

  Operand literal(u64 low_word) const { return body.kernel.constants.literal(low_word); }
  Operand constant(Constant::Source from, u32 value) const { return body.kernel.constants.add({from, value}); }
  Operand temporary(Type type = Type::B32);
  // These give an instruction the statement's guard and origin.
  void emit(Instruction instruction);
  void emit(std::string_view opcode, Operands dst, Operands src);
  // Emits an instruction that writes a new temporary, which it returns.
  Operand compute(std::string_view opcode, Operands src);
  // Word by word, as if all at once.
  void move(const Operands& to, Operands from);

  [[noreturn]] void fail(std::string_view message) const { body.lexer.fail(opcode_.position, message); }
  [[noreturn]] void fail(const Argument& at, std::string_view message) const {
    body.lexer.fail(at.token.position, message);
  }

  Body& body;
  Instruction in;  // as decoded
  std::vector<Argument> arguments;

 private:
  Type type_for(std::string_view word) const;
  Operands register_words(const Argument& argument, Type type, bool may_be_wider) const;
  Operands sum(const Operands& words, const Operands& addend);
  Operands handle_of(const Argument& variable);
  void turn_subscripts_into_addresses();
  Operands named_source(const Argument& argument, Type type);
  Address place_of(const Argument& variable);

  Token opcode_;
  const Form& form_;
  Operand guard_;
  std::vector<u32> temporaries_;
  std::vector<Instruction> emitted_, afterwards_;
};

inline void append(Operands& to, const Operands& more) { to.insert(to.end(), more.begin(), more.end()); }

// The space that an instruction's modifiers name; generic if they name none.
Space space_named_by(const Instruction& in, const Body& body);

// The predicate as a word of 0 or 1, and back.
Instruction word_from_predicate(ConstantPool& constants, Operand word, Operand predicate);
Instruction predicate_from_word(ConstantPool& constants, Operand predicate, Operand word);
// Moves a word between a register and a local address.
Instruction local_access(ConstantPool& constants, Kind kind, u64 address, Operand word);

// Emits a read of the special register that `name` is, into `words`. Returns false if there is no such register.
bool read_special_register(Statement& statement, const Argument& name, const Operands& words);
std::vector<std::string> special_register_names();
// Emits the computation of a local address from its offset in the running function's frame.
Operand read_frame_address(Statement& statement, u32 offset);

}  // namespace warpline::isa
