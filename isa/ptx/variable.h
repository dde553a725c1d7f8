// Declarations of variables and parameters.
#pragma once

#include <string>
#include <vector>

#include "isa/base/types.h"
#include "isa/ptx/lexer.h"

namespace warpline::isa {

struct Variable {
  enum class Storage : u8 { Register, Parameter, Global, Constant, Shared, Local };
  // A `.texref`, `.samplerref` or `.surfref` is a 64-bit handle, which its name stands for.
  enum class Handle : u8 { None, Texture, Sampler, Surface };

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
  Handle handle = Handle::None;
  u32 vector_size = 1;
  u32 alignment = 1;
  u64 bytes = 0;
  bool is_array = false;
  bool is_extern = false;
  bool is_managed = false;
  bool is_unresolved = false;  // declared .extern with a size, and defined nowhere: as in ptxas, that defines it
  bool is_variadic = false;    // a function's last parameter, an array of any size: the call passes its local address
  bool points_to_shared = false;    // an OpenCL __local argument
  bool points_to_constant = false;  // an OpenCL __constant argument
  std::optional<u32> range;         // `%r<8>` declares the registers %r0 to %r7
  std::vector<u8> initial;          // may be shorter than `bytes`; the rest is zero
  std::vector<Reference> references;
  u64 address = 0;  // within its space, once it has been placed
};

// Whether a declaration of variables begins here.
bool at_declaration(const Lexer& lexer);
// The state space of the declaration that begins here.
Variable::Storage peek_storage(const Lexer& lexer);
// `.attribute(...)`, if it is here. Returns whether it says .managed; with one GPU, every address is .unified.
bool parse_attributes(Lexer& lexer);
// A whole declaration, with its semicolon.
std::vector<Variable> parse_declaration(Lexer& lexer);
// `(.param .u32 a, .param .u64 b)`
std::vector<Variable> parse_parameter_list(Lexer& lexer);

}  // namespace warpline::isa
