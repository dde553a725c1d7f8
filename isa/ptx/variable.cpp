#include "isa/ptx/variable.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <utility>

#include "isa/base/errors.h"
#include "isa/base/sampler.h"
#include "isa/ptx/limits.h"
#include "isa/ptx/literals.h"

namespace warpline::isa {
namespace {

std::vector<std::string> type_directives() {
  std::vector<std::string> names{".align"};
  for (const TypeInfo& type : std::span(kTypes).subspan(1)) names.push_back(fmt::format(".{}", type.name));
  return names;
}

u32 parse_alignment(Lexer& lexer) {
  const Position position = lexer.peek().position;
  const auto alignment = static_cast<u32>(parse_count(lexer, "an alignment", kMaxAlignment));
  if (!std::has_single_bit(alignment)) lexer.fail(position, "an alignment must be a power of two");
  return alignment;
}

Variable::Reference parse_reference(Lexer& lexer) {
  Variable::Reference reference;
  reference.position = lexer.peek().position;
  reference.generic = lexer.accept("generic");
  if (reference.generic) lexer.expect("(");
  reference.name = lexer.expect(Token::Kind::Word, "a name").text;
  if (reference.generic) lexer.expect(")");
  reference.addend = parse_offset(lexer);
  return reference;
}

void parse_element(Lexer& lexer, Variable& variable, u64 at) {
  const Position position = lexer.peek().position;
  const u32 size = bytes_of(variable.type);
  if (at + size > kMaxInitialiserBytes || variable.references.size() > kMaxSymbols) {
    lexer.fail(position, fmt::format("an initial value is limited to {} MiB", kMaxInitialiserBytes >> 20));
  }
  variable.initial.resize(std::max<u64>(variable.initial.size(), at + size));
  std::optional<Literal> literal = at_literal(lexer) ? std::optional(parse_literal(lexer)) : std::nullopt;
  // 0xFF00(value) is one byte of the value.
  const bool is_masked = literal && lexer.accept("(");
  const u32 first_byte = is_masked ? std::countr_zero(literal->bits) / 8 % 8 : 0;
  if (is_masked) literal = at_literal(lexer) ? std::optional(parse_literal(lexer)) : std::nullopt;
  const u32 bytes = is_masked ? 1 : std::min(size, 8U);
  if (literal) {
    const std::optional<u64> bits = literal->as(variable.type);
    if (!bits) lexer.fail(position, fmt::format("a .{} cannot start as a real number", name_of(variable.type)));
    const u64 kept = *bits >> 8 * first_byte;
    std::memcpy(&variable.initial[at], &kept, bytes);
  } else {
    Variable::Reference& reference = variable.references.emplace_back(parse_reference(lexer));
    reference.at = at;
    reference.bytes = bytes;
    reference.first_byte = first_byte;
  }
  if (is_masked) lexer.expect(")");
}

// `strides` are the sizes of an element at each level of braces. Returns the end of what was given.
u64 parse_initialiser(Lexer& lexer, Variable& variable, u64 at, std::span<const u64> strides) {
  if (strides.empty() || !lexer.accept("{")) {
    parse_element(lexer, variable, at);
    return at + bytes_of(variable.type);
  }
  while (!lexer.at("}")) {
    const u64 start = at;
    const bool nested = lexer.at("{");
    at = parse_initialiser(lexer, variable, at, strides.subspan(1));
    if (nested && at > start + strides[0]) lexer.fail(variable.position, "a row has too many initial values");
    if (nested) at = start + strides[0];
    if (!lexer.accept(",")) break;
  }
  lexer.expect("}");
  return at;
}

// One of `names`, or its number.
u32 parse_choice(Lexer& lexer, std::string_view field, const std::vector<std::string>& names) {
  if (at_literal(lexer)) return parse_count(lexer, field, names.size() - 1);
  const Token word = lexer.expect(Token::Kind::Word, "a value");
  const auto found = std::ranges::find(names, word.text);
  if (found == names.end()) lexer.fail(word.position, unknown(field, word.text, names));
  return found - names.begin();
}

// `{filter_mode = linear, ...}`. A texture's size and format are those of what it is bound to.
Sampler parse_handle_fields(Lexer& lexer) {
  Sampler sampler;
  lexer.expect("{");
  while (!lexer.at("}")) {
    const std::string_view field = lexer.expect(Token::Kind::Word, "a field, such as filter_mode").text;
    lexer.expect("=");
    if (field == "filter_mode") {
      sampler.linear = parse_choice(lexer, field, {"nearest", "linear"});
    } else if (field == "addr_mode_0" || field == "addr_mode_1" || field == "addr_mode_2") {
      sampler.modes[field.back() - '0'] = static_cast<Sampler::Mode>(
          parse_choice(lexer, field, {"wrap", "mirror", "clamp_ogl", "clamp_to_edge", "clamp_to_border"}));
    } else if (const u64 value = parse_count(lexer, field, low_bits(32)); field == "force_unnormalized_coords") {
      sampler.unnormalized = value;
    }
    if (!lexer.accept(",")) break;
  }
  lexer.expect("}");
  return sampler;
}

void initialise_handle(Lexer& lexer, Variable& variable) {
  const u32 sampler = (lexer.accept("=") ? parse_handle_fields(lexer) : Sampler{}).pack();
  if (variable.handle != Variable::Handle::Sampler || variable.bytes < sizeof sampler) return;
  variable.initial.resize(sizeof sampler);
  std::memcpy(variable.initial.data(), &sampler, sizeof sampler);
}

std::optional<Variable::Storage> storage_named(std::string_view directive) {
  constexpr std::array<std::string_view, 6> kNames{".reg", ".param", ".global", ".const", ".shared", ".local"};
  for (size_t i = 0; i < kNames.size(); ++i) {
    if (kNames[i] == directive) return static_cast<Variable::Storage>(i);
  }
  return directive == ".tex" ? std::optional(Variable::Storage::Global) : std::nullopt;
}

Variable::Handle handle_named(std::string_view directive) {
  if (directive == ".texref" || directive == ".tex") return Variable::Handle::Texture;
  if (directive == ".samplerref") return Variable::Handle::Sampler;
  return directive == ".surfref" ? Variable::Handle::Surface : Variable::Handle::None;
}

Variable parse_storage(Lexer& lexer) {
  Variable head;
  while (lexer.accept(".align")) head.alignment = parse_alignment(lexer);
  const std::optional<Variable::Storage> storage = storage_named(lexer.peek().text);
  if (!storage) lexer.fail_expecting("a state space, such as .param");
  head.storage = *storage;
  head.handle = handle_named(lexer.take().text);
  if (head.storage == Variable::Storage::Constant && lexer.accept("[")) {
    parse_count(lexer, "a constant bank", 10);
    lexer.expect("]");
  }
  return head;
}

// `.global .align 4 .u32`: what the names of one declaration have in common.
Variable parse_variable_head(Lexer& lexer) {
  Variable head = parse_storage(lexer);
  bool is_pointer = false;
  while (lexer.at(Token::Kind::Directive)) {
    if (lexer.at(".attribute")) {
      head.is_managed |= parse_attributes(lexer);
      continue;
    }
    const Token word = lexer.take();
    if (const std::optional<Type> type = type_named(word.text.substr(1))) {
      head.type = *type;
    } else if (handle_named(word.text) != Variable::Handle::None) {
      head.handle = handle_named(word.text);
    } else if (word.text == ".align") {
      const u32 alignment = parse_alignment(lexer);
      if (!is_pointer) head.alignment = alignment;
    } else if (word.text == ".v2" || word.text == ".v4") {
      head.vector_size = word.text[2] - '0';
    } else if (word.text == ".ptr") {
      is_pointer = true;
    } else if (is_pointer && storage_named(word.text)) {
      head.points_to_shared = word.text == ".shared";
      head.points_to_constant = word.text == ".const";
    } else {
      lexer.fail(word.position, unknown("type", word.text, type_directives()));
    }
  }
  if (head.handle != Variable::Handle::None) {
    head.type = Type::B64;
    // As on hardware, handles lie in the constant bank.
    if (head.storage == Variable::Storage::Global) head.storage = Variable::Storage::Constant;
  }
  if (bytes_of(head.type) == 0 && (head.type != Type::Pred || head.storage != Variable::Storage::Register)) {
    lexer.fail_expecting("a type, such as .u32");
  }
  head.bytes = u64{bytes_of(head.type)} * head.vector_size;
  head.alignment = std::max<u32>(head.alignment, head.bytes);
  return head;
}

// `name[2][3] = {...}`, or `name<8>`
Variable parse_declarator(Lexer& lexer, Variable head) {
  Variable variable = std::move(head);
  const Token name = lexer.expect(Token::Kind::Word, "a name");
  variable.name = name.text;
  variable.position = name.position;
  const bool is_register = variable.storage == Variable::Storage::Register;
  variable.range = is_register ? parse_range(lexer, "the number of registers", kMaxDeclaredRegisters)
                               : parse_range(lexer, "the number of variables", kMaxOperandItems);
  if (is_register || variable.range) return variable;
  std::vector<u64> extents;
  for (; extents.size() < kMaxNesting && lexer.accept("["); lexer.expect("]")) {
    extents.push_back(lexer.at("]") ? 0 : parse_count(lexer, "an array's size", kMaxVariableBytes));
  }
  variable.is_array = !extents.empty();
  if (variable.vector_size > 1) extents.push_back(variable.vector_size);
  std::vector<u64> strides(extents.size());
  variable.bytes = bytes_of(variable.type);
  for (size_t level = extents.size(); level-- > 0;) {
    strides[level] = variable.bytes;
    if (extents[level] && variable.bytes > kMaxVariableBytes / extents[level]) {
      lexer.fail(name.position, fmt::format("a variable is limited to {} GiB", kMaxVariableBytes >> 30));
    }
    variable.bytes *= extents[level];
  }
  if (variable.handle != Variable::Handle::None) initialise_handle(lexer, variable);
  if (!lexer.accept("=")) return variable;
  if (variable.storage != Variable::Storage::Global && variable.storage != Variable::Storage::Constant) {
    lexer.fail(name.position, "only .global and .const variables can have initial values");
  }
  const u64 given = parse_initialiser(lexer, variable, 0, strides);
  if (variable.bytes == 0) variable.bytes = given;
  if (given > variable.bytes || given > kMaxVariableBytes) {
    lexer.fail(name.position, fmt::format("{} has too many initial values", quote(name.text)));
  }
  return variable;
}

// Only registers stay a range: kernels declare thousands that they never use.
void add_each(std::vector<Variable>& variables, Variable variable) {
  if (!variable.range || variable.storage == Variable::Storage::Register)
    return variables.push_back(std::move(variable));
  const u32 count = *std::exchange(variable.range, std::nullopt);
  for (u32 number = 0; number < count; ++number) variables.emplace_back(variable).name += std::to_string(number);
}

}  // namespace

bool at_declaration(const Lexer& lexer) { return lexer.at(".align") || storage_named(lexer.peek().text); }

Variable::Storage peek_storage(const Lexer& lexer) {
  Lexer ahead = lexer;
  return parse_storage(ahead).storage;
}

bool parse_attributes(Lexer& lexer) {
  if (!lexer.accept(".attribute")) return false;
  bool is_managed = false;
  lexer.expect("(");
  do {
    is_managed |= lexer.at(".managed");
    if (lexer.accept(".managed")) continue;
    lexer.expect(".unified");
    for (const char* before : {"(", ","}) {
      lexer.expect(before);
      parse_literal(lexer);
    }
    lexer.expect(")");
  } while (lexer.accept(","));
  lexer.expect(")");
  return is_managed;
}

std::vector<Variable> parse_declaration(Lexer& lexer) {
  const Variable head = parse_variable_head(lexer);
  std::vector<Variable> variables;
  do {
    if (variables.size() >= kMaxSymbols) {
      lexer.fail(lexer.peek().position, fmt::format("a declaration is limited to {} names", kMaxSymbols));
    }
    add_each(variables, parse_declarator(lexer, head));
  } while (lexer.accept(","));
  lexer.expect(";");
  return variables;
}

std::vector<Variable> parse_parameter_list(Lexer& lexer) {
  std::vector<Variable> parameters;
  lexer.expect("(");
  while (!lexer.accept(")")) {
    if (!parameters.empty()) lexer.expect(",");
    if (!lexer.at(".param") && !lexer.at(".reg") && !lexer.at(".align")) lexer.fail_expecting("'.param'");
    const Variable& added = parameters.emplace_back(parse_declarator(lexer, parse_variable_head(lexer)));
    if (added.range || added.storage > Variable::Storage::Parameter)
      lexer.fail(added.position, "this cannot be a parameter");
    if (added.bytes > kMaxParameterBytes || parameters.size() > kMaxOperandItems) {
      lexer.fail(added.position, fmt::format("parameters are limited to {} bytes", kMaxParameterBytes));
    }
  }
  return parameters;
}

}  // namespace warpline::isa
