#include "isa/ptx/lexer.h"

#include <fmt/format.h>

#include "isa/base/errors.h"

namespace warpline::isa {
namespace {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }
constexpr bool is_name_char(char c) { return is_letter(c) || is_digit(c) || c == '_' || c == '$'; }

}  // namespace

Lexer::Lexer(std::string_view file_name, std::string_view text, Position start)
    : file_name_(file_name),
      text_(text),
      offset_(start.offset),
      line_(start.line),
      line_start_(start.offset + 1 - start.column) {
  if (offset_ == 0 && text.starts_with("\xEF\xBB\xBF")) offset_ = line_start_ = 3;
  advance();
}

void Lexer::step() {
  const char c = text_[offset_++];
  if (c == '\n' || (c == '\r' && char_at(0) != '\n')) {
    ++line_;
    line_start_ = offset_;
  }
}

// A line that means nothing: a comment, a preprocessor's line marker, or the debug data of PTX 1.
bool Lexer::at_remark() const {
  const std::string_view rest = text_.substr(offset_);
  return rest.starts_with("//") || rest.starts_with("@@DWARF") || rest.starts_with("#line") ||
         (rest.starts_with("# ") && is_digit(char_at(2)));
}

void Lexer::skip_blanks() {
  while (true) {
    const char c = char_at(0);
    if (c == ' ' || (c >= '\t' && c <= '\r')) {
      step();
    } else if ((c == '/' || c == '#' || c == '@') && at_remark()) {
      while (offset_ < text_.size() && char_at(0) != '\n' && char_at(0) != '\r') ++offset_;
    } else if (c == '/' && char_at(1) == '*') {
      const size_t end = text_.find("*/", offset_ + 2);
      if (end == std::string_view::npos) fail(here(), "this comment is never closed");
      while (offset_ < end + 2) step();
    } else if (c == '\0' && offset_ + 1 == text_.size()) {
      ++offset_;  // NVRTC ends its PTX with a NUL
    } else {
      return;
    }
  }
}

Token::Kind Lexer::scan_token() {
  if (offset_ >= text_.size()) return Token::Kind::End;
  const Position start = here();
  const char first = text_[offset_++];
  if (is_digit(first) || (first == '.' && is_digit(char_at(0)))) {
    const bool decimal = first != '0' || !is_letter(char_at(0)) || (char_at(0) | 0x20) == 'e';
    const auto at_exponent_sign = [&] {
      return decimal && (text_[offset_ - 1] | 0x20) == 'e' && (char_at(0) == '-' || char_at(0) == '+');
    };
    while (is_name_char(char_at(0)) || char_at(0) == '.' || at_exponent_sign()) ++offset_;
    return Token::Kind::Number;
  }
  if (is_name_char(first) || ((first == '%' || first == '.') && is_name_char(char_at(0)))) {
    while (true) {
      if (is_name_char(char_at(0)) || (first != '.' && char_at(0) == '.' && is_name_char(char_at(1)))) {
        ++offset_;
      } else if (char_at(0) == ':' && char_at(1) == ':') {
        offset_ += 2;
      } else {
        return first == '.' ? Token::Kind::Directive : Token::Kind::Word;
      }
    }
  }
  if (first == '"') {
    while (char_at(0) != '"') {
      if (offset_ >= text_.size() || char_at(0) == '\n') fail(start, "this string is never closed");
      offset_ += char_at(0) == '\\' && char_at(1) != '\n' ? 2 : 1;
    }
    ++offset_;
    return Token::Kind::String;
  }
  if (first < ' ' || first > '~') {
    fail(start, fmt::format("unexpected byte {:#04x}: PTX is ASCII text", static_cast<u8>(first)));
  }
  if (first == '#') fail(start, "run the C preprocessor on this file first");
  const bool is_doubled = char_at(0) == first && std::string_view("<>&|").find(first) != std::string_view::npos;
  const bool compares = char_at(0) == '=' && std::string_view("<>=!").find(first) != std::string_view::npos;
  if (is_doubled || compares) ++offset_;
  return Token::Kind::Symbol;
}

void Lexer::advance() {
  skip_blanks();
  next_.position = here();
  next_.kind = scan_token();
  next_.text = text_.substr(next_.position.offset, offset_ - next_.position.offset);
}

Token Lexer::peek_second() const {
  Lexer ahead = *this;
  ahead.advance();
  return ahead.next_;
}

Token Lexer::take() {
  const Token token = next_;
  advance();
  return token;
}

bool Lexer::accept(std::string_view text) {
  if (!at(text)) return false;
  advance();
  return true;
}

void Lexer::expect(std::string_view text) {
  if (!accept(text)) fail_expecting(quote(text));
}

Token Lexer::expect(Token::Kind kind, std::string_view what) {
  if (!at(kind)) fail_expecting(what);
  return take();
}

void Lexer::skip_line_of(const Token& token) {
  while (!at(Token::Kind::End) && next_.position.line == token.position.line) advance();
}

u32 Lexer::skip_braces(const DirectiveReader& read_directive) {
  u32 statements = 0;
  const Position opened = next_.position;
  expect("{");
  std::vector<u32> braces{opened.offset};
  bool follows_word = false;
  while (!braces.empty()) {
    if (at(Token::Kind::End)) fail_expecting(fmt::format("the '}}' that closes line {}", opened.line));
    if (at(Token::Kind::Directive) && !follows_word && read_directive && read_directive(braces)) continue;
    follows_word = at(Token::Kind::Word) || at(Token::Kind::Directive);
    if (at(Token::Kind::Symbol)) {
      const char symbol = next_.text[0];
      if (symbol == '{') braces.push_back(next_.position.offset);
      if (symbol == '}') braces.pop_back();
      statements += symbol == ';' || symbol == ':';
    }
    advance();
  }
  return statements;
}

void Lexer::fail(Position position, std::string_view message) const {
  throw InputError(fmt::format("{}:{}:{}: {}", file_name_, position.line, position.column, message));
}

void Lexer::fail_expecting(std::string_view what) const {
  const std::string found = at(Token::Kind::End) ? "the end of the file; is it truncated?" : quote(next_.text);
  fail(next_.position, fmt::format("expected {}, found {}", what, found));
}

}  // namespace warpline::isa
