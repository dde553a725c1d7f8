#include "isa/ops/statement.h"

#include <fmt/format.h>

#include <algorithm>

#include "isa/base/errors.h"
#include "isa/ops/make.h"
#include "isa/ops/pattern.h"
#include "isa/ops/refused.h"
#include "isa/ptx/limits.h"

namespace warpline::isa {
namespace {

size_t count_operands(std::string_view signature) {
  size_t count = 0;
  while (!signature.empty()) count += take_word(signature) != "=";
  return count;
}

Space space_of(const Variable& variable, const Body& body) {
  switch (variable.storage) {
    case Variable::Storage::Global: return Space::Global;
    case Variable::Storage::Constant: return Space::Constant;
    case Variable::Storage::Shared: return Space::Shared;
    case Variable::Storage::Parameter: return body.definition.is_kernel ? Space::Constant : Space::Local;
    default: return Space::Local;
  }
}

[[noreturn]] void fail_unknown_name(const Statement& statement, const Argument& argument) {
  const std::string_view name = argument.token.text;
  if (const std::string refusal = refusal_of(name, name); !refusal.empty()) statement.fail(argument, refusal);
  std::vector<std::string> candidates = statement.body.scopes.candidates_for(name);
  for (const std::vector<std::string>& more : {special_register_names(), keys_of(statement.body.module.variables)}) {
    candidates.insert(candidates.end(), more.begin(), more.end());
  }
  statement.fail(argument, unknown(name.starts_with('%') ? "register" : "name", name, candidates) +
                               statement.body.scopes.range_hint(name));
}

}  // namespace

Space space_named_by(const Instruction& in, const Body& body) {
  if (in.has("global")) return Space::Global;
  if (in.has("shared") || in.has("shared::cluster")) return Space::Shared;
  if (in.has("const") || (in.has("param") && body.definition.is_kernel)) return Space::Constant;
  return in.has("local") || in.has("param") ? Space::Local : Space::Generic;
}

Statement::Statement(Body& of_body, const Token& opcode, const Decoded& decoded, Operand guard,
                     std::vector<Argument> written)
    : body(of_body),
      in(decoded.instruction),
      arguments(std::move(written)),
      opcode_(opcode),
      form_(*decoded.form),
      guard_(guard) {
  in.ptx_count = 1;
}

void Statement::read() {
  if (form_.expand) {
    form_.expand(*this);
  } else {
    const size_t count = count_operands(form_.operands);
    expect_arguments(count, count);
    read_operands(form_.operands);
    emit(std::move(in));
  }
  for (Instruction& each : afterwards_) emit(std::move(each));
  if (emitted_.empty()) emit("nop", {}, {});
  const auto counted = std::ranges::find(emitted_, 1U, &Instruction::ptx_count);
  Instruction& principal = counted == emitted_.end() ? emitted_.back() : *counted;
  for (Instruction& each : emitted_) each.ptx_count = &each == &principal;
  for (Instruction& each : emitted_) body.open_block().code.push_back(std::move(each));
}

void Statement::expect_arguments(size_t least, size_t most) const {
  if (arguments.size() >= least && arguments.size() <= most) return;
  const std::string wanted = least == most ? std::to_string(least) : fmt::format("{} to {}", least, most);
  fail(fmt::format("{} takes {} operand{}, not {}", opcode_.text, wanted, most == 1 ? "" : "s", arguments.size()));
}

Type Statement::type_for(std::string_view word) const {
  if (word == "T") return in.type;
  if (word == "S") return in.source_type;
  return word == "W" ? (bits_of(in.type) == 16 ? Type::B32 : Type::B64) : type_named(word).value();
}

void Statement::read_operands(std::string_view signature) {
  bool writing = signature.find('=') != std::string_view::npos;
  for (auto argument = arguments.begin(); !signature.empty();) {
    std::string_view word = take_word(signature);
    if (word == "=") {
      writing = false;
      continue;
    }
    if (word == "@") {
      set_address(in, *argument);
    } else if (word == "#") {
      in.immediate = static_cast<s64>(number(*argument, low_bits(32)));
    } else if (!writing) {
      append(in.src, source(*argument, type_for(word)));
    } else if (const Type type = type_for(take_word(word, '|'));
               argument->kind == Argument::Kind::Pair && !word.empty()) {
      append(in.dst, destination(argument->items[0], type));
      append(in.dst, destination(argument->items[1], Type::Pred));
    } else {
      append(in.dst, destination(*argument, type));
    }
    ++argument;
  }
}

Operands Statement::register_words(const Argument& argument, Type type, bool may_be_wider) const {
  const Register& reg = argument.reg;
  const bool is_wider = may_be_wider && bits_of(reg.type) > bits_of(type);
  if (bits_of(reg.type) != bits_of(type) && !is_wider) {
    fail(argument, fmt::format("{} is .{}, but {} needs .{} here", quote(argument.token.text), name_of(reg.type),
                               opcode_.text, name_of(type)));
  }
  if (argument.offset) fail(argument, "only an address can have an offset");
  return words_of(type) == 2 ? Operands{reg.low, reg.high} : Operands{reg.low};
}

Operands Statement::named_source(const Argument& argument, Type type) {
  if (const std::optional<u32> index = body.module.find_function(argument.token.text)) {
    if (body.module.functions[*index].body && !body.module.functions[*index].is_kernel) body.linkage.require(*index);
    return {literal(Module::address_of_function(*index)), literal(0)};
  }
  Operands words{temporary(type)};
  if (words_of(type) == 2) words.push_back(temporary());
  if (!read_special_register(*this, argument, words)) fail_unknown_name(*this, argument);
  return words;
}

Operands Statement::source(const Argument& argument, Type type, bool may_be_wider) {
  const auto expected = [&] { fail(argument, fmt::format("expected a .{} value", name_of(type))); };
  Operands words;
  switch (argument.kind) {
    case Argument::Kind::Register: return register_words(argument, type, may_be_wider);
    case Argument::Kind::Literal: {
      const std::optional<u64> bits = argument.literal.as(type);
      if (!bits) expected();
      if (type == Type::Pred) return {*bits ? Operand::always() : Operand::never()};
      words = {literal(*bits)};
      if (words_of(type) == 2) words.push_back(literal(*bits >> 32));
      return words;
    }
    case Argument::Kind::Variable: words = address_of(argument); break;
    case Argument::Kind::Name: words = named_source(argument, type); break;
    default: expected();
  }
  if (!is_integer(type)) expected();
  words.resize(words_of(type));
  return words;
}

Operands Statement::destination(const Argument& argument, Type type, bool may_be_wider) {
  if (argument.kind == Argument::Kind::Sink) {
    return words_of(type) == 2 ? Operands{temporary(), temporary()} : Operands{temporary(type)};
  }
  if (argument.kind == Argument::Kind::Name && argument.token.text.find('.') == std::string_view::npos) {
    fail_unknown_name(*this, argument);
  }
  if (argument.kind != Argument::Kind::Register || argument.reg.low.negated) {
    fail(argument, "expected a register to write to");
  }
  Operands words = register_words(argument, type, may_be_wider);
  if (words_of(argument.reg.type) > words.size()) {
    afterwards_.push_back(is_signed(type) ? make("shr.s32", {argument.reg.high}, {words[0], literal(31)})
                                          : make("mov.b32", {argument.reg.high}, {literal(0)}));
  }
  return words;
}

std::span<const Argument> Statement::elements(const Argument& argument, size_t count) const {
  const bool is_vector = argument.kind == Argument::Kind::Vector;
  if ((is_vector ? argument.items.size() : 1) != count) {
    fail(argument, fmt::format("expected a vector of {} element{}", count, count == 1 ? "" : "s"));
  }
  return is_vector ? std::span(argument.items) : std::span(&argument, 1);
}

u64 Statement::number(const Argument& argument, u64 most) const {
  if (argument.kind != Argument::Kind::Literal || is_real(argument.literal.type) || argument.literal.bits > most) {
    fail(argument, fmt::format("expected a number from 0 to {}", most));
  }
  return argument.literal.bits;
}

Statement::Address Statement::place_of(const Argument& argument) {
  using enum Variable::Storage;
  const Variable& variable = *argument.variable;
  Address place{literal(0), literal(0), argument.offset + static_cast<s64>(variable.address)};
  if (body.is_call_argument(variable)) fail(argument, "an argument of a call has no address");
  if (variable.is_extern && variable.storage != Shared) {
    fail(argument, fmt::format("{} is .extern, and defined nowhere in this file", quote(variable.name)));
  }
  if (variable.storage == Global) return {literal(variable.address), literal(variable.address >> 32), argument.offset};
  if (variable.storage == Shared && variable.is_extern) {
    body.kernel.dynamic_shared_alignment = std::max(body.kernel.dynamic_shared_alignment, variable.alignment);
    place.low = constant(Constant::Source::DynamicSharedBase, 0);
  } else if (variable.storage == Shared && body.module.find_variable(variable.name) == &variable) {
    place.offset += body.place_shared_once(variable);
  } else if (variable.storage == Parameter && body.definition.is_kernel) {
    place.offset += kParameterBase;
  }
  place.in_frame = !body.definition.is_kernel && space_of(variable, body) == Space::Local;
  return place;
}

Operands Statement::address_of(const Argument& variable) {
  const Address place = place_of(variable);
  if (place.in_frame) return {read_frame_address(*this, place.offset), literal(0)};
  const Constant low = body.kernel.constants.all()[place.low.index];
  const u64 sum = join_words(low.value, body.kernel.constants.literal_value(place.high).value()) + place.offset;
  return {constant(low.source, sum), literal(sum >> 32)};
}

Statement::Address Statement::address(const Argument& argument, Space& space) {
  if (argument.kind != Argument::Kind::Address || argument.items.size() != 1) {
    fail(argument, "expected an address, such as [%rd1+4]");
  }
  const Argument& base = argument.items[0];
  if (base.kind == Argument::Kind::Variable) {
    const Space own = space_of(*base.variable, body);
    if (space != own && space != Space::Generic) {
      fail(base, fmt::format("{} is in {} memory, not {}", quote(base.variable->name), name_of(own), name_of(space)));
    }
    space = own;
    return place_of(base);
  }
  const bool is_wide = space == Space::Global || space == Space::Generic;
  if (base.kind == Argument::Kind::Literal) {
    const u64 absolute = number(base, ~u64{0});
    return {literal(absolute), literal(is_wide ? absolute >> 32 : 0)};
  }
  if (base.kind == Argument::Kind::Name) fail_unknown_name(*this, base);
  if (base.kind != Argument::Kind::Register || bits_of(base.reg.type) < 32) {
    fail(base, "an address needs a register of 32 or 64 bits");
  }
  return {base.reg.low, is_wide && words_of(base.reg.type) == 2 ? base.reg.high : literal(0), base.offset};
}

void Statement::set_address(Instruction& access, const Argument& argument) {
  const Address place = address(argument, access.space);
  access.src.insert(access.src.begin(), {place.low, place.high});
  access.immediate = place.offset;
  access.in_frame = place.in_frame;
  if (access.space == Space::Shared) access.unit = Unit::Shared;
  if (access.space == Space::Constant) access.unit = Unit::Constant;
}

Operand Statement::temporary(Type type) {
  const Operand fresh = type == Type::Pred ? body.function.new_predicate() : body.function.new_register();
  temporaries_.push_back(fresh.index);
  return fresh;
}

void Statement::emit(Instruction instruction) {
  if (++body.linkage.operation_count > 2 * body.kernel.origins.size() + kMaxExpansion) {
    fail(fmt::format("a kernel is limited to two operations for each instruction, and {} more", kMaxExpansion));
  }
  const bool is_scratch = !instruction.dst.empty() && std::ranges::all_of(instruction.dst, [&](Operand written) {
    return std::ranges::binary_search(temporaries_, written.index);
  });
  if (!is_scratch || !instruction.is_pure()) instruction.guard = guard_;
  instruction.overwrites = is_scratch && instruction.is_guarded();
  instruction.origin = body.kernel.origins.size() - 1;
  emitted_.push_back(std::move(instruction));
}

void Statement::emit(std::string_view opcode, Operands dst, Operands src) {
  emit(make(opcode, std::move(dst), std::move(src)));
}

Operand Statement::compute(std::string_view opcode, Operands src) {
  const Operand result = temporary(opcode.starts_with("setp") ? Type::Pred : Type::B32);
  emit(opcode, {result}, std::move(src));
  return result;
}

void Statement::move(const Operands& to, Operands from) {
  for (size_t i = 1; i < from.size(); ++i) {
    if (std::find(to.begin(), to.begin() + i, from[i]) != to.begin() + i) from[i] = compute("mov.b32", {from[i]});
  }
  for (size_t i = 0; i < to.size(); ++i) emit(to[i].is_predicate() ? "mov.pred" : "mov.b32", {to[i]}, {from[i]});
}

}  // namespace warpline::isa
