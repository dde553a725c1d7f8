// Static single assignment, written with ordinary copies so that the code stays executable.
//
// Where values meet, each predecessor ends in `carrier = keep value`, and the block begins with `x = phi carrier`;
// nothing else reads a carrier. A guarded instruction follows `x = keep old` and writes x again.
#include <algorithm>

#include "isa/lower/edit.h"
#include "isa/lower/liveness.h"
#include "isa/lower/passes.h"

namespace warpline::isa::lower {
namespace {

Instruction named_copy(std::string_view name, Operand to, Operand from, u32 origin) {
  Instruction copy = make_copy(to, from);
  copy.name = name;
  copy.origin = origin;
  return copy;
}

std::vector<Indices> dominance_frontiers(const FlowGraph& graph, const Dominators& dominators) {
  std::vector<Indices> frontiers(graph.size());
  for (u32 block = 0; block < graph.size(); ++block) {
    for (u32 runner : graph.predecessors[block]) {
      for (; runner != dominators.parent[block]; runner = dominators.parent[runner]) {
        if (!frontiers[runner].empty() && frontiers[runner].back() == block) break;
        frontiers[runner].push_back(block);
      }
    }
  }
  return frontiers;
}

class Renamer {
 public:
  explicit Renamer(Context& context)
      : context_(context),
        function_(context.function),
        graph_(function_),
        dominators_(graph_),
        phis_(graph_.size()),
        current_(function_.variable_count) {}

  void run() {
    place_phis();
    std::vector<std::pair<u32, size_t>> open;  // the dominators of the next block, and the log's size before each
    for (const u32 block : dominators_.preorder) {
      for (; !open.empty() && open.back().first != dominators_.parent[block]; open.pop_back()) {
        for (; log_.size() > open.back().second; log_.pop_back()) current_[log_.back().first] = log_.back().second;
      }
      open.emplace_back(block, log_.size());
      rename(block);
    }
  }

 private:
  struct Phi {
    Operand variable, carrier;
  };

  void place_phis() {
    const Liveness liveness(function_, graph_);
    const std::vector<Indices> frontiers = dominance_frontiers(graph_, dominators_);
    std::vector<Indices> written_in(function_.variable_count);
    Operands variables(function_.variable_count);
    for (u32 block = 0; block < graph_.size(); ++block) {
      for (const Instruction& in : function_.blocks[block].code) {
        for (const Operand result : in.dst) {
          variables[result.index] = result;
          if (liveness.is_live_out(block, result.index)) written_in[result.index].push_back(block);
        }
      }
    }
    Indices seen(graph_.size());
    for (u32 variable = 1; variable < variables.size(); ++variable) {
      for (Indices& pending = written_in[variable]; !pending.empty();) {
        const u32 block = pending.back();
        pending.pop_back();
        for (const u32 join : frontiers[block]) {
          if (std::exchange(seen[join], variable) == variable || !liveness.is_live_in(join, variable)) continue;
          phis_[join].push_back({variables[variable], function_.new_like(variables[variable])});
          pending.push_back(join);
        }
      }
    }
  }

  void forget(Operand variable) {
    log_.emplace_back(variable.index, std::exchange(current_[variable.index], std::nullopt));
  }

  Operand define(Operand variable) {
    forget(variable);
    return *(current_[variable.index] = function_.new_like(variable));
  }

  void rename(u32 block) {
    Code old = std::exchange(function_.blocks[block].code, {});
    Code& code = function_.blocks[block].code;
    code.reserve(old.size());
    if (!old.empty()) origin_ = old[0].origin;
    for (const Phi& phi : phis_[block]) code.push_back(named_copy("phi", define(phi.variable), phi.carrier, origin_));
    for (Instruction& in : old) {
      origin_ = in.origin;
      if (in.is("undef")) {
        if (in.kills_results()) forget(in.dst[0]);
        retire(in);
      }
      for_each_read(in, [&](Operand& use) {
        const Operand unset = use.is_predicate() ? Operand::never() : context_.literal(0);
        use = with_signs_of(use, current_[use.index].value_or(unset));
      });
      for (Operand& result : in.dst) {
        const std::optional<Operand> before = current_[result.index];
        result = define(result);
        if (!in.kills_results()) code.push_back(keep(result, before));
      }
      code.push_back(std::move(in));
    }
    Code copies;
    for (const u32 next : graph_.successors[block]) {
      for (const Phi& phi : phis_[next]) copies.push_back(keep(phi.carrier, current_[phi.variable.index]));
    }
    code.insert(before_terminator(function_.blocks[block]), copies.begin(), copies.end());
  }

  // An `undef` marks where a variable's life begins, and never becomes an instruction.
  Instruction keep(Operand to, std::optional<Operand> value) const {
    return value ? named_copy("keep", to, *value, origin_) : make_step("undef", Unit::Integer, {to});
  }

  Context& context_;
  Function& function_;
  const FlowGraph graph_;
  const Dominators dominators_;
  std::vector<std::vector<Phi>> phis_;
  std::vector<std::optional<Operand>> current_;
  std::vector<std::pair<u32, std::optional<Operand>>> log_;
  u32 origin_ = 0;
};

}  // namespace

void enter_ssa(Context& context) {
  add_preheaders(context.function);
  Renamer(context).run();
}

}  // namespace warpline::isa::lower
