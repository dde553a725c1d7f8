// Declarations of variables and parameters.
#pragma once

#include <string>
#include <vector>

#include "isa/base/types.h"
#include "isa/ptx/lexer.h"

namespace warpline::isa {

struct Variable {
  enum class Storage : u8 { Register, Parameter, Global, Constant, Shared, Local };

  // Part of an initial value that is the address of something else.
  struct Reference {
    u64 at = 0;
    u32 bytes = 0;
    u32 first_byte = 0;  // of the address, where a mask picks out one
    std::string name;
    s64 addend = 0;
    bool generic = false;
    Position position;
  };

  std::string name;
  Position position;
  Storage storage = Storage::Global;
  Type type = Type::None;
  u32 vector_size = 1;
  u32 alignment = 1;
  u64 bytes = 0;
  bool is_array = false;
  bool is_extern = false;
  bool points_to_shared = false;  // an OpenCL __local argument
  std::optional<u32> range;       // `%r<8>` declares %r0 to %r7
  std::vector<u8> initial;        // may be shorter than `bytes`; the rest is zero
  std::vector<Reference> references;
  u64 address = 0;  // within its space, once it has been placed
};

std::optional<Variable::Storage> storage_named(std::string_view directive);

// `.global .align 4 .u32`: what the names of one declaration have in common.
Variable parse_variable_head(Lexer& lexer);
// `name[2][3] = {...}`
Variable parse_declarator(Lexer& lexer, Variable head);
// A whole declaration, with its semicolon.
std::vector<Variable> parse_declaration(Lexer& lexer);
// `(.param .u32 a, .param .u64 b)`
std::vector<Variable> parse_parameter_list(Lexer& lexer);

}  // namespace warpline::isa
