// The rows of the table, with their patterns taken apart.
#pragma once

#include "isa/ops/table.h"

namespace warpline::isa {

// Removes the text up to the next `separator` from `rest`, and returns it.
constexpr std::string_view take_word(std::string_view& rest, char separator = ' ') {
  const std::string_view word = rest.substr(0, rest.find(separator));
  rest.remove_prefix(std::min(rest.size(), word.size() + 1));
  return word;
}

struct Pattern {
  struct Choice {
    Modifiers among;
    bool required = false;
  };

  explicit Pattern(const Form& of_form);

  bool accepts_types(std::span<const Type> given) const;
  bool accepts(const Modifiers& given) const;
  // Why modifiers that it does not accept are wrong.
  std::string objection(const Modifiers& given) const;

  const Form* form;
  std::string_view name;
  std::vector<Choice> choices;
  Modifiers allowed;
  std::vector<std::vector<Type>> types;
};

// ".a, .b"
std::string list_modifiers(const Modifiers& modifiers);

std::span<const Family> all_families();

}  // namespace warpline::isa
