// An instruction has room for one operand that is not in the register file: a number, a constant or a uniform
// register. Any other is loaded first. A GPU with uniform registers reads its constants through those.
#include <algorithm>
#include <map>

#include "isa/lower/values.h"
#include "isa/ops/lanewise.h"

namespace warpline::isa::lower {
namespace {

class ScalarLoader {
 public:
  // Blocks of one `region` share the numbers that they have loaded into uniform registers.
  ScalarLoader(Context& context, u32 region) : context_(context), region_(region) {}

  void run(BasicBlock& block) {
    for (const Instruction& in : block.code) {
      for (const Operand word : in.src) {
        if (is_parameter(word)) parameters_[constant_of(word)] = plain(word);
      }
    }
    for (Instruction& in : std::exchange(block.code, {})) {
      user_ = &in;
      if (in.is_access() || in.kind == Kind::Compute) load_for(in);
      code_.push_back(std::move(in));
    }
    block.code = std::move(code_);
  }

 private:
  struct Loaded {
    Operand word;
    size_t at;
  };
  // A load that lies further back is repeated, rather than hold a register all that way.
  static constexpr size_t kReach = 128;

  Constant constant_of(Operand word) const { return context_.kernel.constants.all()[word.index]; }
  bool is_parameter(Operand word) const {
    return word.is_constant() && constant_of(word).source != Constant::Source::Literal;
  }
  bool is_scalar(Operand word) const {
    return context_.is_uniform(word) || (word.is_constant() && context_.value_of(plain(word)) != 0);
  }

  // An instruction holds only the upper word of a double.
  bool is_long_number(std::span<const Operand> words) const {
    return words.size() == 2 && user_->unit == Unit::Double && context_.value_of(words[0]).value_or(0) != 0;
  }

  // The other half of an aligned pair of constants, if the block reads it too.
  std::optional<Operand> neighbour_of(Operand word) const {
    if (!is_parameter(word) || constant_of(word).source != Constant::Source::ConstantSpace) return std::nullopt;
    const auto other = parameters_.find({Constant::Source::ConstantSpace, constant_of(word).value ^ 4});
    return other != parameters_.end() && context_.target.has_uniform_path ? std::optional(other->second) : std::nullopt;
  }

  // The words of the operand that begins at source `first`.
  static size_t width_of(const Instruction& in, size_t first) {
    if (in.is_access())
      return first == 0 && in.space != Space::Shared && in.space != Space::Local && in.space != Space::Constant ? 2 : 1;
    const bool is_pair = in.has("wide") ? first == 2 : bits_of(in.is("cvt") ? in.source_type : in.type) == 64;
    return is_pair && first + 1 < in.src.size() && !in.src[first + 1].is_predicate() ? 2 : 1;
  }

  static bool has_room(const Instruction& in, size_t first) {
    if (in.kind == Kind::Copy) return first >= 2;
    if (in.is_access()) return in.is_uniform || (first == 0 && (width_of(in, 0) == 1 || in.kind == Kind::Texture));
    return in.unit != Unit::Tensor;
  }

  void load_for(Instruction& in) {
    std::vector<std::span<Operand>> scalars;
    for (size_t first = 0; first < in.src.size(); first += width_of(in, first)) {
      const std::span<Operand> words(&in.src[first], width_of(in, first));
      if (std::ranges::none_of(words, [&](Operand word) { return is_scalar(word); })) continue;
      has_room(in, first) ? scalars.push_back(words) : load(words, false);
    }
    if (in.is("keep") || in.is("mov") || in.is("prmt") || in.is("bfe") || in.is("bfi") || in.is("shf")) return;
    // What changes from turn to turn of a loop keeps the place, since loading the others can be done once.
    const auto rank = [&](std::span<Operand> words) {
      return words[0].is_register() ? 0 : (is_parameter(words[0]) ? 2 : 1);
    };
    std::ranges::stable_sort(scalars, {}, rank);
    const Operand kept = scalars.empty() ? Operand{} : plain(scalars[0][0]);
    for (const std::span<Operand> words : scalars) {
      if (in.unit != Unit::Uniform && plain(words[0]) != kept) {
        load(words, false);
      } else if ((is_parameter(words[0]) || is_long_number(words)) && context_.target.has_uniform_path &&
                 context_.is_entry) {
        load(words, true);
      }
    }
  }

  void load(std::span<Operand> words, bool to_uniform) {
    const auto is_at_hand = [&](Operand word) {
      const auto found = loaded_.find({plain(word), to_uniform});
      return found != loaded_.end() && code_.size() - found->second.at <= kReach;
    };
    const auto fresh = [&](Operand word) {
      const Operand result = to_uniform ? context_.new_uniform() : context_.function.new_register();
      loaded_[{plain(word), to_uniform}] = {result, code_.size()};
      return result;
    };
    for (Operand& word : words) {
      if (!word.is_constant() && !context_.is_uniform(word)) continue;
      if (!is_at_hand(word)) {
        Instruction copy = make_copy(fresh(word), plain(word));
        if (is_parameter(word)) {
          copy.name = "ldc";
          copy.unit = to_uniform ? Unit::Uniform : (context_.target.has_uniform_path ? Unit::Constant : Unit::Integer);
        } else if (to_uniform) {
          copy.name = "number";
          copy.unit = Unit::Uniform;
          copy.immediate = region_;
        } else if (word.is_constant() && user_->unit != Unit::Single) {
          copy.name = "number";
        }
        const std::optional<Operand> next = to_uniform || words.size() == 2 ? neighbour_of(word) : std::nullopt;
        if (next && !is_at_hand(*next)) {
          copy.execute = hot([](u64 pair) { return pair; });
          copy.dst.push_back(fresh(*next));
          copy.src.push_back(*next);
        }
        copy.origin = user_->origin;
        code_.push_back(std::move(copy));
      }
      Loaded& loaded = loaded_.at({plain(word), to_uniform});
      loaded.at = code_.size();
      word = with_signs_of(word, loaded.word);
    }
  }

  Context& context_;
  Code code_;
  std::map<std::pair<Operand, bool>, Loaded> loaded_;
  std::map<Constant, Operand> parameters_;
  const u32 region_;
  const Instruction* user_ = nullptr;
};

}  // namespace

void load_scalar_operands(Context& context) {
  const Loops loops = Shape(context.function).loops;
  for (u32 block = 0; block < loops.innermost.size(); ++block) {
    const u32 loop = loops.innermost[block];
    ScalarLoader(context, loop == kNowhere ? block : loops.all[loop].header).run(context.function.blocks[block]);
  }
}

}  // namespace warpline::isa::lower
