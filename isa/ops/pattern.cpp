#include "isa/ops/pattern.h"

#include <fmt/format.h>

#include <algorithm>

namespace warpline::isa {

Pattern::Pattern(const Form& of_form) : form(&of_form) {
  std::string_view rest = form->pattern;
  name = take_word(rest);
  while (!rest.empty()) {
    const char opener = rest[0];
    const size_t bracket = std::string_view("([<").find(opener);
    std::string_view group = take_word(rest, bracket == std::string_view::npos ? ' ' : ")]>"[bracket]);
    if (bracket != std::string_view::npos) {
      group.remove_prefix(1);
      take_word(rest);
    }
    if (opener == '<') {
      types.emplace_back();
      while (!group.empty()) types.back().push_back(type_named(take_word(group)).value());
    } else {
      Choice& choice = choices.emplace_back(Choice{.required = opener != '['});
      while (!group.empty()) choice.among.set(modifier_index(take_word(group)).value());
      allowed |= choice.among;
    }
  }
}

bool Pattern::accepts_types(std::span<const Type> given) const {
  return std::ranges::equal(given, types, [](Type type, const std::vector<Type>& among) {
    return std::ranges::find(among, type) != among.end();
  });
}

bool Pattern::accepts(const Modifiers& given) const {
  return (given & ~allowed).none() && std::ranges::all_of(choices, [&](const Choice& choice) {
           const size_t count = (given & choice.among).count();
           return count == 1 || (count == 0 && !choice.required);
         });
}

std::string Pattern::objection(const Modifiers& given) const {
  if ((given & ~allowed).any()) return fmt::format("does not take {}", list_modifiers(given & ~allowed));
  for (const Choice& choice : choices) {
    const Modifiers chosen = given & choice.among;
    if (chosen.count() > 1) return fmt::format("takes only one of {}", list_modifiers(chosen));
    if (chosen.none() && choice.required) {
      return fmt::format("needs {}{}", choice.among.count() > 1 ? "one of " : "", list_modifiers(choice.among));
    }
  }
  return "";
}

std::string list_modifiers(const Modifiers& modifiers) {
  std::string text;
  for (size_t i = 0; i < modifiers.size(); ++i) {
    if (modifiers[i]) text += fmt::format("{}.{}", text.empty() ? "" : ", ", kModifierNames[i]);
  }
  return text;
}

std::span<const Family> all_families() {
  static const std::array families{integer_family(),      packed_family(),  video_family(),         bit_family(),
                                   real_family(),         half_family(),    comparison_family(),    conversion_family(),
                                   move_family(),         stack_family(),   memory_family(),        atomic_family(),
                                   asynchronous_family(), texture_family(), texture_query_family(), collective_family(),
                                   control_family(),      fence_family(),   mbarrier_family(),      bulk_family(),
                                   cluster_family(),      tensor_family(),  warpgroup_family()};
  return families;
}

}  // namespace warpline::isa
