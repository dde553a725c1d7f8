// Walks a function's blocks: labels, branches and phis are translated here, and everything else by its rule.
#include <fmt/format.h>

#include <set>
#include <utility>

#include "isa/base/errors.h"
#include "isa/ops/pattern.h"
#include "isa/spirv/translator.h"

namespace warpline::isa::spirv {
namespace {

const Rule& rule_for(const std::string& name) {
  static const auto rules = [] {
    std::unordered_map<std::string_view, const Rule*> by_name;
    for (const std::span<const Rule> table :
         {arithmetic_rules(), library_rules(), composite_rules(), packing_rules(), memory_rules(),
          synchronisation_rules(), subgroup_rules(), image_rules()}) {
      for (const Rule& rule : table) {
        for (std::string_view names = rule.names; !names.empty();) by_name[take_word(names)] = &rule;
      }
    }
    return by_name;
  }();
  const auto found = rules.find(name);
  if (found == rules.end()) throw Unsupported{name};
  return *found->second;
}

std::string label_of(Id block) { return fmt::format("$L{}", block); }

class FunctionWalker {
 public:
  FunctionWalker(Translator& translator, SourceFiles& files) : t_(translator), files_(files) {}

  void walk(Id function) {
    const Operation* first = &t_.assembly.definition(function) + 1;
    const Operation* const last = &t_.assembly.operations().back();
    const Operation* end = first;
    while (end < last && !end->is("OpFunctionEnd")) ++end;
    const std::span body(first, end);
    try {
      for (const Operation& operation : body) prepare(operation);
      for (const Operation& operation : body) translate(operation);
    } catch (const Unsupported& problem) {
      if (position_.empty()) throw;
      throw InputError(fmt::format("{}: {} is not supported", position_, problem.what));
    }
  }

 private:
  struct Copy {
    Id phi, source;
  };

  // A phi has registers of its own that every block before it sets, so no copy can overwrite another's source.
  void prepare(const Operation& operation) {
    if (operation.is("OpLabel")) next_block_[std::exchange(block_, operation.result)] = operation.result;
    if (operation.is("OpLoopMerge") && operation.word(2).find("DontUnroll") != std::string::npos)
      rolled_.insert(block_);
    if (!operation.is("OpPhi")) return;
    for (const Type* scalar : scalars_of(t_.result_type(operation))) {
      if (scalar->kind == Type::Kind::Handle)
        throw Unsupported{"a pointer or an image that is chosen as the shader runs"};
      incoming_[operation.result].push_back(t_.ptx.new_register(scalar->register_bits()));
    }
    for (size_t i = 0; i < operation.operands.size(); i += 2) {
      copies_[operation.id(i + 1)].push_back({operation.result, operation.id(i)});
    }
  }

  void copy(Id phi, const Value& to, const Value& from) {
    const std::vector<const Type*> scalars = scalars_of(t_.types.of(phi));
    for (size_t i = 0; i < to.size(); ++i) t_.ptx.move(scalars[i]->register_bits(), to[i], from.at(i));
  }

  void translate_phi(const Operation& phi) {
    Value result;
    for (const Type* scalar : scalars_of(t_.result_type(phi)))
      result.push_back(t_.ptx.new_register(scalar->register_bits()));
    copy(phi.result, result, incoming_[phi.result]);
    t_.define(phi, std::move(result));
  }

  void jump(Id target, const Scalar& guard = "") {
    if (!guard.empty() || target != next_block_[block_]) t_.ptx.emit("bra", {label_of(target)}, guard);
  }

  void translate_branch(const Operation& branch) {
    for (const auto [phi, source] : copies_[block_]) copy(phi, incoming_[phi], t_.value(source));
    if (branch.is("OpBranch")) return jump(branch.id(0));
    if (branch.is("OpBranchConditional")) {
      const Scalar condition = t_.ptx.in_register(1, t_.scalar(branch.id(0)));
      const bool falls_if_true = branch.id(1) == next_block_[block_];
      jump(branch.id(falls_if_true ? 2 : 1), falls_if_true ? "!" + condition : condition);
      return jump(branch.id(falls_if_true ? 1 : 2));
    }
    const Type& type = t_.types.of(branch.id(0));
    const Scalar selector = t_.ptx.extended(t_.scalar(branch.id(0)), type, type.is_signed);
    for (size_t i = 2; i < branch.operands.size(); i += 2) {
      jump(branch.id(i + 1), t_.ptx.test("setp.eq." + suffix('b', type), {selector, branch.word(i)}));
    }
    jump(branch.id(1));
  }

  void leave() { t_.exit_label.empty() ? t_.ptx.emit("ret", {}) : t_.ptx.emit("bra", {t_.exit_label}); }

  // A fragment that is demoted goes on as a helper.
  void translate_discard(const Operation& discard) {
    t_.ptx.move(32, t_.is_discarded, "1");
    discard.name.starts_with("OpDemote") ? t_.ptx.move(32, t_.is_helper, "1") : leave();
  }

  void note_line(const Operation& line) {
    const std::string& file = t_.assembly.definition(line.id(0)).word(0);
    const std::string position = fmt::format("{}:{}", file, line.number(1));
    if (std::exchange(position_, position) == position) return;
    t_.ptx.line(fmt::format(".loc {} {} 0", files_.number_of(file), line.number(1)));
  }

  void apply_rule(const Operation& operation) {
    const Rule& rule = rule_for(operation.name);
    rule.translate ? rule.translate(t_, operation) : translate_each_component(t_, operation, rule.ptx);
  }

  void translate_extended(Operation operation) {
    const std::string& set = t_.assembly.definition(operation.id(0)).word(0);
    if (set.starts_with("NonSemantic.Shader.DebugInfo") || set.starts_with("OpenCL.DebugInfo")) return;
    if (set != "GLSL.std.450") throw Unsupported{set};
    operation.name = operation.word(1);
    operation.operands.erase(operation.operands.begin(), operation.operands.begin() + 2);
    apply_rule(operation);
  }

  void translate(const Operation& operation) {
    if (operation.is("OpLabel")) {
      block_ = operation.result;
      t_.ptx.line(label_of(block_) + ":");
      if (rolled_.contains(block_)) t_.ptx.line(".pragma \"nounroll\";");
    } else if (operation.is("OpLine")) {
      note_line(operation);
    } else if (operation.is("OpPhi")) {
      translate_phi(operation);
    } else if (operation.is("OpBranch") || operation.is("OpBranchConditional") || operation.is("OpSwitch")) {
      translate_branch(operation);
    } else if (operation.is("OpReturn") || operation.is("OpUnreachable")) {
      leave();
    } else if (is_discard(operation) && !t_.is_discarded.empty()) {
      translate_discard(operation);
    } else if (operation.is("OpExtInst")) {
      translate_extended(operation);
    } else if (!operation.name.ends_with("Merge") && !operation.is("OpNoLine") && !operation.is("OpNop") &&
               !operation.is("OpUndef")) {
      apply_rule(operation);
    }
  }

  Translator& t_;
  SourceFiles& files_;
  std::string position_;  // in the source
  Id block_ = 0;
  std::map<Id, Id> next_block_;
  std::set<Id> rolled_;                     // loops that may not be unrolled
  std::map<Id, std::vector<Copy>> copies_;  // at the end of each block
  std::map<Id, Value> incoming_;            // of each phi
};

}  // namespace

bool is_discard(const Operation& operation) {
  return operation.is("OpKill") || operation.is("OpTerminateInvocation") ||
         operation.name.starts_with("OpDemoteToHelper");
}

void Translator::translate_function(Id function, SourceFiles& files) { FunctionWalker(*this, files).walk(function); }

}  // namespace warpline::isa::spirv
