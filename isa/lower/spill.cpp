// Keeps values in local memory where the registers do not suffice.
//
// Some variables are in memory whenever control passes between blocks, and the rest in registers. Within a block, the
// value whose next use is farthest away makes room.
#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>

#include "isa/lower/allocate.h"
#include "isa/lower/edit.h"
#include "isa/lower/pressure.h"

namespace warpline::isa::lower {
namespace {

constexpr u32 kSpareAtBoundaries = 3;

class Spiller {
 public:
  Spiller(Context& context, u32 registers)
      : context_(context),
        function_(context.function),
        registers_(registers),
        shape_(function_),
        liveness_(function_, shape_.graph),
        is_vector_(vector_variables(context)),
        in_memory_(function_.variable_count),
        slots_(function_.variable_count, kNowhere) {}

  void run() {
    choose_homes();
    for (u32 block = 0; block < function_.blocks.size(); ++block) rewrite(block);
  }

 private:
  struct Resident {
    Operand name;
    u32 next_use;
    bool is_stored;
  };
  // When a value that is read or written at some place is needed next; kNowhere if only in memory, or never.
  struct Future {
    u32 next_use = kNowhere;
    bool is_needed = false;
  };

  double frequency(u32 block) const { return std::pow(8.0, std::min(shape_.loops.depth(block), 8U)); }

  void choose_homes() {
    std::vector<double> costs(function_.variable_count);
    std::vector<Indices> touched(function_.blocks.size());
    Indices blocks;
    for (u32 block = 0; block < touched.size(); ++block) {
      for (const Instruction& in : function_.blocks[block].code) {
        for_each_variable(in, [&](Operand operand) {
          costs[operand.index] += frequency(block);
          touched[block].push_back(operand.index);
        });
      }
      std::ranges::sort(touched[block]);
      blocks.push_back(block);
    }
    // Sends the cheapest of `variables` to memory, until `count` of them are there or they cost more than `most`.
    const auto evict = [&](Indices variables, s64 count, double most) {
      if (count <= 0) return;
      std::ranges::stable_sort(variables, {}, [&](u32 variable) { return in_memory_[variable] ? 0 : costs[variable]; });
      for (const u32 variable : variables)
        in_memory_[variable] = in_memory_[variable] || (count-- > 0 && costs[variable] <= most);
    };
    const Indices pressures = block_pressures(context_, liveness_);
    std::ranges::stable_sort(blocks, std::greater(), [&](u32 block) { return shape_.loops.depth(block); });
    for (const u32 block : blocks) {
      for (Indices live : {liveness_.in[block], liveness_.out[block]}) {
        std::erase_if(live, [&](u32 variable) { return !is_vector_[variable] || in_memory_[variable]; });
        evict(live, s64(live.size()) + kSpareAtBoundaries - registers_, INFINITY);
      }
      Indices passing = liveness_.in[block];
      std::erase_if(passing, [&](u32 variable) {
        return !is_vector_[variable] || std::ranges::binary_search(touched[block], variable);
      });
      const s64 gone = std::erase_if(passing, [&](u32 variable) { return in_memory_[variable]; });
      evict(passing, s64(pressures[block]) - gone - registers_, 4 * frequency(block));
    }
  }

  // For each instruction, the futures of its variables after it. `first` receives those at the start of the block.
  std::vector<std::map<u32, Future>> look_ahead(u32 block, std::unordered_map<u32, Future>& first) const {
    const Code& code = function_.blocks[block].code;
    for (const u32 variable : liveness_.out[block])
      first[variable] = {in_memory_[variable] ? kNowhere : u32(code.size()), true};
    std::vector<std::map<u32, Future>> futures(code.size());
    for (u32 at = code.size(); at-- > 0;) {
      for_each_variable(code[at], [&](Operand operand) {
        if (is_vector_[operand.index]) futures[at][operand.index] = first[operand.index];
      });
      for (const Operand result : code[at].dst) first[result.index] = {};
      for_each_needed(code[at], [&](Operand use) { first[use.index] = {at, true}; });
    }
    return futures;
  }

  void transfer(Kind kind, u32 variable, Operand name) {
    if (slots_[variable] == kNowhere) slots_[variable] = function_.reserve_frame(4, 4);
    code_.push_back(make_spill(kind, name, slots_[variable], context_.kernel.constants));
    code_.back().origin = origin_;
  }

  void release(u32 variable, bool is_needed) {
    const Resident& resident = residents_.at(variable);
    if (is_needed && !resident.is_stored) transfer(Kind::Store, variable, resident.name);
    residents_.erase(variable);
  }

  // Values that the instruction at `at` reads stay, even if that takes more registers than there are.
  void make_room(u32 words, u32 at) {
    while (!residents_.empty() && residents_.size() + words > registers_) {
      const auto farthest =
          std::ranges::max_element(residents_, {}, [](const auto& entry) { return entry.second.next_use; });
      if (farthest->second.next_use == at) return;
      release(farthest->first, true);
    }
  }

  void reload(u32 variable, u32 at) {
    if (!is_vector_[variable] || residents_.contains(variable)) return;
    make_room(1, at);
    residents_[variable] = {function_.new_register(), at, true};
    transfer(Kind::Load, variable, residents_[variable].name);
  }

  void place(Instruction in, u32 at, const std::map<u32, Future>& futures) {
    origin_ = in.origin;
    for_each_needed(in, [&](Operand use) { reload(use.index, at); });
    for_each_read(in, [&](Operand& use) {
      if (is_vector_[use.index]) use.index = residents_.at(use.index).name.index;
    });
    u32 fresh = 0;
    for (const auto& [variable, future] : futures) {
      const bool is_written = std::ranges::find(in.dst, variable, &Operand::index) != in.dst.end();
      const auto resident = residents_.find(variable);
      fresh += is_written && in.kills_results();
      if (resident == residents_.end() || (is_written && !in.kills_results())) continue;
      resident->second.next_use = future.next_use;
      if (is_written || future.next_use == kNowhere) release(variable, !is_written && future.is_needed);
    }
    make_room(fresh, at);
    const Operands results = in.dst;
    for (Operand& result : in.dst) {
      if (!is_vector_[result.index]) continue;
      const Operand name = in.kills_results() ? function_.new_register() : residents_.at(result.index).name;
      residents_[result.index] = {name, futures.at(result.index).next_use, in.is("undef") && in.kills_results()};
      result = name;
    }
    code_.push_back(std::move(in));
    for (const Operand result : results) {
      if (!residents_.contains(result.index) || residents_[result.index].next_use != kNowhere) continue;
      release(result.index, futures.at(result.index).is_needed);
    }
  }

  void rewrite(u32 block) {
    std::unordered_map<u32, Future> first;
    const std::vector<std::map<u32, Future>> futures = look_ahead(block, first);
    residents_.clear();
    for (const u32 variable : liveness_.in[block]) {
      if (!is_vector_[variable] || in_memory_[variable]) continue;
      residents_[variable] = {{.bank = Operand::Bank::Register, .index = variable}, first[variable].next_use, false};
    }
    Code& code = function_.blocks[block].code;
    const u32 end = code.size();
    const bool has_terminator = terminator(function_.blocks[block]);
    for (u32 at = 0; at < end; ++at) place(std::move(code[at]), at, futures[at]);

    const size_t last = code_.size() - 1;
    std::unordered_map<u32, u32> own_names;
    for (const u32 variable : liveness_.out[block]) {
      if (!is_vector_[variable] || in_memory_[variable]) continue;
      reload(variable, end);
      own_names[residents_.at(variable).name.index] = variable;
    }
    if (has_terminator) std::rotate(code_.begin() + last, code_.begin() + last + 1, code_.end());
    for (Instruction& in : code_) {
      for_each_variable(in, [&](Operand& operand) {
        if (const auto own = own_names.find(operand.index); own != own_names.end()) operand.index = own->second;
      });
    }
    code = std::exchange(code_, {});
  }

  Context& context_;
  Function& function_;
  const u32 registers_;
  const Shape shape_;
  const Liveness liveness_;
  const std::vector<bool> is_vector_;
  std::vector<bool> in_memory_;
  Indices slots_;
  std::map<u32, Resident> residents_;
  Code code_;
  u32 origin_ = 0;
};

}  // namespace

void spill(Context& context, u32 registers) { Spiller(context, registers).run(); }

}  // namespace warpline::isa::lower
