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
  const bool is_unsigned = text.ends_with('U');
  if (is_unsigned) text.remove_suffix(1);
  int base = text[0] == '0' ? 8 : 10;
  if (prefix == 'x' || prefix == 'b') {
    base = prefix == 'x' ? 16 : 2;
    text.remove_prefix(2);
  }
  if (!read_whole(text, number.bits, base)) return std::nullopt;
  if (is_unsigned || number.bits >> 63) number.type = Type::U64;
  return number;
}

constexpr int kConditional = 0, kWeakest = 1, kShift = 8;

int precedence_of(const Token& token) {
  constexpr std::array<std::string_view, 10> kLevels{" || ",    " && ",        " | ",     " ^ ",   " & ",
                                                     " == != ", " < <= > >= ", " << >> ", " + - ", " * / % "};
  if (token.kind != Token::Kind::Symbol || token.text == "," || token.text == ";") return -1;
  const std::string word = fmt::format(" {} ", token.text);
  for (size_t level = 0; level < kLevels.size(); ++level) {
    if (kLevels[level].find(word) != std::string_view::npos) return kWeakest + static_cast<int>(level);
  }
  return -1;
}

Literal truth(bool value) { return {Type::S64, value}; }

template <class T>
std::optional<Literal> compare(std::string_view symbol, T a, T b) {
  if (symbol == "==") return truth(a == b);
  if (symbol == "!=") return truth(a != b);
  if (symbol == "<") return truth(a < b);
  if (symbol == "<=") return truth(a <= b);
  if (symbol == ">") return truth(a > b);
  if (symbol == ">=") return truth(a >= b);
  return std::nullopt;
}

Literal combine_reals(const Lexer& lexer, const Token& symbol, double a, double b) {
  if (const std::optional<Literal> result = compare(symbol.text, a, b)) return *result;
  const auto real = [](double value) { return Literal{Type::F64, std::bit_cast<u64>(value)}; };
  if (symbol.text == "+") return real(a + b);
  if (symbol.text == "-") return real(a - b);
  if (symbol.text == "*") return real(a * b);
  if (symbol.text == "/") return real(a / b);
  lexer.fail(symbol.position, quote(symbol.text) + " needs integers");
}

// Two integers are unsigned if either is.
Type common_type(Literal left, Literal right) { return right.type == Type::U64 ? Type::U64 : left.type; }

Literal combine_integers(const Lexer& lexer, const Token& symbol, Literal left, Literal right) {
  const Type type = common_type(left, right);
  const u64 a = left.bits, b = right.bits;
  const auto signed_a = static_cast<s64>(a), signed_b = static_cast<s64>(b);
  const std::optional<Literal> comparison =
      type == Type::S64 ? compare(symbol.text, signed_a, signed_b) : compare(symbol.text, a, b);
  if (comparison) return *comparison;
  if (symbol.text == "||") return truth(a || b);
  if (symbol.text == "&&") return truth(a && b);
  switch (symbol.text[0]) {
    case '|': return {type, a | b};
    case '^': return {type, a ^ b};
    case '&': return {type, a & b};
    case '<': return {left.type, a << (b & 63)};
    case '>': return {left.type, left.type == Type::S64 ? signed_a >> (b & 63) : a >> (b & 63)};
    case '+': return {type, a + b};
    case '-': return {type, a - b};
    case '*': return {type, a * b};
    default:
      if (b == 0) lexer.fail(symbol.position, "division by zero");
      if (symbol.text == "%") return {Type::U64, a % b};
      if (type == Type::U64) return {type, a / b};
      return {type, signed_b == -1 ? -a : signed_a / signed_b};
  }
}

void expect_same_kind(const Lexer& lexer, const Token& symbol, Literal left, Literal right) {
  if (is_real(left.type) != is_real(right.type))
    lexer.fail(symbol.position, "an integer and a real cannot be combined");
}

Literal parse_expression(Lexer& lexer, int weakest, u32 depth);

Literal parse_term(Lexer& lexer, u32 depth) {
  if (depth > kMaxNesting) lexer.fail(lexer.peek().position, fmt::format("nested more than {} deep", kMaxNesting));
  if (!at_literal(lexer)) lexer.fail_expecting("a number");
  Token token = lexer.take();
  if (token.text == "WARP_SZ") return {Type::S64, kWarpLanes};
  if (token.kind == Token::Kind::Number) {
    const std::optional<Literal> number = number_in(token.text);
    if (!number) lexer.fail(token.position, fmt::format("{} is not a number that fits 64 bits", quote(token.text)));
    return *number;
  }
  if (token.text == "(") {
    if (!lexer.at(".s64") && !lexer.at(".u64")) {
      const Literal inner = parse_expression(lexer, kConditional, depth + 1);
      lexer.expect(")");
      return inner;
    }
    token = lexer.take();
    lexer.expect(")");
  }
  const Literal value = parse_term(lexer, depth + 1);
  if (token.text == "+") return value;
  if (token.text == "-") {
    return {value.type, is_real(value.type) ? value.bits ^ (u64{1} << (bits_of(value.type) - 1)) : -value.bits};
  }
  if (is_real(value.type)) lexer.fail(token.position, quote(token.text) + " needs an integer");
  if (token.text == "!") return truth(value.bits == 0);
  return {token.text == ".s64" ? Type::S64 : Type::U64, token.text == "~" ? ~value.bits : value.bits};
}

Literal parse_conditional(Lexer& lexer, Literal condition, u32 depth) {
  const Token symbol = lexer.take();
  if (is_real(condition.type)) lexer.fail(symbol.position, "'?' needs an integer");
  const Literal if_true = parse_expression(lexer, kConditional, depth + 1);
  lexer.expect(":");
  const Literal if_false = parse_expression(lexer, kConditional, depth + 1);
  expect_same_kind(lexer, symbol, if_true, if_false);
  const Literal chosen = condition.bits ? if_true : if_false;
  return {is_real(chosen.type) ? chosen.type : common_type(if_true, if_false), chosen.bits};
}

Literal parse_expression(Lexer& lexer, int weakest, u32 depth) {
  const auto real = [](Literal value) { return std::bit_cast<double>(value.as(Type::F64).value_or(0)); };
  Literal left = parse_term(lexer, depth);
  while (precedence_of(lexer.peek()) >= weakest) {
    const Token symbol = lexer.take();
    const Literal right = parse_expression(lexer, precedence_of(symbol) + 1, depth + 1);
    expect_same_kind(lexer, symbol, left, right);
    left = is_real(left.type) ? combine_reals(lexer, symbol, real(left), real(right))
                              : combine_integers(lexer, symbol, left, right);
  }
  return weakest == kConditional && lexer.at("?") ? parse_conditional(lexer, left, depth) : left;
}

u64 parse_whole_number(Lexer& lexer, int weakest, std::string_view what, u64 most) {
  const Position position = lexer.peek().position;
  const Literal count = parse_expression(lexer, weakest, 0);
  if (is_real(count.type) || count.bits > most) {
    lexer.fail(position, fmt::format("{} must be a whole number from 0 to {}", what, most));
  }
  return count.bits;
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
  return lexer.at(Token::Kind::Number) || lexer.at("-") || lexer.at("+") || lexer.at("~") || lexer.at("!") ||
         lexer.at("(") || lexer.at("WARP_SZ");
}

Literal parse_literal(Lexer& lexer) { return parse_expression(lexer, kConditional, 0); }

u64 parse_count(Lexer& lexer, std::string_view what, u64 most) {
  return parse_whole_number(lexer, kConditional, what, most);
}

std::optional<u32> parse_range(Lexer& lexer, std::string_view what, u32 most) {
  if (!lexer.accept("<")) return std::nullopt;
  const auto count = static_cast<u32>(parse_whole_number(lexer, kShift, what, most));
  lexer.expect(">");
  return count;
}

s64 parse_signed(Lexer& lexer) {
  const Position position = lexer.peek().position;
  const Literal offset = parse_literal(lexer);
  if (is_real(offset.type) || sign_extend(offset.bits, 48) != static_cast<s64>(offset.bits)) {
    lexer.fail(position, "an offset must be an integer of at most 48 bits");
  }
  // To ptxas, 0xFFFFFFFC is -4 here.
  return sign_extend(offset.bits, offset.bits >> 32 ? 64 : 32);
}

s64 parse_offset(Lexer& lexer) { return lexer.at("+") || lexer.at("-") ? parse_signed(lexer) : 0; }

}  // namespace warpline::isa
