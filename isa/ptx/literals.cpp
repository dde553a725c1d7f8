#include "isa/ptx/literals.h"

#include <fmt/format.h>

#include <charconv>

#include "isa/base/errors.h"
#include "isa/base/real_formats.h"
#include "isa/ptx/limits.h"

namespace warpline::isa {
namespace {

template <class T, class... Format>
bool read_whole(std::string_view text, T& value, Format... format) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, format...);
  return error == std::errc() && end == text.data() + text.size();
}

std::optional<Literal> number_in(std::string_view text) {
  Literal number;
  const int prefix = text.size() > 2 && text[0] == '0' ? text[1] | 0x20 : 0;
  if (prefix == 'f' || prefix == 'd') {
    number.type = prefix == 'f' ? Type::F32 : Type::F64;
    const bool good = text.size() == 2 + bits_of(number.type) / 4 && read_whole(text.substr(2), number.bits, 16);
    return good ? std::optional(number) : std::nullopt;
  }
  if (prefix != 'x' && text.find_first_of(".eE") != std::string_view::npos) {
    double real = 0;
    return read_whole(text, real) ? std::optional(Literal{Type::F64, std::bit_cast<u64>(real)}) : std::nullopt;
  }
  if (text.ends_with('U')) text.remove_suffix(1);
  int base = text[0] == '0' ? 8 : 10;
  if (prefix == 'x' || prefix == 'b') {
    base = prefix == 'x' ? 16 : 2;
    text.remove_prefix(2);
  }
  return read_whole(text, number.bits, base) ? std::optional(number) : std::nullopt;
}

int precedence_of(std::string_view symbol) {
  constexpr std::array<std::pair<std::string_view, int>, 10> kOperators{
      {{"|", 1}, {"^", 2}, {"&", 3}, {"<<", 4}, {">>", 4}, {"+", 5}, {"-", 5}, {"*", 6}, {"/", 6}, {"%", 6}}};
  for (const auto& [text, precedence] : kOperators) {
    if (text == symbol) return precedence;
  }
  return 0;
}

u64 apply_operator(const Lexer& lexer, const Token& symbol, u64 a, u64 b) {
  switch (symbol.text[0]) {
    case '|': return a | b;
    case '^': return a ^ b;
    case '&': return a & b;
    case '<': return a << (b & 63);
    case '>': return static_cast<s64>(a) >> (b & 63);
    case '+': return a + b;
    case '-': return a - b;
    case '*': return a * b;
    default:
      if (b == 0) lexer.fail(symbol.position, "division by zero");
      if (symbol.text == "%") return a % b;
      return b == ~u64{0} ? -a : static_cast<s64>(a) / static_cast<s64>(b);
  }
}

Literal parse_expression(Lexer& lexer, int weakest, u32 depth);

Literal parse_term(Lexer& lexer, u32 depth) {
  if (depth > kMaxNesting) lexer.fail(lexer.peek().position, fmt::format("nested more than {} deep", kMaxNesting));
  if (!at_literal(lexer) && !lexer.at("(") && !lexer.at("!")) lexer.fail_expecting("a number");
  const Token token = lexer.take();
  if (token.text == "WARP_SZ") return {Type::S64, kWarpLanes};
  if (token.kind == Token::Kind::Number) {
    const std::optional<Literal> number = number_in(token.text);
    if (!number) lexer.fail(token.position, fmt::format("{} is not a number that fits 64 bits", quote(token.text)));
    return *number;
  }
  if (token.text == "(") {
    const Literal inner = parse_expression(lexer, 1, depth + 1);
    lexer.expect(")");
    return inner;
  }
  Literal value = parse_term(lexer, depth + 1);
  if (token.text == "-")
    value.bits = is_real(value.type) ? value.bits ^ u64 { 1 } << (bits_of(value.type) - 1) : -value.bits;
  if (token.text == "~") value.bits = ~value.bits;
  if (token.text == "!") value.bits = value.bits == 0;
  return value;
}

Literal parse_expression(Lexer& lexer, int weakest, u32 depth) {
  Literal left = parse_term(lexer, depth);
  while (precedence_of(lexer.peek().text) >= weakest) {
    const Token symbol = lexer.take();
    const Literal right = parse_expression(lexer, precedence_of(symbol.text) + 1, depth + 1);
    if (is_real(left.type) || is_real(right.type)) lexer.fail(symbol.position, "only integers can be combined");
    left.bits = apply_operator(lexer, symbol, left.bits, right.bits);
  }
  return left;
}

}  // namespace

std::optional<u64> Literal::as(Type wanted) const {
  if (!is_real(type)) {
    if (wanted != Type::F32 && wanted != Type::F64) return bits;
    return Literal{Type::F64, std::bit_cast<u64>(static_cast<double>(static_cast<s64>(bits)))}.as(wanted);
  }
  if (wanted == type || (is_untyped(wanted) && bits_of(wanted) == bits_of(type))) return bits;
  const double real = type == Type::F32 ? std::bit_cast<float>(static_cast<u32>(bits)) : std::bit_cast<double>(bits);
  if (wanted == Type::F64) return std::bit_cast<u64>(real);
  if (wanted == Type::F32 || wanted == Type::B32 || wanted == Type::F16 || wanted == Type::Bf16) {
    return format_of(wanted).encode(real);
  }
  return std::nullopt;
}

bool at_literal(const Lexer& lexer) {
  return lexer.at(Token::Kind::Number) || lexer.at("-") || lexer.at("+") || lexer.at("~") || lexer.at("WARP_SZ");
}

Literal parse_literal(Lexer& lexer) { return parse_expression(lexer, 1, 0); }

u64 parse_count(Lexer& lexer, std::string_view what, u64 most) {
  const Position position = lexer.peek().position;
  const Literal count = parse_literal(lexer);
  if (is_real(count.type) || count.bits > most) {
    lexer.fail(position, fmt::format("{} must be a whole number from 0 to {}", what, most));
  }
  return count.bits;
}

s64 parse_offset(Lexer& lexer) {
  if (!lexer.at("+") && !lexer.at("-")) return 0;
  const Position position = lexer.peek().position;
  const Literal offset = parse_literal(lexer);
  if (is_real(offset.type) || sign_extend(offset.bits, 48) != static_cast<s64>(offset.bits)) {
    lexer.fail(position, "an offset must be an integer of at most 48 bits");
  }
  return static_cast<s64>(offset.bits);
}

}  // namespace warpline::isa
