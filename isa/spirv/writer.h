// Writes the body of a PTX function.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "isa/spirv/types.h"

namespace warpline::isa::spirv {

using Scalar = std::string;         // a register or a literal
using Value = std::vector<Scalar>;  // a composite's scalars, in order

class Writer {
 public:
  // Of 1 (a predicate), 16, 32 or 64 bits.
  Scalar new_register(u32 bits);
  void line(std::string_view text);
  void declare(std::string_view declaration);
  void emit(std::string_view opcode, const Value& operands, const Scalar& guard = "");
  // Emits an instruction whose first operand is a new register, and returns that.
  Scalar compute(u32 bits, std::string_view opcode, const Value& operands);
  Scalar word(std::string_view opcode, const Value& operands) { return compute(32, opcode, operands); }
  Scalar test(std::string_view opcode, const Value& operands) { return compute(1, opcode, operands); }
  void move(u32 bits, const Scalar& to, const Scalar& from);
  Scalar in_register(u32 bits, const Scalar& value);
  Scalar select(u32 bits, const Scalar& condition, const Scalar& if_true, const Scalar& if_false);

  // An integer, with its register's upper bits defined.
  Scalar extended(const Scalar& value, const Type& type, bool has_sign);
  // An integer of any width as one of 32 or 64 bits.
  Scalar resized(const Scalar& value, const Type& type, u32 bits, bool has_sign);
  // Between a value and the bits that memory has for it: those differ for a half and a Boolean.
  Scalar to_bits(const Scalar& value, const Type& type);
  Scalar from_bits(const Scalar& bits, const Type& type);

  // With the declarations and the braces.
  std::string body() const;

 private:
  std::string declarations_, code_;
  std::array<u32, 4> counts_{};
};

// "b32", "s64" and the like: the PTX type of this kind for a scalar's register.
std::string suffix(char kind, const Type& type);
Scalar real_literal(double value, u32 register_bits);
Value joined(Value first, const Value& second);
// `{a, b}`, or a single operand as it is.
std::string braced(const Value& parts);

}  // namespace warpline::isa::spirv
