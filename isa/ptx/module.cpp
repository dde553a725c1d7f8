#include "isa/ptx/module.h"

#include <fmt/format.h>

#include <boost/core/demangle.hpp>
#include <charconv>
#include <cmath>
#include <ranges>

#include "isa/base/errors.h"
#include "isa/ptx/limits.h"
#include "isa/ptx/literals.h"

namespace warpline::isa {
namespace {

Dim3 parse_shape(Lexer& lexer) {
  std::array<u32, 3> sizes{1, 1, 1};
  for (u32& size : sizes) {
    size = parse_count(lexer, "a size", 1 << 16);
    if (!lexer.accept(",")) break;
  }
  return {sizes[0], sizes[1], sizes[2]};
}

// Returns false at the first token that is not about this function.
bool parse_function_directive(Lexer& lexer, FunctionDefinition& function) {
  constexpr u32 kMost = 1 << 16;
  if (lexer.accept(".reqntid")) {
    function.required_block = parse_shape(lexer);
  } else if (lexer.accept(".maxntid")) {
    function.max_threads = std::min<u64>(parse_shape(lexer).volume(), kMost);
  } else if (lexer.accept(".minnctapersm") || lexer.accept(".maxnctapersm")) {  // its name before PTX 2.0
    function.min_blocks_per_core = parse_count(lexer, "a number of blocks", kMost);
  } else if (lexer.accept(".maxnreg")) {
    function.max_registers = parse_count(lexer, "a number of registers", kMost);
  } else if (lexer.accept(".pragma")) {
    for (const Token& text : parse_pragma(lexer)) function.hints.push_back(text);
  } else if (lexer.at(".abi_preserve") || lexer.at(".abi_preserve_control") || lexer.at(".local_maxnreg")) {
    function.hints.push_back(lexer.take());
    parse_count(lexer, "a number of registers", kMost);
  } else if (lexer.accept(".reqnctapercluster")) {
    function.required_cluster = parse_shape(lexer);
  } else if (lexer.accept(".maxclusterrank")) {
    function.max_cluster_blocks = parse_count(lexer, "a number of blocks", kMost);
  } else if (lexer.accept(".explicitcluster")) {
    function.needs_cluster = true;
  } else if (lexer.accept(".blocksareclusters")) {
    function.grid_counts_clusters = true;
  } else {
    return lexer.accept(".noreturn");
  }
  return true;
}

class ModuleParser {
 public:
  explicit ModuleParser(Module& module) : module_(module), lexer_(module.file_name, module.text) {}

  void parse() {
    if (!lexer_.at(".version")) lexer_.fail_expecting("'.version', with which PTX begins");
    while (!lexer_.at(Token::Kind::End)) parse_directive();
    for (auto& [name, variable] : module_.variables) {
      if (!variable.is_extern || variable.storage != Variable::Storage::Global || variable.bytes == 0) continue;
      variable.is_extern = false;
      variable.is_unresolved = true;
    }
  }

 private:
  void parse_directive() {
    const bool is_extern = lexer_.accept(".extern");
    for (const char* linkage : {".visible", ".weak", ".common"}) lexer_.accept(linkage);
    if (at_declaration(lexer_)) return parse_variables(is_extern);
    const Token word = lexer_.expect(Token::Kind::Directive, "a directive, such as .entry");
    if (word.text == ".entry" || word.text == ".func") {
      parse_function(word.text == ".entry");
    } else if (word.text == ".version") {
      const std::string_view number = lexer_.expect(Token::Kind::Number, "a version").text;
      double version = 0;
      std::from_chars(number.begin(), number.end(), version);
      module_.version = std::lround(std::min(version, 100.0) * 10);
    } else if (word.text == ".target") {
      set_target(parse_target(lexer_));
    } else if (word.text == ".address_size") {
      if (!lexer_.accept("64")) lexer_.fail(word.position, "only .address_size 64 is supported; compile with -m64");
    } else if (word.text == ".file") {
      parse_file(word);
    } else if (word.text == ".section") {
      lexer_.take();
      lexer_.skip_braces();
    } else if (word.text == ".pragma") {
      for (const Token& text : parse_pragma(lexer_)) module_.hints.push_back(text);
    } else if (word.text == ".alias") {
      parse_alias();
    } else {
      lexer_.fail(word.position,
                  unknown("directive", word.text,
                          {".entry", ".func", ".global", ".const", ".shared", ".visible", ".extern", ".target",
                           ".address_size", ".file", ".section", ".reqntid", ".maxntid", ".minnctapersm", ".maxnreg"}));
    }
  }

  // map_f64_to_f32 changes nothing: ptxas keeps doubles on a GPU that has them.
  void set_target(const std::vector<Token>& words) {
    for (const Token& word : words) {
      if (!word.text.starts_with("sm_") && !word.text.starts_with("compute_")) continue;
      u32 number = 0;
      std::from_chars(word.text.begin() + word.text.find('_') + 1, word.text.end(), number);
      module_.target = word.text;
      module_.flushes_subnormals = number < 20;
    }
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

  void count_name(Position position) const {
    if (module_.functions.size() + module_.variables.size() < kMaxSymbols) return;
    lexer_.fail(position, fmt::format("a module is limited to {} names", kMaxSymbols));
  }

  const Variable& add_variable(const std::string& symbol, Variable variable) {
    count_name(variable.position);
    if (variable.storage == Variable::Storage::Constant && !variable.is_extern) {
      variable.address = round_up(module_.constant_bytes, variable.alignment);
      if (variable.address + variable.bytes > kConstantBankBytes) {
        lexer_.fail(variable.position, fmt::format("constant memory is limited to {} bytes", kConstantBankBytes));
      }
      module_.constant_bytes = variable.address + variable.bytes;
    }
    return module_.variables[symbol] = std::move(variable);
  }

  void parse_variables(bool is_extern) {
    for (Variable& variable : parse_declaration(lexer_)) {
      variable.is_extern = is_extern;
      if (variable.storage == Variable::Storage::Parameter) {
        lexer_.fail(variable.position, "a .param cannot be declared outside a function");
      }
      if (variable.storage == Variable::Storage::Register) {
        if (module_.registers.size() == kMaxModuleRegisters) {
          lexer_.fail(variable.position,
                      fmt::format("outside functions, .reg is limited to {} names", kMaxModuleRegisters));
        }
        module_.registers.push_back(std::move(variable));
        continue;
      }
      const Variable* earlier = module_.find_variable(variable.name);
      if (earlier && is_extern) continue;
      if (earlier && !earlier->is_extern) lexer_.fail(variable.position, quote(variable.name) + " is declared twice");
      const std::string symbol = variable.name;
      add_variable(symbol, std::move(variable));
    }
  }

  // The symbols of a function's own variables, by the offset of the brace that they are in and their name.
  using InnerSymbols = std::map<std::pair<u32, std::string>, std::string>;

  void parse_inner_variables(const std::string& function, std::span<const u32> braces, InnerSymbols& symbols) {
    if (braces.size() > kMaxNesting)
      lexer_.fail(lexer_.peek().position, fmt::format("nested more than {} deep", kMaxNesting));
    for (Variable& variable : parse_declaration(lexer_)) {
      for (Variable::Reference& reference : variable.references) {
        for (const u32 brace : std::views::reverse(braces)) {
          const auto found = symbols.find({brace, reference.name});
          if (found != symbols.end()) reference.name = found->second;
        }
      }
      std::string symbol = function + "::" + variable.name;
      if (module_.find_variable(symbol)) symbol += fmt::format("#{}", module_.variables.size());
      symbols[{braces.back(), variable.name}] = symbol;
      const Variable& added = add_variable(symbol, std::move(variable));
      module_.inner_variables[{added.position.offset, added.name}] = &added;
    }
  }

  // Passes over a body, but for what it declares that the module or a launch must know of.
  void scan_body(FunctionDefinition& function) {
    InnerSymbols symbols;
    function.body = lexer_.peek().position;
    function.statement_count = lexer_.skip_braces([&](std::span<const u32> braces) {
      if (lexer_.at(".func") || (lexer_.at(".extern") && lexer_.peek_second().text == ".func")) {
        lexer_.accept(".extern");
        lexer_.take();
        add_function(parse_function_header(lexer_, false));
        return true;
      }
      if (!at_declaration(lexer_)) return false;
      const Variable::Storage storage = peek_storage(lexer_);
      if (storage == Variable::Storage::Global || storage == Variable::Storage::Constant) {
        parse_inner_variables(function.name, braces, symbols);
        return true;
      }
      if (storage != Variable::Storage::Parameter || !module_.has_parameters_in_body(function)) return false;
      for (Variable& parameter : parse_declaration(lexer_)) function.parameters.push_back(std::move(parameter));
      if (function.parameters.size() > kMaxOperandItems) lexer_.fail(function.position, "too many parameters");
      return true;
    });
    if (!module_.has_parameters_in_body(function)) return;
    static_cast<Signature&>(function) = lay_out_signature(lexer_, {}, std::move(function.parameters), true);
  }

  void parse_function(bool is_kernel) {
    FunctionDefinition function = parse_function_header(lexer_, is_kernel);
    // Old compilers end a declaration with nothing.
    if (!lexer_.accept(";") && !lexer_.at(Token::Kind::Directive)) scan_body(function);
    add_function(std::move(function));
  }

  void add_function(FunctionDefinition function) {
    count_name(function.position);
    const auto [entry, is_new] = module_.function_indices.try_emplace(function.name, module_.functions.size());
    if (is_new) {
      module_.functions.push_back(std::move(function));
    } else if (function.body) {
      if (module_.functions[entry->second].body) {
        lexer_.fail(function.position, quote(function.name) + " is defined twice");
      }
      module_.functions[entry->second] = std::move(function);
    }
  }

  Module& module_;
  Lexer lexer_;
};

}  // namespace

FunctionDefinition parse_function_header(Lexer& lexer, bool is_kernel) {
  FunctionDefinition function;
  function.is_kernel = is_kernel;
  std::vector<Variable> results, parameters;
  parse_attributes(lexer);
  if (!is_kernel && lexer.at("(")) results = parse_parameter_list(lexer);
  const Token name = lexer.expect(Token::Kind::Word, "the function's name");
  function.name = name.text;
  function.position = name.position;
  if (lexer.at("(")) parameters = parse_parameter_list(lexer);
  static_cast<Signature&>(function) = lay_out_signature(lexer, std::move(results), std::move(parameters), is_kernel);
  while (parse_function_directive(lexer, function)) {
  }
  return function;
}

std::vector<Token> parse_pragma(Lexer& lexer) {
  std::vector<Token> strings;
  do {
    strings.push_back(lexer.expect(Token::Kind::String, "a string"));
  } while (lexer.accept(","));
  lexer.expect(";");
  return strings;
}

std::vector<Token> parse_target(Lexer& lexer) {
  std::vector<Token> words;
  do {
    words.push_back(lexer.expect(Token::Kind::Word, "a target"));
  } while (lexer.accept(","));
  return words;
}

Signature lay_out_signature(const Lexer& lexer, std::vector<Variable> results, std::vector<Variable> parameters,
                            bool is_kernel) {
  const u32 least_alignment = is_kernel ? 1 : 4;
  Signature signature{std::move(results), std::move(parameters)};
  for (std::vector<Variable>* list : {&signature.results, &signature.parameters}) {
    for (Variable& variable : *list) {
      if (variable.storage == Variable::Storage::Register) {
        variable.alignment = 4 * words_of(variable.type);
        variable.bytes = u64{variable.alignment} * variable.vector_size;
      }
      variable.is_variadic =
          !is_kernel && variable.bytes == 0 && list == &signature.parameters && &variable == &list->back();
      if (variable.is_variadic) variable.bytes = 4;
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
