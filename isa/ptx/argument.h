// An instruction's operand as it was written, before the instruction gives it a type.
#pragma once

#include "isa/ptx/literals.h"
#include "isa/ptx/scopes.h"

namespace warpline::isa {

struct Argument {
  enum class Kind : u8 {
    Register,
    Literal,
    Variable,  // with `offset`
    Name,      // anything else: a label, a function or a special register
    Sink,      // _
    Vector,    // {a, b}
    Address,   // [a + offset], or a texture's [handle, {x, y}]
    List,      // (a, b)
    Pair,      // a|b
  };

  Kind kind = Kind::Name;
  Token token;
  Register reg;
  Literal literal;
  const Variable* variable = nullptr;
  s64 offset = 0;
  std::vector<Argument> items;
};

// The operands of one instruction, with the closing semicolon. Parentheses hold lists in a call, elsewhere arithmetic.
std::vector<Argument> parse_arguments(Lexer& lexer, Scopes& scopes, const Module& module, bool in_call);
// The `!%p` of a guard.
Argument parse_argument(Lexer& lexer, Scopes& scopes, const Module& module);

}  // namespace warpline::isa
