#include "isa/ops/statement.h"

#include <fmt/format.h>

#include <algorithm>

#include "isa/base/errors.h"
#include "isa/ops/calls.h"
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

[[noreturn]] void fail_wrong_space(const Statement& statement, const Argument& variable, Space own, Space named) {
  statement.fail(variable, fmt::format("{} is in {} memory, not {}", quote(variable.variable->name), name_of(own),
                                       name_of(named)));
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

// Every function has its own copy of a register of the module, whose value lives in local memory.
void copy_module_register(Body& body, Kind kind, Operand copy, const Instruction& cause) {
  const ModuleWord* name = body.scopes.module_word(copy);
  if (!name) return;
  const auto [home, is_new] = body.linkage.homes.try_emplace(*name);
  if (is_new)
    home->second = body.place_in_kernel_frame({.position = name->declaration->position, .alignment = 4, .bytes = 4});
  ConstantPool& constants = body.kernel.constants;
  const auto append = [&](Instruction in) {
    in.origin = cause.origin;
    body.open_block().code.push_back(std::move(in));
  };
  copy.negated = false;
  const Operand word = copy.is_predicate() ? body.function.new_register() : copy;
  if (copy.is_predicate() && kind == Kind::Store) append(word_from_predicate(constants, word, copy));
  append(local_access(constants, kind, home->second, word));
  if (copy.is_predicate() && kind == Kind::Load) append(predicate_from_word(constants, copy, word));
}

void append_to_body(Body& body, Instruction in) {
  if (body.module.registers.empty()) return body.open_block().code.push_back(std::move(in));
  for_each_read(in, [&](Operand read) { copy_module_register(body, Kind::Load, read, in); });
  for (const Operand written : in.dst) {
    if (in.is_guarded()) copy_module_register(body, Kind::Load, written, in);
  }
  body.open_block().code.push_back(in);
  for (const Operand written : in.dst) copy_module_register(body, Kind::Store, written, in);
}

}  // namespace

Instruction word_from_predicate(ConstantPool& constants, Operand word, Operand predicate) {
  return make("selp.b32", {word}, {constants.literal(1), constants.literal(0), predicate});
}

Instruction predicate_from_word(ConstantPool& constants, Operand predicate, Operand word) {
  return make("setp.ne.and.u32", {predicate}, {word, constants.literal(0), Operand::always()});
}

Instruction local_access(ConstantPool& constants, Kind kind, u64 address, Operand word) {
  const Operand zero = constants.literal(0);
  Instruction in =
      kind == Kind::Store ? make("st.local.b32", {}, {zero, zero, word}) : make("ld.local.b32", {word}, {zero, zero});
  in.immediate = static_cast<s64>(address);
  return in;
}

Space space_named_by(const Instruction& in, const Body& body) {
  if (in.has("global")) return Space::Global;
  if (in.has("shared") || in.has("shared::cluster")) return Space::Shared;
  const bool means_kernel = body.definition.is_kernel || in.is("cvta") || in.is("isspacep");
  if (in.has("const") || (in.has("param") && means_kernel)) return Space::Constant;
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

// To ld and st, `a[1]` is the element; to other instructions, its address.
void Statement::turn_subscripts_into_addresses() {
  for (Argument& argument : arguments) {
    if (!argument.has_subscript) continue;
    Argument base = argument;
    if (!argument.items.empty()) {
      const Space space = space_of(*argument.variable, body), named = space_named_by(in, body);
      if (named != space && named != Space::Generic) fail_wrong_space(*this, argument, space, named);
      base = {.kind = Argument::Kind::Register, .token = argument.token, .reg = {Type::U64, address_of(argument)}};
      if (named == Space::Generic && space != Space::Global) base.reg.words[1] = literal(window_of(space));
    }
    argument = {.kind = Argument::Kind::Address, .token = argument.token, .items = {std::move(base)}};
  }
}

void Statement::read() {
  if (in.is("ld") && !body.definition.is_kernel && opcode().find("param::entry") != std::string_view::npos) {
    in.modifiers.reset(Modifier("param").index);
    in.add("const");
    rebind(in);
  }
  if (in.is_access()) turn_subscripts_into_addresses();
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
  for (Instruction& each : emitted_) append_to_body(body, std::move(each));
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
  if (!argument.selector.empty()) fail(argument, fmt::format("{} takes no .{} here", opcode_.text, argument.selector));
  return {reg.words.begin(), reg.words.begin() + words_of(type)};
}

// Of one or two words.
Operands Statement::sum(const Operands& words, const Operands& addend) {
  if (words.size() == 1) return {compute("add.u32", {words[0], addend[0]})};
  Operands total{temporary(), temporary()};
  emit("add.u64", total, {words[0], words[1], addend[0], addend[1]});
  return total;
}

Operands Statement::named_source(const Argument& argument, Type type) {
  if (const std::optional<u32> index = body.module.find_function(argument.token.text)) {
    if (body.module.functions[*index].body && !body.module.functions[*index].is_kernel) body.linkage.require(*index);
    return {literal(Module::address_of_function(*index)), literal(0)};
  }
  Operands words;
  while (words.size() < words_of(type)) words.push_back(temporary(type));
  if (!read_special_register(*this, argument, words)) fail_unknown_name(*this, argument);
  return words;
}

Operands Statement::handle_of(const Argument& variable) {
  const Address place = place_of(variable);
  const bool is_inside = variable.offset >= 0 && static_cast<u64>(variable.offset) + 8 <= variable.variable->bytes;
  if (space_of(*variable.variable, body) != Space::Constant || !is_inside || !variable.items.empty()) {
    fail(variable, "expected a texture or sampler of the module, or one that is a parameter of the kernel");
  }
  return {constant(Constant::Source::ConstantSpace, place.offset),
          constant(Constant::Source::ConstantSpace, place.offset + 4)};
}

Operands Statement::source(const Argument& argument, Type type, bool may_be_wider) {
  const auto expected = [&] { fail(argument, fmt::format("expected a .{} value", name_of(type))); };
  if (argument.has_minus) fail(argument, fmt::format("{} cannot negate an operand", opcode_.text));
  Operands words;
  switch (argument.kind) {
    case Argument::Kind::Register: words = register_words(argument, type, may_be_wider); break;
    case Argument::Kind::Literal: {
      const std::optional<u64> bits = argument.literal.as(type);
      if (!bits) expected();
      if (type == Type::Pred) return {*bits ? Operand::always() : Operand::never()};
      for (u32 word = 0; word < words_of(type); ++word) words.push_back(literal(word < 2 ? *bits >> 32 * word : 0));
      return words;
    }
    case Argument::Kind::Variable:
      words = argument.variable->handle == Variable::Handle::None ? address_of(argument) : handle_of(argument);
      break;
    case Argument::Kind::Name: words = named_source(argument, type); break;
    default: expected();
  }
  const bool is_predicate = words[0].is_predicate();
  if (argument.kind != Argument::Kind::Register && (!is_predicate && !is_integer(type))) expected();
  while (words.size() < words_of(type)) words.push_back(literal(0));
  words.resize(words_of(type));
  if (argument.offset == 0 || argument.kind == Argument::Kind::Variable) return words;
  // The constant of `%r1+4` is added to the bits, even of a real.
  if (is_predicate || words.size() > 2) fail(argument, "this operand cannot have an offset");
  return sum(words, {literal(argument.offset), literal(argument.offset >> 32)});
}

Operands Statement::widened(const Argument& argument) {
  const Type type = argument.kind == Argument::Kind::Register ? argument.reg.type : Type::U64;
  const u32 bits = bits_of(type);
  if (bits < 8 || bits > 64) fail(argument, "expected an integer of 8 to 64 bits");
  Operands words = source(argument, type);
  if (bits < 32) words[0] = compute(is_signed(type) ? "bfe.s32" : "bfe.u32", {words[0], literal(0), literal(bits)});
  if (bits < 64) words.push_back(is_signed(type) ? compute("shr.s32", {words[0], literal(31)}) : literal(0));
  return words;
}

Operands Statement::destination(const Argument& argument, Type type, bool may_be_wider) {
  Operands words;
  if (argument.kind == Argument::Kind::Sink) {
    while (words.size() < words_of(type)) words.push_back(temporary(type));
    return words;
  }
  if (argument.kind == Argument::Kind::Name && argument.selector.empty()) fail_unknown_name(*this, argument);
  if (argument.kind != Argument::Kind::Register || argument.reg.words[0].negated || argument.has_minus ||
      argument.offset) {
    fail(argument, "expected a register to write to");
  }
  words = register_words(argument, type, may_be_wider);
  for (const Operand upper : std::span(argument.reg.words).subspan(words.size())) {
    afterwards_.push_back(is_signed(type) ? make("shr.s32", {upper}, {words.back(), literal(31)})
                                          : make("mov.b32", {upper}, {literal(0)}));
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
  if (variable.is_unresolved) {
    body.warn(fmt::format("{} is .extern, and defined nowhere in this file: it starts as zero", quote(variable.name)));
  }
  if (variable.storage == Global) return {literal(variable.address), literal(variable.address >> 32), argument.offset};
  if (variable.is_variadic) return {read_variadic_address(*this, variable), literal(0), argument.offset};
  if (variable.storage == Shared && variable.is_extern) {
    body.kernel.dynamic_shared_alignment = std::max(body.kernel.dynamic_shared_alignment, variable.alignment);
    place.low = constant(Constant::Source::DynamicSharedBase, 0);
  } else if (variable.storage != Variable::Storage::Constant && body.module.find_variable(variable.name) == &variable) {
    place.offset += body.place_once(variable);
  } else if (variable.storage == Parameter && body.definition.is_kernel) {
    place.offset += kParameterBase;
  } else {
    place.in_frame = !body.definition.is_kernel && space_of(variable, body) == Space::Local;
  }
  if (!variable.is_extern && !place.in_frame && (variable.storage == Shared || variable.storage == Local)) {
    body.kernel.named_variables[body.kernel.origins.size() - 1] = {
        variable.name, space_of(variable, body), static_cast<u32>(place.offset - argument.offset), variable.bytes};
  }
  return place;
}

Operands Statement::address_of(const Argument& variable) {
  const Address place = place_of(variable);
  Operands words{place.low, place.high};
  if (place.in_frame) {
    words[0] = read_frame_address(*this, place.offset);
  } else if (place.low.is_register()) {
    words[0] = compute("add.u32", {place.low, literal(place.offset)});
  } else {
    const Constant low = body.kernel.constants.all()[place.low.index];
    const u64 total = join_words(low.value, body.kernel.constants.literal_value(place.high).value()) + place.offset;
    words = {constant(low.source, total), literal(total >> 32)};
  }
  if (variable.items.empty()) return words;
  const Operands index = widened(variable.items[0]), distance{temporary(), temporary()};
  emit("shl.b64", distance, {index[0], index[1], literal(std::countr_zero(bytes_of(variable.variable->type)))});
  return sum(words, distance);
}

Statement::Address Statement::address(const Argument& argument, Space& space) {
  if (argument.kind != Argument::Kind::Address || argument.items.size() != 1) {
    fail(argument, "expected an address, such as [%rd1+4]");
  }
  const Argument& base = argument.items[0];
  if (base.kind == Argument::Kind::Variable) {
    const Space own = space_of(*base.variable, body);
    if (space != own && space != Space::Generic) fail_wrong_space(*this, base, own, space);
    if (!base.items.empty() || base.has_minus) fail(base, "expected a variable and an offset, such as [a+4]");
    space = own;
    return place_of(base);
  }
  Argument bare = base;
  bare.offset = 0;
  // A narrow address is never negative.
  if (is_signed(bare.reg.type)) bare.reg.type = type_named(fmt::format("u{}", bits_of(bare.reg.type))).value();
  const Operands words = widened(bare);
  return {words[0], space == Space::Global || space == Space::Generic ? words[1] : literal(0), base.offset};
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
