#include "isa/ptx/variable.h"

#include <fmt/format.h>

#include <cstring>
#include <span>

#include "isa/base/errors.h"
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
  const auto alignment = static_cast<u32>(parse_count(lexer, "an alignment", 1 << 16));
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
  const std::optional<Literal> literal =
      at_literal(lexer) || lexer.at("(") ? std::optional(parse_literal(lexer)) : std::nullopt;
  if (literal && !lexer.accept("(")) {
    const std::optional<u64> bits = literal->as(variable.type);
    if (!bits) lexer.fail(position, fmt::format("a .{} cannot start as a real number", name_of(variable.type)));
    std::memcpy(&variable.initial[at], &*bits, size);
    return;
  }
  Variable::Reference reference = parse_reference(lexer);
  reference.at = at;
  reference.bytes = size;
  if (literal) {  // 0xFF00(name) is one byte of an address
    reference.first_byte = std::countr_zero(literal->bits) / 8 % 8;
    reference.bytes = 1;
    lexer.expect(")");
  }
  variable.references.push_back(std::move(reference));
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

}  // namespace

std::optional<Variable::Storage> storage_named(std::string_view directive) {
  constexpr std::array<std::string_view, 6> kNames{".reg", ".param", ".global", ".const", ".shared", ".local"};
  for (size_t i = 0; i < kNames.size(); ++i) {
    if (kNames[i] == directive) return static_cast<Variable::Storage>(i);
  }
  return std::nullopt;
}

Variable parse_variable_head(Lexer& lexer) {
  Variable head;
  const std::optional<Variable::Storage> storage = storage_named(lexer.peek().text);
  if (!storage) lexer.fail_expecting("a state space, such as .param");
  head.storage = *storage;
  lexer.take();
  bool is_pointer = false;
  while (lexer.at(Token::Kind::Directive)) {
    const Token word = lexer.take();
    if (const std::optional<Type> type = type_named(word.text.substr(1))) {
      head.type = *type;
    } else if (word.text == ".texref" || word.text == ".samplerref" || word.text == ".surfref") {
      head.type = Type::B64;  // may be declared; an instruction that uses one refuses it
    } else if (word.text == ".align") {
      const u32 alignment = parse_alignment(lexer);
      if (!is_pointer) head.alignment = alignment;
    } else if (word.text == ".v2" || word.text == ".v4") {
      head.vector_size = word.text[2] - '0';
    } else if (word.text == ".ptr") {
      is_pointer = true;
    } else if (is_pointer && storage_named(word.text)) {
      head.points_to_shared = word.text == ".shared";
    } else if (word.text == ".attribute") {  // .managed: there is only one memory here
      for (const char* text : {"(", ".managed", ")"}) lexer.expect(text);
    } else {
      lexer.fail(word.position, unknown("type", word.text, type_directives()));
    }
  }
  if (head.type == Type::None || (head.type == Type::Pred && head.storage != Variable::Storage::Register)) {
    lexer.fail_expecting("a type, such as .u32");
  }
  head.bytes = u64{bytes_of(head.type)} * head.vector_size;
  head.alignment = std::max<u32>(head.alignment, head.bytes);
  return head;
}

Variable parse_declarator(Lexer& lexer, Variable head) {
  Variable variable = std::move(head);
  const Token name = lexer.expect(Token::Kind::Word, "a name");
  variable.name = name.text;
  variable.position = name.position;
  if (variable.storage == Variable::Storage::Register) {
    if (lexer.accept("<")) {
      variable.range = parse_count(lexer, "the number of registers", kMaxDeclaredRegisters);
      lexer.expect(">");
    }
    return variable;
  }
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

std::vector<Variable> parse_declaration(Lexer& lexer) {
  const Variable head = parse_variable_head(lexer);
  std::vector<Variable> variables;
  do {
    if (variables.size() == kMaxSymbols) {
      lexer.fail(lexer.peek().position, fmt::format("a declaration is limited to {} names", kMaxSymbols));
    }
    variables.push_back(parse_declarator(lexer, head));
  } while (lexer.accept(","));
  lexer.expect(";");
  return variables;
}

std::vector<Variable> parse_parameter_list(Lexer& lexer) {
  std::vector<Variable> parameters;
  lexer.expect("(");
  while (!lexer.accept(")")) {
    if (!parameters.empty()) lexer.expect(",");
    if (!lexer.at(".param") && !lexer.at(".reg")) lexer.fail_expecting("'.param'");
    const Variable& added = parameters.emplace_back(parse_declarator(lexer, parse_variable_head(lexer)));
    if (added.bytes > kMaxParameterBytes || parameters.size() > kMaxOperandItems) {
      lexer.fail(added.position, fmt::format("parameters are limited to {} bytes", kMaxParameterBytes));
    }
  }
  return parameters;
}

}  // namespace warpline::isa
