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
    } else if (in_call_ && lexer_.accept("(")) {
      group(Argument::Kind::List, ")");
    } else if (at_literal(lexer_) || lexer_.at("(")) {
      argument.kind = Argument::Kind::Literal;
      argument.literal = parse_literal(lexer_);
    } else {
      const bool negated = lexer_.accept("!");
      argument = parse_name();
      if (negated && argument.reg.type != Type::Pred) lexer_.fail(argument.token.position, "'!' needs a predicate");
      argument.reg.low.negated = negated;
      if (argument.kind == Argument::Kind::Variable || depth > 0) argument.offset += parse_offset(lexer_);
    }
    return argument;
  }

 private:
  Argument parse_name() {
    Argument argument{.token = lexer_.expect(Token::Kind::Word, "an operand")};
    const std::string_view text = argument.token.text;
    if (text == "_") return {.kind = Argument::Kind::Sink, .token = argument.token};
    const std::string_view stem = text.substr(0, text.find('.'));
    Scopes::Meaning meaning = scopes_.find(stem);
    if (!meaning.registers.empty()) {
      if (stem != text) meaning.registers = {component(argument.token, meaning.registers)};
      for (const Register& each : meaning.registers) {
        argument.items.push_back({.kind = Argument::Kind::Register, .token = argument.token, .reg = each});
      }
      argument.kind = Argument::Kind::Vector;
      return argument.items.size() == 1 ? argument.items[0] : argument;
    }
    argument.variable = meaning.variable ? meaning.variable : module_.find_variable(text);
    if (argument.variable) {
      argument.kind = Argument::Kind::Variable;
      if (lexer_.accept("[")) {
        argument.offset =
            static_cast<s64>(parse_count(lexer_, "an index", kMaxVariableBytes) * bytes_of(argument.variable->type));
        lexer_.expect("]");
      }
    }
    return argument;
  }

  Register component(const Token& token, const std::vector<Register>& vector) const {
    const std::string_view suffix = token.text.substr(token.text.find('.') + 1);
    const size_t index = std::string_view("xyzwrgba").find(suffix);
    if (vector.size() == 1 || suffix.size() != 1 || index == std::string_view::npos || index % 4 >= vector.size()) {
      lexer_.fail(token.position, "this register has no component ." + std::string(suffix));
    }
    return vector[index % 4];
  }

  Lexer& lexer_;
  Scopes& scopes_;
  const Module& module_;
  bool in_call_;
  u32 count_ = 0;
};

}  // namespace

std::vector<Argument> parse_arguments(Lexer& lexer, Scopes& scopes, const Module& module, bool in_call) {
  return ArgumentParser(lexer, scopes, module, in_call).parse_until(";", 0);
}

Argument parse_argument(Lexer& lexer, Scopes& scopes, const Module& module) {
  return ArgumentParser(lexer, scopes, module, false).parse_one(0);
}

}  // namespace warpline::isa
