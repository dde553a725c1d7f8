#include "isa/ptx/argument.h"

#include "isa/ptx/limits.h"

namespace warpline::isa {
namespace {

class ArgumentParser {
 public:
  ArgumentParser(Lexer& lexer, Scopes& scopes, const Module& module, bool in_call)
      : lexer_(lexer), scopes_(scopes), module_(module), in_call_(in_call) {}

  std::vector<Argument> parse_until(std::string_view closer, u32 depth) {
    std::vector<Argument> items;
    while (!lexer_.accept(closer)) {
      if (++count_ > kMaxOperandItems || depth > 2) lexer_.fail(lexer_.peek().position, "too many operands");
      if (!items.empty() && !lexer_.accept(",")) lexer_.fail_expecting("',' or '" + std::string(closer) + "'");
      if (in_call_) skip_debug_labels();
      items.push_back(parse_one(depth));
      if (lexer_.accept("|")) {
        Argument pair{.kind = Argument::Kind::Pair, .token = items.back().token};
        pair.items = {std::move(items.back()), parse_one(depth)};
        items.back() = std::move(pair);
      }
    }
    return items;
  }

  Argument parse_one(u32 depth) {
    Argument argument{.token = lexer_.peek()};
    const auto group = [&](Argument::Kind kind, std::string_view closer) {
      argument.kind = kind;
      argument.items = parse_until(closer, depth + 1);
    };
    if (lexer_.accept("{")) {
      group(Argument::Kind::Vector, "}");
    } else if (lexer_.accept("[")) {
      group(Argument::Kind::Address, "]");
      lexer_.accept(".unified");
    } else if (in_call_ && depth == 0 && lexer_.accept("(")) {
      group(Argument::Kind::List, ")");
    } else if (at_literal(lexer_) && !at_prefixed_name()) {
      argument.kind = Argument::Kind::Literal;
      argument.literal = parse_literal(lexer_);
    } else {
      const bool is_inverted = lexer_.accept("!"), has_minus = !is_inverted && lexer_.accept("-");
      argument = parse_name(depth);
      if (is_inverted && argument.reg.type != Type::Pred) lexer_.fail(argument.token.position, "'!' needs a predicate");
      if (is_inverted) argument.reg.words[0].negated = true;
      argument.has_minus = has_minus;
      argument.offset += parse_offset(lexer_);
    }
    return argument;
  }

 private:
  bool at_prefixed_name() const {
    if (!lexer_.at("!") && !lexer_.at("-")) return false;
    const Token second = lexer_.peek_second();
    return second.kind == Token::Kind::Word && second.text != "WARP_SZ";
  }

  // With a line table, clang puts labels that nothing jumps to in the middle of a call.
  void skip_debug_labels() {
    while (lexer_.at(".loc") || (lexer_.at(Token::Kind::Word) && lexer_.peek_second().text == ":")) {
      const Token first = lexer_.take();
      if (!lexer_.accept(":")) lexer_.skip_line_of(first);
    }
  }

  Argument parse_name(u32 depth) {
    Argument argument{.token = lexer_.expect(Token::Kind::Word, "an operand")};
    const std::string_view name = argument.name();
    if (name == "_") return {.kind = Argument::Kind::Sink, .token = argument.token};
    if (name != argument.token.text) {
      argument.selector = argument.token.text.substr(name.size() + 1);
    } else if (lexer_.at(Token::Kind::Directive) && lexer_.peek().text.size() == 2) {
      argument.selector = lexer_.take().text.substr(1);
    }
    const Scopes::Meaning meaning = scopes_.find(name);
    if (!meaning.registers.empty()) return with_registers(std::move(argument), meaning.registers);
    if (!argument.selector.empty()) return argument;
    argument.variable = meaning.variable ? meaning.variable : module_.find_variable(name);
    if (!argument.variable) return argument;
    argument.kind = Argument::Kind::Variable;
    if (depth <= 2 && lexer_.accept("[")) parse_subscript(argument, depth);
    return argument;
  }

  void parse_subscript(Argument& array, u32 depth) {
    array.has_subscript = true;
    if (at_literal(lexer_)) {
      array.offset = parse_signed(lexer_) * bytes_of(array.variable->type);
    } else {
      array.items.push_back(parse_one(depth + 1));
    }
    lexer_.expect("]");
  }

  Argument with_registers(Argument argument, std::span<const Register> registers) const {
    if (registers.size() > 1 && argument.selector.empty()) {
      argument.kind = Argument::Kind::Vector;
      for (const Register& each : registers) {
        argument.items.push_back({.kind = Argument::Kind::Register, .token = argument.token, .reg = each});
      }
      return argument;
    }
    size_t index = 0;
    if (registers.size() > 1) {
      index = component_named(argument.selector).value_or(registers.size());
      if (index >= registers.size()) {
        lexer_.fail(argument.token.position, "this register has no component ." + std::string(argument.selector));
      }
      argument.selector = {};
    }
    argument.kind = Argument::Kind::Register;
    argument.reg = registers[index];
    return argument;
  }

  Lexer& lexer_;
  Scopes& scopes_;
  const Module& module_;
  bool in_call_;
  u32 count_ = 0;
};

}  // namespace

std::optional<u32> component_named(std::string_view selector) {
  const size_t index = selector.size() == 1 ? std::string_view("xyzwrgba").find(selector) : std::string_view::npos;
  return index == std::string_view::npos ? std::nullopt : std::optional<u32>(index % 4);
}

std::vector<Argument> parse_arguments(Lexer& lexer, Scopes& scopes, const Module& module, bool in_call) {
  return ArgumentParser(lexer, scopes, module, in_call).parse_until(";", 0);
}

Argument parse_argument(Lexer& lexer, Scopes& scopes, const Module& module) {
  return ArgumentParser(lexer, scopes, module, false).parse_one(0);
}

}  // namespace warpline::isa
