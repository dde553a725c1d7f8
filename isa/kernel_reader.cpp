#include "isa/kernel_reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "isa/base/errors.h"
#include "isa/ops/calls.h"
#include "isa/ops/legacy.h"
#include "isa/ops/stack.h"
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
    if (definition.is_kernel) {
      for (const Token& hint : module.hints) apply_hint(hint, linkage.may_unroll);
    }
    bool may_unroll = linkage.may_unroll;
    for (const Token& hint : definition.hints) apply_hint(hint, may_unroll);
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
    if (moves_stack_pointer) restore_stack_on_return(*this);
    for (BasicBlock& block : function.blocks) block.may_unroll &= may_unroll;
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

  // used_bytes_mask is for tools that look for uninitialised memory, and changes no code.
  void apply_hint(const Token& hint, bool& may_unroll) {
    if (hint.text == "\"nounroll\"") {
      may_unroll = false;
    } else if (hint.text == "\"enable_smem_spilling\"") {
      kernel.may_spill_to_shared = true;
    } else if (!hint.text.starts_with("\"used_bytes_mask ")) {
      const bool is_pragma = hint.kind == Token::Kind::String;
      const std::string_view name = hint.text.substr(is_pragma, hint.text.find_first_of(" \"", 1) - is_pragma);
      warn(fmt::format("{}{} is not modelled, and has no effect", is_pragma ? "the pragma " : "", quote(name)));
    }
  }

  void read_directive() {
    const bool is_extern = lexer.accept(".extern");
    if (at_declaration(lexer)) {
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
      for (const Token& hint : parse_pragma(lexer)) apply_hint(hint, open_block().may_unroll);
    } else if (word.text == ".target") {
      parse_target(lexer);
    } else if (word.text == ".func") {  // the module knows it already
      parse_function_header(lexer, false);
      lexer.accept(";");
    } else {
      lexer.fail(word.position,
                 unknown("directive", word.text,
                         {".reg", ".local", ".shared", ".param", ".global", ".const", ".loc", ".pragma"}));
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
      const auto held = module.inner_variables.find({variable.position.offset, variable.name});
      if (held == module.inner_variables.end()) lexer.fail(variable.position, "declare this outside the function");
      return scopes.adopt(*held->second);
    }
    if (storage == Parameter && module.has_parameters_in_body(definition)) return;
    if (storage == Shared && !variable.is_extern) variable.address = place_shared(variable);
    if (storage == Local) variable.address = place_local(variable);
    const Variable& declared = scopes.declare(std::move(variable));
    if (storage == Parameter) call_arguments[&declared];
  }

  void read_labelled_statement() {
    Operand guard = Operand::always();
    const bool is_guarded = lexer.accept("@");
    if (is_guarded) guard = read_guard();
    Token word = lexer.expect(Token::Kind::Word, "an instruction");
    if (!is_guarded && lexer.accept(":")) return read_after_label(word);
    // Blanks may stand between an opcode's modifiers.
    while (lexer.at(Token::Kind::Directive)) word.text = {word.text.begin(), lexer.take().text.end()};
    if (word.text == "ld.const" && lexer.at("[")) {
      lexer.fail(word.position, "numbered constant banks are not supported; pass the buffer as an argument");
    }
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
    return guard.reg.words[0];
  }

  void read_after_label(const Token& label) {
    TargetList list;
    if (lexer.accept(".branchtargets") || lexer.accept(".calltargets")) {
      do {
        const Token name = lexer.expect(Token::Kind::Word, "a name");
        const std::optional<u32> range = parse_range(lexer, "the number of targets", kMaxTargets);
        linkage.count_targets(range.value_or(1), module, label.position);
        if (!range) list.names.push_back(name);
        for (u32 number = 0; number < range.value_or(0); ++number) list.names.push_back(scopes.numbered(name, number));
      } while (lexer.accept(","));
      if (list.names.empty()) lexer.fail(label.position, "this list has no targets");
    } else if (lexer.accept(".callprototype")) {
      list.prototype = parse_function_header(lexer, false);
    } else {
      return start_block(scopes.define_label(label));
    }
    lexer.expect(";");
    scopes.define_targets(label, std::move(list));
  }

  // Without blanks or comments.
  std::string spelling_of(const Token& opcode) const {
    std::string text;
    for (Lexer parts(module.file_name, opcode.text); !parts.at(Token::Kind::End);) text += parts.take().text;
    return text;
  }

  const Decoded& decoded(const Token& opcode) {
    const auto [entry, is_new] = decoded_.try_emplace(opcode.text);
    if (is_new) entry->second = decode_for(module, spelling_of(opcode));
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

Kernel read_kernel(std::shared_ptr<const Module> module, const FunctionDefinition& definition, u32 stack_bytes) {
  Kernel kernel;
  kernel.module = std::move(module);
  kernel.definition = &definition;
  Linkage linkage;
  linkage.alloca_bytes = round_up(std::clamp(stack_bytes, kRecursionStackBytes, kMaxLocalBytes / 2), 16);
  FunctionTables tables(*kernel.module);
  DecodedOpcodes decoded;
  linkage.require(&definition - kernel.module->functions.data());
  for (size_t next = 0; next < linkage.definitions.size(); ++next) {
    Function function = BodyReader(kernel, linkage, linkage.definitions[next], decoded).read();
    kernel.functions.push_back(std::move(function));
    if (next + 1 == linkage.definitions.size()) tables.require_reachable(linkage);
  }
  resolve_indirect_calls(kernel, linkage);
  start_stack(kernel, linkage);
  kernel.declared_local_bytes = kernel.functions[0].frame_bytes;
  return kernel;
}

}  // namespace warpline::isa
