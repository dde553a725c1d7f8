#include "isa/ops/table.h"

#include <fmt/format.h>

#include <charconv>
#include <map>
#include <mutex>
#include <set>

#include "isa/base/errors.h"
#include "isa/ops/make.h"
#include "isa/ops/pattern.h"
#include "isa/ops/refused.h"

namespace warpline::isa {
namespace {

// The forms of one opcode. A kernel uses few opcodes, so their patterns are read when first needed.
class Opcode {
 public:
  void add(const Form& form) { forms_.push_back(&form); }
  const std::vector<Pattern>& patterns() const {
    std::call_once(read_, [&] {
      for (const Form* form : forms_) patterns_.emplace_back(*form);
    });
    return patterns_;
  }

 private:
  std::vector<const Form*> forms_;
  mutable std::vector<Pattern> patterns_;
  mutable std::once_flag read_;
};

using Opcodes = std::map<std::string_view, Opcode>;

const Opcodes& opcodes() {
  static const Opcodes table = [] {
    Opcodes built;
    for (const Family& family : all_families()) {
      for (const Form& form : family.forms) built[form.pattern.substr(0, form.pattern.find(' '))].add(form);
    }
    return built;
  }();
  return table;
}

// An opcode may have dots of its own, as cp.async.wait_all has: the longest wins.
Opcodes::const_iterator find_opcode(std::string_view text) {
  constexpr size_t kLongestOpcode = 32;
  const Opcodes& table = opcodes();
  auto found = table.end();
  for (size_t end = 1; end <= std::min(text.size(), kLongestOpcode); ++end) {
    if (end < text.size() && text[end] != '.') continue;
    if (const auto entry = table.find(text.substr(0, end)); entry != table.end()) found = entry;
  }
  return found;
}

std::string_view without_default_qualifier(std::string_view word) {
  return word == "shared::cta" || word == "param::entry" || word == "param::func" ? take_word(word, ':') : word;
}

// The table has m64nNk16 for m64n8k16 and all the others. Sets `width` to N.
std::string with_free_width(std::string_view word, u16& width) {
  constexpr std::string_view kPrefix = "m64n";
  if (!word.starts_with(kPrefix) || word.starts_with("m64nN")) return std::string(word);
  const char* rest = std::from_chars(word.data() + kPrefix.size(), word.data() + word.size(), width).ptr;
  return fmt::format("{}N{}", kPrefix, word.substr(rest - word.data()));
}

std::string refusal_in(std::string_view opcode) {
  std::string_view rest = opcode;
  for (const char* dot = ""; !rest.empty(); dot = ".") {
    std::string refusal = refusal_of(dot + std::string(take_word(rest, '.')), opcode);
    if (!refusal.empty()) return refusal;
  }
  return "";
}

std::string unknown_opcode(std::string_view text) {
  std::string_view rest = text;
  const std::string_view stem = take_word(rest, '.');
  const auto next = opcodes().lower_bound(stem);
  const bool has_dots = next != opcodes().end() && next->first.starts_with(std::string(stem) + ".");
  const std::string_view name = has_dots ? text.substr(0, text.find('.', stem.size() + 1)) : stem;
  return unknown("opcode", name, keys_of(opcodes()));
}

std::string unknown_modifier(std::string_view word, const std::vector<Pattern>& patterns) {
  std::set<std::string> known;
  for (const Pattern& pattern : patterns) {
    for (size_t i = 0; i < kModifierNames.size(); ++i) {
      if (pattern.allowed[i]) known.insert(fmt::format(".{}", kModifierNames[i]));
    }
    for (const std::vector<Type>& among : pattern.types) {
      for (const Type type : among) known.insert(fmt::format(".{}", name_of(type)));
    }
  }
  return unknown(fmt::format("{} modifier", patterns[0].name), fmt::format(".{}", word), {known.begin(), known.end()});
}

std::string mismatch(const std::vector<Pattern>& patterns, const Modifiers& modifiers, std::span<const Type> types) {
  std::string written;
  for (const Type type : types) written += fmt::format(".{}", name_of(type));
  const Pattern* closest = nullptr;
  const auto strangers = [&](const Pattern& pattern) { return (modifiers & ~pattern.allowed).count(); };
  for (const Pattern& pattern : patterns) {
    if (pattern.accepts_types(types) && (!closest || strangers(pattern) < strangers(*closest))) closest = &pattern;
  }
  if (closest) return fmt::format("{}{} {}", closest->name, written, closest->objection(modifiers));
  if (types.empty()) return fmt::format("{} needs a type", patterns[0].name);
  return fmt::format("{} does not take the type {}", patterns[0].name, quote(written));
}

const Form* find_form(const std::vector<Pattern>& patterns, const Modifiers& modifiers, std::span<const Type> types) {
  for (const Pattern& pattern : patterns) {
    if (pattern.accepts_types(types) && pattern.accepts(modifiers)) return pattern.form;
  }
  return nullptr;
}

void bind_to(const Form& form, Instruction& in) {
  in.unit = form.unit;
  in.effects = form.effects;
  if (form.bind) form.bind(in);
}

}  // namespace

std::string refusal_of(std::string_view name, std::string_view written) {
  for (const Refusal& refusal : kRefusals) {
    for (std::string_view rest = refusal.names; !rest.empty();) {
      const std::string_view word = take_word(rest);
      if (word.ends_with('*') ? name.starts_with(word.substr(0, word.size() - 1)) : name == word) {
        return fmt::format("{} is not supported: Warpline does not model {}", quote(written), refusal.feature);
      }
    }
  }
  return {};
}

Decoded decode(std::string_view opcode) {
  const auto reject = [&](std::string problem) {
    std::string refusal = refusal_in(opcode);
    return Decoded{.problem = refusal.empty() ? std::move(problem) : std::move(refusal)};
  };
  const auto entry = find_opcode(opcode);
  if (entry == opcodes().end()) return reject(unknown_opcode(opcode));
  const std::string_view name = entry->first;
  const std::vector<Pattern>& patterns = entry->second.patterns();

  Instruction in{.name = name};
  std::vector<Type> types;
  u16 width = 0;
  for (std::string_view rest = opcode.substr(std::min(opcode.size(), name.size() + 1)); !rest.empty();) {
    const std::string_view word = without_default_qualifier(take_word(rest, '.'));
    if (const std::optional<Type> type = type_named(word)) {
      types.push_back(*type);
    } else if (const std::optional<size_t> index = modifier_index(with_free_width(word, width))) {
      in.modifiers.set(*index);
    } else {
      return reject(unknown_modifier(word, patterns));
    }
  }
  const Form* form = find_form(patterns, in.modifiers, types);
  if (!form) return reject(mismatch(patterns, in.modifiers, types));

  types.resize(4, Type::None);
  in.type = types[0];
  in.source_type = types[1];
  in.immediate = static_cast<s64>(types[2]) | static_cast<s64>(types[3]) << 8 | s64{width} << 16;
  bind_to(*form, in);
  return {form, std::move(in)};
}

Instruction make(std::string_view opcode, Operands dst, Operands src) {
  thread_local std::map<std::string, Instruction, std::less<>> known;
  auto entry = known.find(opcode);
  if (entry == known.end()) {
    Decoded decoded = decode(opcode);
    if (!decoded.form) throw std::logic_error(decoded.problem);
    entry = known.emplace(opcode, std::move(decoded.instruction)).first;
  }
  Instruction in = entry->second;
  in.dst = std::move(dst);
  in.src = std::move(src);
  return in;
}

void rebind(Instruction& in) {
  std::vector<Type> types{in.type, in.source_type};
  if (in.unit == Unit::Tensor || in.name.starts_with('v') || in.is("cvt.pack"))
    types.insert(types.end(), {later_type(in, 2), later_type(in, 3)});
  std::erase(types, Type::None);
  const std::vector<Pattern>& patterns = opcodes().at(in.name).patterns();
  const Form* form = find_form(patterns, in.modifiers, types);
  if (!form) throw std::logic_error(mismatch(patterns, in.modifiers, types));
  bind_to(*form, in);
}

bool takes_signed_operands(const Instruction& in) {
  static const std::set<std::string_view> kArithmetic{"add",  "sub",   "mul", "mad", "fma", "min", "max",  "div", "rcp",
                                                      "sqrt", "rsqrt", "sin", "cos", "ex2", "lg2", "tanh", "setp"};
  return (in.type == Type::F32 || in.type == Type::F64) && kArithmetic.contains(in.name);
}

}  // namespace warpline::isa
