// Numbers and constant expressions.
#pragma once

#include <optional>

#include "isa/base/types.h"
#include "isa/ptx/lexer.h"

namespace warpline::isa {

struct Literal {
  Type type = Type::S64;  // or U64, F32 (written 0f...) or F64
  u64 bits = 0;

  // Its bits as a value of `wanted`; nothing if a real is offered where an integer is needed.
  std::optional<u64> as(Type wanted) const;
};

bool at_literal(const Lexer& lexer);
Literal parse_literal(Lexer& lexer);
// An integer expression from 0 to `most`.
u64 parse_count(Lexer& lexer, std::string_view what, u64 most);
// The `<8>` that may follow a name, which then stands for NAME0 to NAME7.
std::optional<u32> parse_range(Lexer& lexer, std::string_view what, u32 most);
// An offset or an index.
s64 parse_signed(Lexer& lexer);
// The `+4` or `-8` that may follow a name.
s64 parse_offset(Lexer& lexer);

}  // namespace warpline::isa
