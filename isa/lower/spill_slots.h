// Where spilled values lie.
#pragma once

#include "isa/lower/edit.h"
#include "isa/lower/liveness.h"
#include "isa/lower/passes.h"

namespace warpline::isa::lower {

// Places in the frame. Variables whose lives do not overlap share one, and a 64-bit value's words lie side by side.
class SpillSlots {
 public:
  SpillSlots(const Context& context, const Liveness& liveness);

  // The other word of the 64-bit value that a variable is part of; 0 if there is none.
  u32 mate_of(u32 variable) const { return lives_[variable].mate; }
  // Moves a variable between `name` and its slot. The offset is not known until `assign`.
  Instruction transfer(Kind kind, u32 variable, Operand name);
  // Gives every transfer its offset, and joins those of a value's two words.
  void assign();

 private:
  struct Life {
    u32 begin = kNowhere, end = 0;  // in the order of the code
    u32 mate = 0;
    bool is_high = false, is_spilled = false;
    u32 offset = 0;
  };

  void pair_up(const Instruction& in);
  void choose_offsets();
  void join_pairs(BasicBlock& block) const;

  const Context& context_;
  std::vector<Life> lives_;
};

// For `.pragma "enable_smem_spilling"`. Register `free_register` holds nothing else.
void move_spills_to_shared(Context& context, u32 free_register);

}  // namespace warpline::isa::lower
