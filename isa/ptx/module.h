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
};

// Names point into `text`, so a module is shared, never copied.
struct Module {
  Module(std::string file, std::string ptx);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  // By its own name or, if that is unambiguous, by its name in C++.
  const FunctionDefinition& kernel_named(std::string_view name) const;
  const Variable* find_variable(std::string_view name) const;
  std::optional<u32> find_function(std::string_view name) const;
  Lexer lexer_at(Position position) const { return {file_name, text, position}; }
  // What a function pointer holds.
  static constexpr u64 address_of_function(u32 index) { return u64{index + 1} * 16; }

  std::string file_name, text;
  std::vector<FunctionDefinition> functions;
  std::map<std::string, u32, std::less<>> function_indices;
  std::map<std::string, Variable, std::less<>> variables;
  std::map<u32, std::string> source_files;
  u32 constant_bytes = 0;
  u64 constant_base = 0;  // the global address of the constant bank, once loaded
};

// `_Z5saxpyfPf` gives `saxpy(float, float*)`; any other name is returned as it is.
std::string demangle(const std::string& name);

// Whether `wanted` is the C++ name of `symbol`, with or without namespaces, template arguments and parameters.
bool is_source_name_of(std::string_view wanted, const std::string& symbol);

}  // namespace warpline::isa
