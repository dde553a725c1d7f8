// The names that a function's body can see: registers, variables and labels, in nested braces.
#pragma once

#include <deque>
#include <unordered_map>

#include "isa/program.h"

namespace warpline::isa {

struct Register {
  Type type = Type::None;
  Operand low, high;  // `high` only if it has 64 bits
};

// What `.branchtargets`, `.calltargets` or `.callprototype` gave a name to.
struct TargetList {
  std::vector<Token> names;
  std::optional<Signature> prototype;
};

class Scopes {
 public:
  Scopes(const Lexer& lexer, Function& function) : lexer_(lexer), function_(function) {}

  void open(Position position);
  void close();
  bool empty() const { return scopes_.empty(); }

  const Variable& declare(Variable variable);
  // The innermost meaning of a name: registers (several for a vector), a variable, or neither.
  struct Meaning {
    std::vector<Register> registers;
    const Variable* variable = nullptr;
  };
  Meaning find(std::string_view name);
  // Names close to those in sight, for error messages.
  std::vector<std::string> candidates_for(std::string_view name) const;
  // "; only %r0 to %r7 are declared", if the name lies beyond such a range.
  std::string range_hint(std::string_view name) const;

  // A label may be used before it is defined, so a use gets a number of its own that `resolve` looks up at the end.
  u32 use_label(const Token& name);
  u32 define_label(const Token& name);
  u32 resolve(u32 use) const { return resolved_.at(use); }

  void define_targets(const Token& name, TargetList list) { scopes_.back().targets[name.text] = std::move(list); }
  const TargetList* find_targets(std::string_view name) const;

 private:
  struct Scope {
    std::unordered_map<std::string_view, const Variable*> names, ranges;
    std::unordered_map<std::string_view, std::vector<Register>> registers;  // made when first used
    std::unordered_map<std::string_view, u32> labels;
    std::unordered_map<std::string_view, TargetList> targets;
    std::vector<std::pair<Token, u32>> label_uses;
  };

  static const Variable* declaration_in(const Scope& scope, std::string_view name);

  const Lexer& lexer_;
  Function& function_;
  std::vector<Scope> scopes_;
  std::deque<Variable> declarations_;
  std::vector<u32> resolved_;
};

}  // namespace warpline::isa
