// The names that a function's body can see: registers, variables and labels, in nested braces.
#pragma once

#include <deque>
#include <unordered_map>

#include "isa/program.h"

namespace warpline::isa {

struct Register {
  Type type = Type::None;
  Operands words;  // the lowest first
};

// One word of a register that is declared outside functions.
struct ModuleWord {
  const Variable* declaration = nullptr;
  u32 number = 0, word = 0;

  auto operator<=>(const ModuleWord&) const = default;
};

// What `.branchtargets`, `.calltargets` or `.callprototype` gave a name to.
struct TargetList {
  std::vector<Token> names;  // their text lives as long as the scopes
  std::optional<Signature> prototype;
};

class Scopes {
 public:
  Scopes(const Lexer& lexer, Function& function, const Module& module);

  void open(Position position);
  void close();

  const Variable& declare(Variable variable);
  // Brings a variable that the module holds into sight.
  void adopt(const Variable& variable);
  // The innermost meaning of a name: registers (several for a vector), a variable, or neither.
  struct Meaning {
    std::span<const Register> registers;
    const Variable* variable = nullptr;
  };
  Meaning find(std::string_view name);
  // What a register or predicate of the function stands for, if it is the module's.
  const ModuleWord* module_word(Operand operand) const;
  // Names close to those in sight, for error messages.
  std::vector<std::string> candidates_for(std::string_view name) const;
  // "; only %r0 to %r7 are declared", if the name lies beyond such a range.
  std::string range_hint(std::string_view name) const;

  // A label may be used before it is defined, so a use gets a number of its own that `resolve` looks up at the end.
  u32 use_label(const Token& name);
  u32 define_label(const Token& name);
  u32 resolve(u32 use) const { return resolved_.at(use); }

  // One of the names that `NAME<8>` stands for.
  Token numbered(const Token& name, u32 number);
  void define_targets(const Token& name, TargetList list) { scopes_.back().targets[name.text] = std::move(list); }
  const TargetList* find_targets(std::string_view name) const;

 private:
  struct Scope {
    std::unordered_map<std::string_view, const Variable*> names, ranges;
    std::unordered_map<std::string_view, u32> labels;
    std::unordered_map<std::string_view, TargetList> targets;
    std::vector<std::pair<Token, u32>> label_uses;
  };

  using Numbered = std::pair<const Variable*, u32>;  // a declaration, and the number within its range

  static Numbered declaration_in(const Scope& scope, std::string_view name);
  std::vector<Register> make_registers(Numbered name, bool of_module);

  const Lexer& lexer_;
  Function& function_;
  std::vector<Scope> scopes_;
  std::deque<Variable> declarations_;
  std::unordered_map<const Variable*, std::unordered_map<u32, std::vector<Register>>>
      registers_;  // made when first used
  std::map<u32, ModuleWord> module_words_;
  std::deque<std::string> numbered_names_;
  std::vector<u32> resolved_;
};

}  // namespace warpline::isa
