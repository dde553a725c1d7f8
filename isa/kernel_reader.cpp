#include "isa/kernel_reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "isa/base/errors.h"
#include "isa/ops/calls.h"
#include "isa/ptx/indirect_calls.h"
#include "isa/ptx/limits.h"

namespace warpline::isa {
namespace {

using DecodedOpcodes = std::unordered_map<std::string_view, Decoded>;

using SourcePlace = std::array<u32, 3>;  // file, line and column

class BodyReader : private Body {
 public:
  BodyReader(Kernel& of_kernel, Linkage& shared, u32 index, DecodedOpcodes& decoded)
      : Body(of_kernel, shared, index), decoded_(decoded) {}

  Function read() {
    linkage.statement_count += definition.statement_count;
    if (linkage.statement_count > kMaxStatements) {
      lexer.fail(definition.position,
                 fmt::format("a kernel, with the functions it calls, is limited to {} statements", kMaxStatements));
    }
    start_block(function.label_count++);
    scopes.open(definition.position);
    declare_signature();
    if (!lexer.at("{")) lexer.fail_expecting("'{'");
    Position end;
    u32 depth = 0;
    do {
      end = lexer.peek().position;
      if (lexer.accept("{")) {
        scopes.open(end);
        ++depth;
      } else if (lexer.accept("}")) {
        scopes.close();
        --depth;
      } else {
        lexer.at(Token::Kind::Directive) ? read_directive() : read_labelled_statement();
      }
    } while (depth > 0);
    if (can_run_off_the_end()) {
      read_statement({Token::Kind::Word, "ret", end}, Operand::always(), {});
      for (Instruction& in : function.blocks.back().code) in.ptx_count *= in.origin + 1 != kernel.origins.size();
    }
    scopes.close();
    resolve_labels();
    return std::move(function);
  }

 private:
  void start_block(u32 label) { function.blocks.push_back({.label = label}); }

  bool can_run_off_the_end() const {
    const std::vector<Instruction>& code = function.blocks.back().code;
    return code.empty() || !code.back().ends_block() || code.back().is_guarded() || code.back().kind == Kind::Call;
  }

  void declare_signature() {
    // Every call takes some stack, so that endless recursion overflows it.
    if (!definition.is_kernel) function.frame_bytes = std::max(definition.bytes, 4U);
    for (const std::vector<Variable>* list : {&definition.results, &definition.parameters}) {
      for (const Variable& variable : *list) scopes.declare(variable);
    }
    kernel.origins.push_back({definition.position, "call"});
    receive_register_parameters(*this);
    if (function.blocks[0].code.empty()) kernel.origins.pop_back();
  }

  void read_directive() {
    const bool is_extern = lexer.accept(".extern");
    if (storage_named(lexer.peek().text)) {
      for (Variable& variable : parse_declaration(lexer)) {
        variable.is_extern = is_extern;
        declare(std::move(variable));
      }
      return;
    }
    const Token word = lexer.take();
    if (word.text == ".loc") {
      read_location();
    } else if (word.text == ".pragma") {
      do {
        if (lexer.expect(Token::Kind::String, "a string").text == "\"nounroll\"") open_block().may_unroll = false;
      } while (lexer.accept(","));
      lexer.expect(";");
    } else {
      lexer.fail(word.position,
                 unknown("directive", word.text, {".reg", ".local", ".shared", ".param", ".loc", ".pragma"}));
    }
  }

  SourcePlace read_source_place() {
    SourcePlace place;
    for (u32& number : place) number = parse_count(lexer, "a file, line or column", low_bits(32));
    return place;
  }

  // Code that was inlined from another file, such as atomicAdd's, belongs to the line that called it.
  void read_location() {
    const SourcePlace written = read_source_place();
    source_ = written;
    if (!lexer.accept(",")) return void(callers_.erase(written));
    lexer.expect("function_name");
    lexer.take();
    parse_offset(lexer);
    lexer.expect(",");
    lexer.expect("inlined_at");
    SourcePlace caller = read_source_place();
    if (const auto outer = callers_.find(caller); outer != callers_.end()) caller = outer->second;
    if (caller[0] != written[0]) source_ = caller;
    callers_[written] = source_;
  }

  void declare(Variable variable) {
    using enum Variable::Storage;
    const Variable::Storage storage = variable.storage;
    if (storage == Global || storage == Constant) {
      lexer.fail(variable.position, "declare .global and .const variables outside functions");
    }
    if (storage == Shared && !variable.is_extern) variable.address = place_shared(variable);
    if (storage == Local) {
      if (round_up(function.frame_bytes, variable.alignment) + variable.bytes > kMaxLocalBytes) {
        lexer.fail(variable.position, fmt::format("local memory is limited to {} KiB a thread", kMaxLocalBytes >> 10));
      }
      variable.address = function.reserve_frame(variable.bytes, variable.alignment);
    }
    const Variable& declared = scopes.declare(std::move(variable));
    if (storage == Parameter) call_arguments[&declared];
  }

  void read_labelled_statement() {
    Operand guard = Operand::always();
    const bool is_guarded = lexer.accept("@");
    if (is_guarded) guard = read_guard();
    const Token word = lexer.expect(Token::Kind::Word, "an instruction");
    if (!is_guarded && lexer.accept(":")) return read_after_label(word);
    const bool is_call = decoded(word).instruction.is("call");
    read_statement(word, guard, parse_arguments(lexer, scopes, module, is_call));
  }

  Operand read_guard() {
    const Argument guard = parse_argument(lexer, scopes, module);
    const std::string_view name = guard.token.text;
    if (guard.kind == Argument::Kind::Name) {
      lexer.fail(guard.token.position, unknown("register", name, scopes.candidates_for(name)));
    }
    if (guard.reg.type != Type::Pred) lexer.fail(guard.token.position, "a guard must be a predicate");
    return guard.reg.low;
  }

  void read_after_label(const Token& label) {
    TargetList list;
    if (lexer.accept(".branchtargets") || lexer.accept(".calltargets")) {
      do {
        linkage.count_targets(1, module, label.position);
        list.names.push_back(lexer.expect(Token::Kind::Word, "a name"));
      } while (lexer.accept(","));
    } else if (lexer.accept(".callprototype")) {
      std::vector<Variable> results, parameters;
      if (lexer.at("(")) results = parse_parameter_list(lexer);
      lexer.expect("_");
      if (lexer.at("(")) parameters = parse_parameter_list(lexer);
      lexer.accept(".noreturn");
      list.prototype = lay_out_signature(lexer, std::move(results), std::move(parameters));
    } else {
      return start_block(scopes.define_label(label));
    }
    lexer.expect(";");
    scopes.define_targets(label, std::move(list));
  }

  const Decoded& decoded(const Token& opcode) {
    const auto [entry, is_new] = decoded_.try_emplace(opcode.text);
    if (is_new) entry->second = decode(opcode.text);
    if (!entry->second.form) lexer.fail(opcode.position, entry->second.problem);
    return entry->second;
  }

  void read_statement(const Token& opcode, Operand guard, std::vector<Argument> arguments) {
    kernel.origins.push_back({opcode.position, opcode.text, source_[0], source_[1]});
    Statement(*this, opcode, decoded(opcode), guard, std::move(arguments)).read();
  }

  void resolve_labels() {
    for (BasicBlock& block : function.blocks) {
      if (block.code.empty() || block.code.back().kind != Kind::Branch) continue;
      for (u32& target : block.code.back().targets) target = scopes.resolve(target);
    }
  }

  DecodedOpcodes& decoded_;
  SourcePlace source_{};
  std::map<SourcePlace, SourcePlace> callers_;  // what each inlined place last stood for
};

}  // namespace

Kernel read_kernel(std::shared_ptr<const Module> module, const FunctionDefinition& definition) {
  Kernel kernel;
  kernel.module = std::move(module);
  kernel.definition = &definition;
  Linkage linkage;
  FunctionTables tables(*kernel.module);
  DecodedOpcodes decoded;
  linkage.require(&definition - kernel.module->functions.data());
  for (size_t next = 0; next < linkage.definitions.size(); ++next) {
    Function function = BodyReader(kernel, linkage, linkage.definitions[next], decoded).read();
    kernel.functions.push_back(std::move(function));
    if (next + 1 == linkage.definitions.size()) tables.require_reachable(linkage);
  }
  resolve_indirect_calls(kernel, linkage);
  kernel.declared_local_bytes = kernel.functions[0].frame_bytes;
  return kernel;
}

}  // namespace warpline::isa
