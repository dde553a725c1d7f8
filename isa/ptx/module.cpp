#include "isa/ptx/module.h"

#include <fmt/format.h>

#include <boost/core/demangle.hpp>

#include "isa/base/errors.h"
#include "isa/ptx/limits.h"
#include "isa/ptx/literals.h"

namespace warpline::isa {
namespace {

class ModuleParser {
 public:
  explicit ModuleParser(Module& module) : module_(module), lexer_(module.file_name, module.text) {}

  void parse() {
    if (!lexer_.at(".version")) lexer_.fail_expecting("'.version', with which PTX begins");
    while (!lexer_.at(Token::Kind::End)) {
      if (module_.functions.size() + module_.variables.size() > kMaxSymbols) {
        lexer_.fail(lexer_.peek().position, fmt::format("a module is limited to {} names", kMaxSymbols));
      }
      parse_directive();
    }
  }

 private:
  void parse_directive() {
    const bool is_extern = lexer_.accept(".extern");
    for (const char* linkage : {".visible", ".weak", ".common"}) lexer_.accept(linkage);
    if (storage_named(lexer_.peek().text)) return parse_variables(is_extern);
    const Token word = lexer_.expect(Token::Kind::Directive, "a directive, such as .entry");
    if (word.text == ".entry" || word.text == ".func") {
      parse_function(word.text == ".entry");
    } else if (word.text == ".version") {
      lexer_.expect(Token::Kind::Number, "a version");
    } else if (word.text == ".target") {
      do {
        if (lexer_.at("map_f64_to_f32")) lexer_.fail(word.position, "map_f64_to_f32 is not supported");
        lexer_.expect(Token::Kind::Word, "a target");
      } while (lexer_.accept(","));
    } else if (word.text == ".address_size") {
      if (!lexer_.accept("64")) lexer_.fail(word.position, "only .address_size 64 is supported; compile with -m64");
    } else if (word.text == ".file") {
      parse_file(word);
    } else if (word.text == ".section") {
      lexer_.take();
      lexer_.skip_braces();
    } else if (word.text == ".pragma") {
      skip_pragma();
    } else if (word.text == ".alias") {
      parse_alias();
    } else {
      lexer_.fail(word.position, unknown("directive", word.text,
                                         {".entry", ".func", ".global", ".const", ".shared", ".visible", ".extern",
                                          ".target", ".address_size", ".file", ".section"}));
    }
  }

  void skip_pragma() {
    do {
      lexer_.expect(Token::Kind::String, "a string");
    } while (lexer_.accept(","));
    lexer_.expect(";");
  }

  void parse_file(const Token& directive) {
    const auto index = static_cast<u32>(parse_count(lexer_, "a file number", kMaxSymbols));
    std::string path;
    do {  // clang writes the folder and the file as two strings
      const std::string_view part = lexer_.expect(Token::Kind::String, "a file name").text;
      if (!path.empty()) path += '/';
      path += part.substr(1, part.size() - 2);
    } while (lexer_.at(Token::Kind::String));
    module_.source_files[index] = path;
    if (lexer_.at(",")) lexer_.skip_line_of(directive);
  }

  void parse_alias() {
    const Token alias = lexer_.expect(Token::Kind::Word, "a name");
    lexer_.expect(",");
    const Token target = lexer_.expect(Token::Kind::Word, "a name");
    lexer_.expect(";");
    const std::optional<u32> index = module_.find_function(target.text);
    if (!index) lexer_.fail(target.position, unknown("function", target.text, keys_of(module_.function_indices)));
    module_.function_indices[std::string(alias.text)] = *index;
  }

  void parse_variables(bool is_extern) {
    using enum Variable::Storage;
    for (Variable& variable : parse_declaration(lexer_)) {
      variable.is_extern = is_extern;
      if (variable.storage != Global && variable.storage != Constant && variable.storage != Shared) {
        lexer_.fail(variable.position, "outside functions, a variable must be .global, .const or .shared");
      }
      const Variable* earlier = module_.find_variable(variable.name);
      if (earlier && is_extern) continue;
      if (earlier && !earlier->is_extern) lexer_.fail(variable.position, quote(variable.name) + " is declared twice");
      if (variable.storage == Constant && !is_extern) {
        variable.address = round_up(module_.constant_bytes, variable.alignment);
        if (variable.address + variable.bytes > kConstantBankBytes) {
          lexer_.fail(variable.position, fmt::format("constant memory is limited to {} bytes", kConstantBankBytes));
        }
        module_.constant_bytes = variable.address + variable.bytes;
      }
      const std::string name = variable.name;
      module_.variables[name] = std::move(variable);
    }
  }

  Dim3 parse_shape() {
    std::array<u32, 3> sizes{1, 1, 1};
    for (u32& size : sizes) {
      size = parse_count(lexer_, "a block's size", 1 << 10);
      if (!lexer_.accept(",")) break;
    }
    return {sizes[0], sizes[1], sizes[2]};
  }

  // Returns false at the first token that is not about this function.
  bool parse_attribute(FunctionDefinition& function) {
    if (lexer_.accept(".reqntid")) {
      function.required_block = parse_shape();
    } else if (lexer_.accept(".maxntid")) {
      function.max_threads = parse_shape().volume();
    } else if (lexer_.accept(".minnctapersm")) {
      function.min_blocks_per_core = parse_count(lexer_, "a number of blocks", 1 << 10);
    } else if (lexer_.accept(".maxnreg")) {
      function.max_registers = parse_count(lexer_, "a number of registers", 1 << 10);
    } else if (lexer_.accept(".pragma")) {
      skip_pragma();
    } else if (lexer_.accept(".reqnctapercluster")) {
      function.required_cluster = parse_shape();
    } else if (lexer_.accept(".maxclusterrank")) {
      function.max_cluster_blocks = parse_count(lexer_, "a number of blocks", 1 << 10);
    } else if (lexer_.accept(".explicitcluster")) {
      function.needs_cluster = true;
    } else if (lexer_.accept(".blocksareclusters")) {
      function.grid_counts_clusters = true;
    } else {
      return lexer_.accept(".noreturn");
    }
    return true;
  }

  void parse_function(bool is_kernel) {
    FunctionDefinition function;
    function.is_kernel = is_kernel;
    std::vector<Variable> results, parameters;
    if (!is_kernel && lexer_.at("(")) results = parse_parameter_list(lexer_);
    const Token name = lexer_.expect(Token::Kind::Word, "the function's name");
    function.name = name.text;
    function.position = name.position;
    if (lexer_.at("(")) parameters = parse_parameter_list(lexer_);
    static_cast<Signature&>(function) = lay_out_signature(lexer_, std::move(results), std::move(parameters), is_kernel);
    while (parse_attribute(function)) {
    }
    if (!lexer_.accept(";")) {
      function.body = lexer_.peek().position;
      function.statement_count = lexer_.skip_braces();
    }
    const auto [entry, is_new] = module_.function_indices.try_emplace(function.name, module_.functions.size());
    if (is_new) {
      module_.functions.push_back(std::move(function));
    } else if (function.body) {
      if (module_.functions[entry->second].body) lexer_.fail(name.position, quote(name.text) + " is defined twice");
      module_.functions[entry->second] = std::move(function);
    }
  }

  Module& module_;
  Lexer lexer_;
};

}  // namespace

Signature lay_out_signature(const Lexer& lexer, std::vector<Variable> results, std::vector<Variable> parameters,
                            bool is_kernel) {
  const u32 least_alignment = is_kernel ? 1 : 4;
  Signature signature{std::move(results), std::move(parameters)};
  for (std::vector<Variable>* list : {&signature.results, &signature.parameters}) {
    for (Variable& variable : *list) {
      if (variable.storage == Variable::Storage::Register) {
        variable.bytes = variable.alignment = 4 * words_of(variable.type);
      }
      // A call moves its arguments a word at a time.
      if (!is_kernel) variable.bytes = round_up(variable.bytes, 4);
      variable.address = round_up(signature.bytes, std::max(variable.alignment, least_alignment));
      signature.bytes = variable.address + variable.bytes;
      if (signature.bytes > kMaxParameterBytes) {
        lexer.fail(variable.position, fmt::format("parameters are limited to {} bytes", kMaxParameterBytes));
      }
    }
  }
  return signature;
}

Module::Module(std::string file, std::string ptx) : file_name(std::move(file)), text(std::move(ptx)) {
  if (text.size() > kMaxPtxBytes) {
    throw InputError(fmt::format("{}: PTX is limited to {} MiB", file_name, kMaxPtxBytes >> 20));
  }
  ModuleParser(*this).parse();
}

const Variable* Module::find_variable(std::string_view name) const {
  const auto entry = variables.find(name);
  return entry == variables.end() ? nullptr : &entry->second;
}

std::optional<u32> Module::find_function(std::string_view name) const {
  const auto entry = function_indices.find(name);
  return entry == function_indices.end() ? std::nullopt : std::optional(entry->second);
}

const FunctionDefinition& Module::kernel_named(std::string_view name) const {
  std::vector<std::string> all, described;
  const FunctionDefinition* match = nullptr;
  for (const FunctionDefinition& function : functions) {
    if (!function.is_kernel || !function.body) continue;
    if (function.name == name) return function;
    const std::string readable = demangle(function.name);
    all.push_back(readable.substr(0, readable.find('(')));
    if (is_source_name_of(name, function.name)) {
      match = &function;
      described.push_back(fmt::format("{} [{}]", function.name, readable));
    }
  }
  if (described.size() > 1) {
    throw InputError(fmt::format("kernel {} is ambiguous: it could be {}", quote(name), fmt::join(described, " or ")));
  }
  if (!match) throw InputError(all.empty() ? file_name + " has no kernels" : unknown("kernel", name, all));
  return *match;
}

std::string demangle(const std::string& name) {
  constexpr size_t kLongest = 4096;  // the demangler recurses on its input
  return name.starts_with("_Z") && name.size() < kLongest ? boost::core::demangle(name.c_str()) : name;
}

bool is_source_name_of(std::string_view wanted, const std::string& symbol) {
  const std::string readable = demangle(symbol);
  if (wanted.empty()) return false;
  int depth = 0;  // names inside template arguments and parameter lists do not count
  for (size_t at = 0; at < readable.size(); ++at) {
    const bool starts = depth == 0 && (at == 0 || readable[at - 1] == ':' || readable[at - 1] == ' ');
    const size_t end = at + wanted.size();
    if (starts && readable.compare(at, wanted.size(), wanted) == 0 &&
        (end == readable.size() || readable[end] == '(' || readable[end] == '<')) {
      return true;
    }
    depth += (readable[at] == '(' || readable[at] == '<') - (readable[at] == ')' || readable[at] == '>');
  }
  return false;
}

}  // namespace warpline::isa
