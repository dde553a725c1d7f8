// An instruction's operand as it was written, before the instruction gives it a type.
#pragma once

#include "isa/ptx/literals.h"
#include "isa/ptx/scopes.h"

namespace warpline::isa {

struct Argument {
  enum class Kind : u8 {
    Register,
    Literal,
    Variable,  // with `offset`; `items` holds the register of a subscript, as in a[%r1]
    Name,      // anything else: a label, a function or a special register
    Sink,      // _
    Vector,    // {a, b}
    Address,   // [a + offset], or a texture's [handle, {x, y}]
    List,      // (a, b)
    Pair,      // a|b
  };

  Kind kind = Kind::Name;
  Token token;
  std::string_view selector;  // the x of %tid.x, or the b0 of a video instruction's %r1.b0
  bool has_minus = false, has_subscript = false;
  Register reg;
  Literal literal;
  const Variable* variable = nullptr;
  s64 offset = 0;
  std::vector<Argument> items;

  // Without its selector.
  std::string_view name() const { return token.text.substr(0, token.text.find('.')); }
};

// 0 for x or r, and so on.
std::optional<u32> component_named(std::string_view selector);

// The operands of one instruction, with the closing semicolon. Parentheses hold lists in a call, elsewhere arithmetic.
std::vector<Argument> parse_arguments(Lexer& lexer, Scopes& scopes, const Module& module, bool in_call);
// The `!%p` of a guard.
Argument parse_argument(Lexer& lexer, Scopes& scopes, const Module& module);

}  // namespace warpline::isa
