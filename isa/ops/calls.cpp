#include "isa/ops/calls.h"

#include <fmt/format.h>

#include "isa/base/errors.h"
#include "isa/ops/make.h"
#include "isa/ops/refused.h"
#include "isa/ptx/indirect_calls.h"

namespace warpline::isa {
namespace {

using WordsByOffset = std::map<u64, Operand>;

// Moves one word between a register and a frame.
Instruction frame_access(Body& body, bool is_store, const Variable& formal, u64 offset, Operand word) {
  const Operand zero = body.kernel.constants.literal(0);
  Instruction in = is_store ? make("st.local.b32", {}, {zero, zero, word}) : make("ld.local.b32", {word}, {zero, zero});
  in.in_frame = true;
  in.immediate = static_cast<s64>(formal.address + offset);
  return in;
}

Operands words_of_register(Body& body, const Variable& formal) {
  if (formal.type == Type::Pred || formal.vector_size > 1 || formal.range || body.definition.is_kernel) {
    body.lexer.fail(formal.position, "this parameter must be declared .param");
  }
  const Register reg = body.scopes.find(formal.name).registers.at(0);
  return words_of(reg.type) == 2 ? Operands{reg.low, reg.high} : Operands{reg.low};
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
    call.src = statement_.source(*callee_, Type::U64);
    std::map<Layout, u32>& layouts = body_.linkage.called_layouts;
    call.immediate = layouts.try_emplace(layout_of(signature), layouts.size()).first->second;
    emit_call(std::move(call), signature);
  }

  void check_counts(const Signature& callee) const {
    if (results_.size() == callee.results.size() && parameters_.size() == callee.parameters.size()) return;
    statement_.fail(fmt::format("the function takes {} arguments and gives {} results, not {} and {}",
                                callee.parameters.size(), callee.results.size(), parameters_.size(), results_.size()));
  }

  WordsByOffset words_for(const Argument& actual, const Variable& formal, bool is_result) const {
    WordsByOffset words;
    if (actual.kind == Argument::Kind::Variable && body_.is_call_argument(*actual.variable)) {
      const u64 bytes = actual.variable->bytes;
      if (round_up(bytes, 4) != formal.bytes) {
        statement_.fail(actual, fmt::format("{} has {} bytes, but the function needs {}", quote(actual.token.text),
                                            bytes, formal.bytes));
      }
      for (u64 offset = 0; is_result && offset < formal.bytes; offset += 4) word_at(body_, *actual.variable, offset);
      return body_.call_arguments[actual.variable];
    }
    if (formal.is_array) statement_.fail(actual, "an array must be passed as a .param");
    for (const Operand word :
         is_result ? statement_.destination(actual, formal.type) : statement_.source(actual, formal.type)) {
      words.emplace(4 * words.size(), word);
    }
    return words;
  }

  void transfer(std::span<const Argument> actuals, const std::vector<Variable>& formals, bool is_store) {
    for (size_t i = 0; i < actuals.size(); ++i) {
      for (const auto& [offset, word] : words_for(actuals[i], formals[i], !is_store)) {
        Instruction access = frame_access(body_, is_store, formals[i], offset, word);
        access.beyond_frame = true;
        statement_.emit(std::move(access));
      }
    }
  }

  void emit_call(Instruction call, const Signature& callee) {
    check_counts(callee);
    transfer(parameters_, callee.parameters, true);
    statement_.emit(std::move(call));
    transfer(results_, callee.results, false);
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
      statement.emit(frame_access(body, true, body.definition.results[i], 4 * word, body.register_results[i][word]));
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

void receive_register_parameters(Body& body) {
  const auto is_register = [](const Variable& formal) { return formal.storage == Variable::Storage::Register; };
  for (const Variable& result : body.definition.results) {
    body.register_results.push_back(is_register(result) ? words_of_register(body, result) : Operands{});
  }
  for (const Variable& parameter : body.definition.parameters) {
    if (!is_register(parameter)) continue;
    const Operands words = words_of_register(body, parameter);
    for (size_t i = 0; i < words.size(); ++i) {
      Instruction& load =
          body.function.blocks[0].code.emplace_back(frame_access(body, false, parameter, 4 * i, words[i]));
      load.origin = body.kernel.origins.size() - 1;
    }
  }
}

}  // namespace warpline::isa
