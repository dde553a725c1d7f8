#include "isa/ops/calls.h"

#include <fmt/format.h>

#include "isa/base/errors.h"
#include "isa/ops/make.h"
#include "isa/ops/refused.h"
#include "isa/ptx/indirect_calls.h"

namespace warpline::isa {
namespace {

using WordsByOffset = std::map<u64, Operand>;

// Moves one word between a register and a frame, and gives `emit` the instructions. A predicate travels as 0 or 1.
template <class Emit>
void access_frame(Body& body, Kind kind, u64 address, Operand value, Emit emit) {
  ConstantPool& constants = body.kernel.constants;
  const Operand word = value.is_predicate() ? body.function.new_register() : value;
  if (value.is_predicate() && kind == Kind::Store) emit(word_from_predicate(constants, word, value));
  Instruction access = local_access(constants, kind, address, word);
  access.in_frame = true;
  emit(std::move(access));
  if (value.is_predicate() && kind == Kind::Load) emit(predicate_from_word(constants, value, word));
}

Operands words_of_register(Body& body, const Variable& formal) {
  if (body.definition.is_kernel) body.lexer.fail(formal.position, "a kernel's parameters must be declared .param");
  Operands words;
  for (const Register& element : body.scopes.find(formal.name).registers) append(words, element.words);
  return words;
}

// The register that holds the word at `offset` of a call's argument or result.
Operand word_at(Body& body, const Variable& variable, u64 offset) {
  const auto [entry, is_new] = body.call_arguments[&variable].try_emplace(offset / 4 * 4);
  if (is_new) entry->second = body.function.new_register();
  return entry->second;
}

void check_element(const Statement& statement, const Argument& variable, s64 offset) {
  const u32 bytes = bytes_of(statement.in.type);
  if (offset < 0 || offset % bytes || static_cast<u64>(offset) + bytes > variable.variable->bytes) {
    statement.fail(variable, fmt::format("{} has no aligned {} bytes at offset {}", quote(variable.variable->name),
                                         bytes, offset));
  }
}

class CallReader {
 public:
  explicit CallReader(Statement& statement) : statement_(statement), body_(statement.body) {
    statement.expect_arguments(1, 4);
    std::span<const Argument> rest = statement.arguments;
    const auto take_list = [&](std::span<const Argument>& list) {
      if (rest.empty() || rest[0].kind != Argument::Kind::List) return;
      list = rest[0].items;
      rest = rest.subspan(1);
    };
    take_list(results_);
    if (rest.empty()) statement.fail("expected the function to call");
    callee_ = &rest[0];
    rest = rest.subspan(1);
    take_list(parameters_);
    if (rest.size() != (callee_->kind == Argument::Kind::Register ? 1 : 0)) {
      statement.fail("a call through a register ends with a prototype or a list of targets, and no other call does");
    }
    if (!rest.empty()) targets_ = &rest[0];
  }

  void read() {
    if (targets_) return read_indirect();
    const std::string_view name = callee_->token.text;
    const FunctionDefinition& callee = body_.module.functions[find_function(callee_->token)];
    if (!callee.body && name == "vprintf") return read_system_call("printf", callee, 4);
    if (!callee.body && name == "__assertfail") return read_system_call("assert", callee, 5);
    Instruction call = statement_.in;
    call.targets = {require(callee_->token)};
    call.src = statement_.source(*callee_, Type::U64);
    emit_call(std::move(call), callee);
  }

 private:
  u32 find_function(const Token& name) const {
    const std::optional<u32> index = body_.module.find_function(name.text);
    if (!index) body_.lexer.fail(name.position, unknown("function", name.text, keys_of(body_.module.function_indices)));
    return *index;
  }

  u32 require(const Token& name) const {
    const u32 index = find_function(name);
    const FunctionDefinition& callee = body_.module.functions[index];
    if (callee.is_kernel) body_.lexer.fail(name.position, quote(name.text) + " is a kernel, which cannot be called");
    if (callee.body) return body_.linkage.require(index);
    const std::string refusal = refusal_of(name.text, name.text);
    body_.lexer.fail(name.position,
                     refusal.empty() ? quote(demangle(callee.name)) + " is defined nowhere in this file" : refusal);
  }

  void read_indirect() {
    TargetList table;
    const TargetList* list = body_.scopes.find_targets(targets_->token.text);
    if (!list && targets_->variable) {
      for (const Variable::Reference& entry : targets_->variable->references) {
        table.names.push_back({Token::Kind::Word, entry.name, entry.position});
        list = &table;
      }
    }
    if (!list) statement_.fail(*targets_, "expected the name of a .callprototype or of .calltargets");
    body_.linkage.count_targets(list->names.size(), body_.module, targets_->token.position);
    for (const Token& name : list->names) require(name);
    const Signature& signature =
        list->prototype ? *list->prototype : body_.module.functions[find_function(list->names[0])];
    Instruction call = statement_.in;
    call.src = statement_.widened(*callee_);
    std::map<Layout, u32>& layouts = body_.linkage.called_layouts;
    call.immediate = layouts.try_emplace(layout_of(signature), layouts.size()).first->second;
    emit_call(std::move(call), signature);
  }

  void check_counts(const Signature& callee) const {
    const bool omits_last = parameters_.size() + 1 == callee.parameters.size() && callee.parameters.back().is_variadic;
    if (results_.size() == callee.results.size() && (omits_last || parameters_.size() == callee.parameters.size()))
      return;
    statement_.fail(fmt::format("the function takes {} arguments and gives {} results, not {} and {}",
                                callee.parameters.size(), callee.results.size(), parameters_.size(), results_.size()));
  }

  // Copies an array to the caller's frame, and returns its local address.
  Operand pass_by_address(const Variable& array) const {
    Variable copy{
        .position = array.position, .alignment = std::max(array.alignment, 4U), .bytes = round_up(array.bytes, 4)};
    copy.address = body_.place_local(copy);
    for (const auto& [offset, word] : body_.call_arguments[&array]) {
      access_frame(body_, Kind::Store, copy.address + offset, word, [&](Instruction in) {
        in.in_frame = !body_.definition.is_kernel;
        statement_.emit(std::move(in));
      });
    }
    return body_.definition.is_kernel ? statement_.literal(copy.address) : read_frame_address(statement_, copy.address);
  }

  WordsByOffset words_for(const Argument& actual, const Variable& formal, bool is_result) const {
    WordsByOffset words;
    if (actual.kind == Argument::Kind::Variable && body_.is_call_argument(*actual.variable)) {
      if (formal.is_variadic) return {{0, pass_by_address(*actual.variable)}};
      const u64 bytes = actual.variable->bytes;
      if (round_up(bytes, 4) != formal.bytes) {
        statement_.fail(actual, fmt::format("{} has {} bytes, but the function needs {}", quote(actual.token.text),
                                            bytes, formal.bytes));
      }
      for (u64 offset = 0; is_result && offset < formal.bytes; offset += 4) word_at(body_, *actual.variable, offset);
      return body_.call_arguments[actual.variable];
    }
    if (formal.is_array) statement_.fail(actual, "an array must be passed as a .param");
    for (const Argument& element : statement_.elements(actual, formal.vector_size)) {
      for (const Operand word :
           is_result ? statement_.destination(element, formal.type) : statement_.source(element, formal.type)) {
        words.emplace(4 * words.size(), word);
      }
    }
    return words;
  }

  void transfer(std::span<const Argument> actuals, const std::vector<Variable>& formals, Kind kind) {
    for (size_t i = 0; i < actuals.size(); ++i) {
      for (const auto& [offset, word] : words_for(actuals[i], formals[i], kind == Kind::Load)) {
        access_frame(body_, kind, formals[i].address + offset, word, [&](Instruction in) {
          in.beyond_frame = in.in_frame;
          statement_.emit(std::move(in));
        });
      }
    }
  }

  void emit_call(Instruction call, const Signature& callee) {
    check_counts(callee);
    transfer(parameters_, callee.parameters, Kind::Store);
    statement_.emit(std::move(call));
    transfer(results_, callee.results, Kind::Load);
  }

  void read_system_call(std::string_view name, const Signature& callee, size_t word_count) {
    check_counts(callee);
    Instruction call{.kind = Kind::System, .unit = Unit::Memory, .ptx_count = 1, .name = name};
    for (size_t i = 0; i < parameters_.size() && call.src.size() < word_count; ++i) {
      for (const auto& [offset, word] : words_for(parameters_[i], callee.parameters[i], false))
        call.src.push_back(word);
    }
    if (call.src.size() != word_count) statement_.fail(fmt::format("these are not the arguments of {}", name));
    if (!results_.empty()) {
      for (const auto& [offset, word] : words_for(results_[0], callee.results[0], true)) call.dst = {word};
    }
    statement_.emit(std::move(call));
  }

  Statement& statement_;
  Body& body_;
  std::span<const Argument> results_, parameters_;
  const Argument *callee_ = nullptr, *targets_ = nullptr;
};

}  // namespace

void read_call(Statement& statement) { CallReader(statement).read(); }

void read_return(Statement& statement) {
  statement.expect_arguments(0, 0);
  Body& body = statement.body;
  for (size_t i = 0; i < body.register_results.size(); ++i) {
    for (size_t word = 0; word < body.register_results[i].size(); ++word) {
      access_frame(body, Kind::Store, body.definition.results[i].address + 4 * word, body.register_results[i][word],
                   [&](Instruction in) { statement.emit(std::move(in)); });
    }
  }
  if (body.definition.is_kernel) statement.in.kind = Kind::Exit;
  statement.emit(statement.in);
}

void load_call_argument(Statement& statement, const Argument& variable, s64 offset, const Operands& words) {
  check_element(statement, variable, offset);
  const Type type = statement.in.type;
  for (size_t i = 0; i < words.size(); ++i) {
    const Operand word = word_at(statement.body, *variable.variable, offset + 4 * i);
    if (bits_of(type) >= 32) {
      statement.move({words[i]}, {word});
    } else {
      statement.emit(is_signed(type) ? "bfe.s32" : "bfe.u32", {words[i]},
                     {word, statement.literal(offset % 4 * 8), statement.literal(bits_of(type))});
    }
  }
}

void store_call_argument(Statement& statement, const Argument& variable, s64 offset, const Operands& words) {
  check_element(statement, variable, offset);
  const u32 bits = bits_of(statement.in.type);
  for (size_t i = 0; i < words.size(); ++i) {
    const bool is_first = !statement.body.call_arguments[variable.variable].contains(offset / 4 * 4);
    const Operand word = word_at(statement.body, *variable.variable, offset + 4 * i);
    if (bits >= 32) {
      statement.move({word}, {words[i]});
    } else {
      statement.emit("bfi.b32", {word},
                     {words[i], is_first ? statement.literal(0) : word, statement.literal(offset % 4 * 8),
                      statement.literal(bits)});
    }
  }
}

Operand read_variadic_address(Statement& statement, const Variable& formal) {
  const Operand address = statement.temporary();
  access_frame(statement.body, Kind::Load, formal.address, address,
               [&](Instruction in) { statement.emit(std::move(in)); });
  return address;
}

void receive_register_parameters(Body& body) {
  const auto is_register = [](const Variable& formal) { return formal.storage == Variable::Storage::Register; };
  for (const Variable& result : body.definition.results) {
    body.register_results.push_back(is_register(result) ? words_of_register(body, result) : Operands{});
  }
  for (const Variable& parameter : body.definition.parameters) {
    if (!is_register(parameter)) continue;
    const Operands words = words_of_register(body, parameter);
    for (size_t i = 0; i < words.size(); ++i) {
      access_frame(body, Kind::Load, parameter.address + 4 * i, words[i], [&](Instruction in) {
        in.origin = body.kernel.origins.size() - 1;
        body.function.blocks[0].code.push_back(std::move(in));
      });
    }
  }
}

}  // namespace warpline::isa
