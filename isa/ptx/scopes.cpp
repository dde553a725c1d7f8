#include "isa/ptx/scopes.h"

#include <fmt/format.h>

#include <ranges>

#include <algorithm>
#include <charconv>

#include "isa/base/errors.h"
#include "isa/ptx/limits.h"

namespace warpline::isa {
namespace {

// Where the digits at the end of a name begin.
size_t number_start(std::string_view name) { return name.find_last_not_of("0123456789") + 1; }

}  // namespace

Scopes::Scopes(const Lexer& lexer, Function& function, const Module& module)
    : lexer_(lexer), function_(function), scopes_(1) {
  for (const Variable& variable : module.registers) adopt(variable);
}

void Scopes::open(Position position) {
  if (scopes_.size() > kMaxNesting) lexer_.fail(position, fmt::format("nested more than {} deep", kMaxNesting));
  scopes_.emplace_back();
}

void Scopes::close() {
  const Scope scope = std::move(scopes_.back());
  scopes_.pop_back();
  for (const auto& [name, use] : scope.label_uses) {
    if (const auto label = scope.labels.find(name.text); label != scope.labels.end()) {
      resolved_[use] = label->second;
    } else if (scopes_.size() > 2) {  // the outermost two hold the module's registers, and the parameters
      scopes_.back().label_uses.emplace_back(name, use);
    } else {
      std::vector<std::string> labels = keys_of(scope.labels);
      std::ranges::sort(labels);
      lexer_.fail(name.position, unknown("label", name.text, labels));
    }
  }
}

const Variable& Scopes::declare(Variable variable) {
  if (declarations_.size() > kMaxSymbols) {
    lexer_.fail(variable.position, fmt::format("a function is limited to {} declarations", kMaxSymbols));
  }
  const Variable& kept = declarations_.emplace_back(std::move(variable));
  adopt(kept);
  return kept;
}

void Scopes::adopt(const Variable& variable) {
  auto& table = variable.range ? scopes_.back().ranges : scopes_.back().names;
  if (!table.emplace(variable.name, &variable).second) {
    lexer_.fail(variable.position, quote(variable.name) + " is declared twice");
  }
}

Scopes::Numbered Scopes::declaration_in(const Scope& scope, std::string_view name) {
  if (const auto named = scope.names.find(name); named != scope.names.end()) return {named->second, 0};
  constexpr size_t kMostDigits = 7;
  for (size_t split = std::max(number_start(name), name.size() - std::min(name.size(), kMostDigits));
       split < name.size(); ++split) {
    const auto range = scope.ranges.find(name.substr(0, split));
    if (range == scope.ranges.end()) continue;
    u32 number = 0;
    std::from_chars(name.data() + split, name.data() + name.size(), number);
    if (number < range->second->range) return {range->second, number};
  }
  return {};
}

std::vector<Register> Scopes::make_registers(Numbered name, bool of_module) {
  const auto [declared, number] = name;
  std::vector<Register> made(declared->vector_size, {declared->type});
  u32 count = 0;
  for (Register& each : made) {
    while (each.words.size() < words_of(each.type)) {
      each.words.push_back(each.type == Type::Pred ? function_.new_predicate() : function_.new_register());
      if (of_module) module_words_[each.words.back().index] = {declared, number, count++};
    }
  }
  return made;
}

Scopes::Meaning Scopes::find(std::string_view name) {
  for (const Scope& scope : std::views::reverse(scopes_)) {
    const Numbered found = declaration_in(scope, name);
    if (!found.first) continue;
    if (found.first->storage != Variable::Storage::Register) return {{}, found.first};
    std::vector<Register>& registers = registers_[found.first][found.second];
    if (registers.empty()) registers = make_registers(found, &scope == scopes_.data());
    return {registers};
  }
  return {};
}

const ModuleWord* Scopes::module_word(Operand operand) const {
  const auto found = operand.is_variable() ? module_words_.find(operand.index) : module_words_.end();
  return found == module_words_.end() ? nullptr : &found->second;
}

Token Scopes::numbered(const Token& name, u32 number) {
  return {name.kind, numbered_names_.emplace_back(fmt::format("{}{}", name.text, number)), name.position};
}

std::vector<std::string> Scopes::candidates_for(std::string_view name) const {
  std::vector<std::string> names;
  u32 number = 0;
  std::from_chars(name.data() + number_start(name), name.data() + name.size(), number);
  for (const Scope& scope : scopes_) {
    for (const auto& [text, variable] : scope.names) names.emplace_back(text);
    for (const auto& [prefix, variable] : scope.ranges) {
      names.push_back(fmt::format("{}{}", prefix, std::min(number, std::max(variable->range.value_or(1), 1U) - 1)));
    }
  }
  std::ranges::sort(names);
  return names;
}

std::string Scopes::range_hint(std::string_view name) const {
  const std::string_view prefix = name.substr(0, number_start(name));
  for (auto& scope : std::views::reverse(scopes_)) {
    const auto range = scope.ranges.find(prefix);
    if (range == scope.ranges.end() || range->second->range == 0U) continue;
    return fmt::format("; only {0}0 to {0}{1} are declared", prefix, *range->second->range - 1);
  }
  return "";
}

u32 Scopes::use_label(const Token& name) {
  scopes_.back().label_uses.emplace_back(name, resolved_.size());
  resolved_.push_back(kNowhere);
  return resolved_.size() - 1;
}

u32 Scopes::define_label(const Token& name) {
  if (!scopes_.back().labels.emplace(name.text, function_.label_count).second) {
    lexer_.fail(name.position, fmt::format("label {} is defined twice", quote(name.text)));
  }
  return function_.label_count++;
}

const TargetList* Scopes::find_targets(std::string_view name) const {
  for (auto& scope : std::views::reverse(scopes_)) {
    if (const auto list = scope.targets.find(name); list != scope.targets.end()) return &list->second;
  }
  return nullptr;
}

}  // namespace warpline::isa
