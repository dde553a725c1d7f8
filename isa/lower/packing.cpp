// A memory instruction's address and its data each lie in consecutive registers, which takes copies.
#include <algorithm>
#include <unordered_map>

#include "isa/lower/edit.h"
#include "isa/lower/passes.h"

namespace warpline::isa::lower {
namespace {

// A copy that no pass takes away. Only those of one word with the same `place` are equal.
Instruction make_packing(const Instruction& cause, std::string_view name, Operand to, Operand from, s64 place) {
  Instruction copy = caused_by(cause, make_copy(to, from));
  copy.name = name;
  copy.immediate = place;
  return copy;
}

// Bytes share a register, so each is taken out of it after a load, and all but the first put in before a store.
bool moves_bytes(const Instruction& in) { return is_simple_access(in) && bits_of(in.type) == 8 && in.bytes > 1; }

class Packer {
 public:
  Packer(Function& function, const std::vector<bool>& is_carried) : function_(function), is_carried_(is_carried) {}

  void run(BasicBlock& block) {
    for (const Instruction& in : block.code) {
      if (in.is_access() && in.src[0].is_register()) ++accesses_[in.src[0].index];
    }
    for (Instruction& in : std::exchange(block.code, {})) {
      if (in.is_access() && in.space == Space::Global) pair_address(in);
      if (in.kind == Kind::Store) gather_data(in);
      const bool unpacks = in.kind == Kind::Load && moves_bytes(in) && !in.is_guarded();
      const Operands results = unpacks ? in.dst : Operands{};
      for (size_t i = 0; i < results.size(); ++i) in.dst[i] = function_.new_register();
      code_.push_back(in);
      for (size_t i = 0; i < results.size(); ++i) code_.push_back(make_packing(in, "prmt", results[i], in.dst[i], 0));
    }
    block.code = std::move(code_);
  }

 private:
  void copy(const Instruction& in, std::string_view name, Operand& word, s64 place) {
    code_.push_back(make_packing(in, name, function_.new_register(), word, place));
    word = code_.back().dst[0];
  }

  // ptxas carries the words of a pointer round a loop apart, and pairs them again, unless the pointer is much used.
  void pair_address(Instruction& in) {
    constexpr u32 kFewAccesses = 4;
    const Operand low = in.src[0];
    if (low.is_register() && is_carried_[low.index] && accesses_[low.index] <= kFewAccesses)
      copy(in, "dup", in.src[0], 0);
  }

  // A word that is there twice must be copied.
  void gather_data(Instruction& store) {
    const auto first = store.src.begin() + 2;
    for (auto word = first; word != store.src.end(); ++word) {
      if (!word->is_register()) continue;
      if (moves_bytes(store) ? word != first : std::find(first, word, *word) != word) {
        copy(store, moves_bytes(store) ? "prmt" : "dup", *word, word - first);
      }
    }
  }

  Function& function_;
  const std::vector<bool>& is_carried_;
  std::unordered_map<u32, u32> accesses_;  // by the low word of their address
  Code code_;
};

}  // namespace

void add_packing_copies(Context& context) {
  Function& function = context.function;
  const Loops loops = Shape(function).loops;
  std::vector<bool> is_carried(function.variable_count);
  for (const Loops::Loop& loop : loops.all) {
    for (const Instruction& in : function.blocks[loop.header].code) {
      if (in.is("phi")) is_carried[in.dst[0].index] = true;
    }
  }
  for (BasicBlock& block : function.blocks) Packer(function, is_carried).run(block);
}

}  // namespace warpline::isa::lower
