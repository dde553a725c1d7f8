// Cuts PTX text into tokens, on demand.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "isa/base/lanes.h"

namespace warpline::isa {

struct Position {
  u32 offset = 0, line = 1, column = 1;
};

struct Token {
  // A word keeps its dots (`ld.global.u32`, `%tid.x`); a directive starts with one (`.reg`).
  enum class Kind : u8 { Word, Directive, Number, String, Symbol, End };

  Kind kind = Kind::End;
  std::string_view text;
  Position position;
};

class Lexer {
 public:
  Lexer(std::string_view file_name, std::string_view text, Position start = {});

  const Token& peek() const { return next_; }
  Token peek_second() const;
  bool at(std::string_view text) const { return next_.text == text; }
  bool at(Token::Kind kind) const { return next_.kind == kind; }
  Token take();
  bool accept(std::string_view text);
  void expect(std::string_view text);
  Token expect(Token::Kind kind, std::string_view what);
  // Drops what is left of the line that `token` is on.
  void skip_line_of(const Token& token);
  // Is given the offsets of the open braces at a directive that begins a statement. Returns true if it read that.
  using DirectiveReader = std::function<bool(std::span<const u32> braces)>;
  // Drops a `{ ... }` group, nested ones included. Returns the number of statements and labels in it.
  u32 skip_braces(const DirectiveReader& read_directive = {});

  [[noreturn]] void fail(Position position, std::string_view message) const;
  [[noreturn]] void fail_expecting(std::string_view what) const;

 private:
  char char_at(size_t ahead) const { return offset_ + ahead < text_.size() ? text_[offset_ + ahead] : '\0'; }
  Position here() const { return {offset_, line_, offset_ - line_start_ + 1}; }
  void step();
  bool at_remark() const;
  void skip_blanks();
  Token::Kind scan_token();
  void advance();

  std::string_view file_name_, text_;
  u32 offset_, line_, line_start_;
  Token next_;
};

}  // namespace warpline::isa
