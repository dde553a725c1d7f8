// Joins neighbouring accesses to shared and local memory, where the address is known to be aligned.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "isa/lower/values.h"

namespace warpline::isa::lower {
namespace {

constexpr u32 kWidest = 16, kWidestZeros = 4;

// The low bits that are zero in each variable, up to kWidestZeros.
class Alignments {
 public:
  explicit Alignments(const Context& context)
      : context_(context), zeros_(context.function.variable_count, kWidestZeros) {
    const Dominators dominators(FlowGraph(context.function));
    for (bool changed = true; std::exchange(changed, false);) {
      for (const u32 block : dominators.preorder) {
        for (const Instruction& in : context.function.blocks[block].code) {
          for (const Operand result : in.dst) {
            const u32 zeros = result == in.dst[0] ? zeros_of_result(in) : 0;
            changed |= zeros < zeros_[result.index] && (in.is("keep") || zeros_[result.index] < kWidestZeros);
            zeros_[result.index] = std::min(zeros_[result.index], zeros);
          }
        }
      }
    }
  }

  u32 zeros(Operand word) const {
    if (!word.is_constant()) return word.is_register() ? zeros_[word.index] : 0;
    return std::countr_zero(context_.value_of(word).value_or(1) | kWidest);
  }

 private:
  u32 zeros_of_result(const Instruction& in) const {
    const auto of = [&](size_t source) { return zeros(in.src[source]); };
    if (in.is("undef")) return kWidestZeros;
    if (in.is("keep") || in.is("phi") || in.is("mov") || in.is("frame")) return of(0);
    if (!is_integer(in.type) || bits_of(in.type) < 32 || !in.is_pure() || in.has("hi") || in.has("sat")) return 0;
    const size_t second = words_of(in.type);
    if (in.is("add") || in.is("sub") || in.is("or") || in.is("xor") || in.is("selp"))
      return std::min(of(0), of(second));
    if (in.is("and")) return std::max(of(0), of(second));
    if (in.is("shl")) return of(0) + std::min(context_.value_of(in.src[second]).value_or(0), kWidestZeros);
    if (in.is("mul")) return of(0) + of(second);
    return in.is("mad") && !in.has("cc") ? std::min(of(0) + of(second), of(2 * second)) : 0;
  }

  const Context& context_;
  Indices zeros_;
};

// Loads, or stores, among which nothing else touches their memory.
class Run {
 public:
  explicit Run(const Alignments& alignments) : alignments_(alignments) {}

  void add(Instruction& in) {
    const auto base = [](const Instruction& of) { return Base{of.src[0], of.in_frame, of.beyond_frame}; };
    const bool is_simple = is_simple_access(in) && !in.is_guarded() && in.modifiers.count() == 1U + in.has("v2") &&
                           bits_of(in.type) >= 32 && in.bytes < kWidest;
    bool continues = is_simple && last_ && last_->kind == in.kind;
    if (continues && in.kind == Kind::Store) {
      const Accesses& earlier = by_base_[base(in)];
      continues = base(in) == base(*last_) &&
                  std::ranges::none_of(earlier,
                                       [&](const auto& entry) {
                                         return entry.first < in.immediate + in.bytes &&
                                                in.immediate < entry.first + entry.second->bytes;
                                       }) &&
                  earlier.size() < kLongestRunOfStores;
    }
    if (!continues) finish();
    if (!is_simple) return;
    by_base_[base(in)].try_emplace(in.immediate, &in);
    last_ = &in;
  }

  void finish() {
    for (const auto& [base, accesses] : by_base_) {
      const u32 alignment = 1U << alignments_.zeros(std::get<Operand>(base));
      for (auto first = accesses.begin(); first != accesses.end();) {
        auto next = join(first, accesses.end(), alignment);
        if (next == first) next = join(first, accesses.end(), alignment / 2);
        first = next == first ? std::next(first) : next;
      }
    }
    by_base_.clear();
    last_ = nullptr;
  }

 private:
  using Base = std::tuple<Operand, bool, bool>;
  using Accesses = std::map<s64, Instruction*>;  // by offset
  static constexpr size_t kLongestRunOfStores = 256;

  // Makes one access of those that exactly cover `bytes` from `first` on. Returns the next that was not used.
  static Accesses::const_iterator join(Accesses::const_iterator first, Accesses::const_iterator end, u32 bytes) {
    if (bytes <= first->second->bytes || first->first % bytes) return first;
    std::vector<Instruction*> parts;
    s64 reached = first->first;
    auto next = first;
    for (; next != end && next->first == reached && reached < first->first + bytes; ++next) {
      parts.push_back(next->second);
      reached += next->second->bytes;
    }
    if (reached != first->first + bytes) return first;
    const Instruction& model = *parts[0];
    Instruction whole = make(fmt::format("{}.{}.v{}.b32", model.name, name_of(model.space), bytes / 4), {},
                             {model.src[0], model.src[1]});
    whole.immediate = model.immediate;
    whole.in_frame = model.in_frame;
    whole.beyond_frame = model.beyond_frame;
    Instruction* place = model.kind == Kind::Load ? std::ranges::min(parts) : std::ranges::max(parts);
    for (Instruction* part : parts) {
      whole.dst.insert(whole.dst.end(), part->dst.begin(), part->dst.end());
      whole.src.insert(whole.src.end(), part->src.begin() + 2, part->src.end());
      retire(*part);
    }
    replace(*place, std::move(whole));
    return next;
  }

  const Alignments& alignments_;
  std::map<Base, Accesses> by_base_;
  const Instruction* last_ = nullptr;
};

}  // namespace

void vectorize_accesses(Context& context) {
  const Alignments alignments(context);
  for (BasicBlock& block : context.function.blocks) {
    for (const Space space : {Space::Shared, Space::Local}) {
      Run run(alignments);
      for (Instruction& in : block.code) {
        if (is_simple_access(in) && in.space == space) {
          run.add(in);
        } else if (in.is_ordered || ((in.reads() | in.writes() | in.fences()) & region::of(space))) {
          run.finish();
        }
      }
      run.finish();
    }
    sweep(block);
  }
}

}  // namespace warpline::isa::lower
