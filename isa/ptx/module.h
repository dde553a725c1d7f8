// A PTX file: its variables and the headers of its functions. A body is read only when its kernel is wanted.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "isa/ptx/variable.h"

namespace warpline::isa {

// Results and parameters have their offsets in `Variable::address`: results first, then parameters.
struct Signature {
  std::vector<Variable> results, parameters;
  u32 bytes = 0;
};

Signature lay_out_signature(const Lexer& lexer, std::vector<Variable> results, std::vector<Variable> parameters,
                            bool is_kernel = false);

struct FunctionDefinition : Signature {
  std::string name;
  bool is_kernel = false;
  Position position;
  std::optional<Position> body;
  u32 statement_count = 0;
  std::optional<Dim3> required_block;    // .reqntid
  u32 max_threads = 0;                   // .maxntid
  u32 min_blocks_per_core = 0;           // .minnctapersm
  u32 max_registers = 0;                 // .maxnreg
  std::optional<Dim3> required_cluster;  // .reqnctapercluster
  u32 max_cluster_blocks = 0;            // .maxclusterrank
  bool needs_cluster = false;  // .explicitcluster: the launch, or `required_cluster`, must give a cluster's shape
  bool grid_counts_clusters = false;  // .blocksareclusters
  std::vector<Token> hints;           // the strings of its pragmas, and its other advice to the compiler
};

// `.func (results) name (parameters)`, from after its first word, with the directives that follow.
FunctionDefinition parse_function_header(Lexer& lexer, bool is_kernel);
// The strings of a `.pragma`, from after that word.
std::vector<Token> parse_pragma(Lexer& lexer);
// The words of a `.target`, likewise.
std::vector<Token> parse_target(Lexer& lexer);

// Names point into `text`, so a module is shared, never copied.
struct Module {
  Module(std::string file, std::string ptx);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  // By its own name or, if that is unambiguous, by its name in C++.
  const FunctionDefinition& kernel_named(std::string_view name) const;
  const Variable* find_variable(std::string_view name) const;
  std::optional<u32> find_function(std::string_view name) const;
  // Before PTX 1.4, a kernel declares its parameters in its body.
  bool has_parameters_in_body(const FunctionDefinition& function) const { return function.is_kernel && version < 14; }
  Lexer lexer_at(Position position) const { return {file_name, text, position}; }
  // What a function pointer holds.
  static constexpr u64 address_of_function(u32 index) { return u64{index + 1} * 16; }

  std::string file_name, text;
  u32 version = 0;                  // 78 for PTX 7.8
  std::string target;               // such as "sm_90a"
  bool flushes_subnormals = false;  // single precision has none before sm_20
  std::vector<FunctionDefinition> functions;
  std::map<std::string, u32, std::less<>> function_indices;
  // A `.global` or `.const` variable that a function declares is here too, as FUNCTION::NAME.
  std::map<std::string, Variable, std::less<>> variables;
  std::map<std::pair<u32, std::string>, const Variable*> inner_variables;  // those, by their offset and name
  std::vector<Variable> registers;  // declared outside functions, as old compilers did
  std::vector<Token> hints;         // the strings of pragmas outside functions
  std::map<u32, std::string> source_files;
  u32 constant_bytes = 0;
  u64 constant_base = 0;  // the global address of the constant bank, once loaded
};

// `_Z5saxpyfPf` gives `saxpy(float, float*)`; any other name is returned as it is.
std::string demangle(const std::string& name);

// Whether `wanted` is the C++ name of `symbol`, with or without namespaces, template arguments and parameters.
bool is_source_name_of(std::string_view wanted, const std::string& symbol);

}  // namespace warpline::isa
