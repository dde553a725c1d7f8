// Which bits of a warp's registers are undefined, and how instructions pass that on.
#pragma once

#include <memory>

#include "isa/exec/access.h"

namespace warpline::explain {

class RegisterShadow {
 public:
  // The load that brought undefined bits in, by the caller's numbering.
  struct Cause {
    u32 load = 0;
    bool may_be_padding = false;  // and nothing has been computed from it
  };

  explicit RegisterShadow(const isa::Program& program);

  // Those of `lanes` in which the operand has undefined bits.
  LaneMask undefined_lanes(isa::Operand operand, LaneMask lanes) const;
  u32 undefined_bits(isa::Operand operand, u32 lane) const;
  Cause cause_of(isa::Operand operand) const;

  // For any instruction that is about to execute. A load's results are defined until `load` says otherwise.
  void propagate(const isa::Instruction& in, const isa::Warp& warp, LaneMask lanes);
  // `masks` is the access with undefined bits for its data.
  void load(const isa::Instruction& in, isa::Access& masks, Cause cause);
  void store(const isa::Instruction& in, isa::Access& masks);
  void set(isa::Operand target, const Row& bits, LaneMask lanes, Cause cause);

 private:
  std::optional<isa::Operand> undefined_source(const isa::Instruction& in, LaneMask lanes) const;
  std::vector<Row> by_trial(const isa::Instruction& in, const isa::Warp& warp, LaneMask lanes) const;
  std::vector<Row> by_rule(const isa::Instruction& in, const isa::Warp& warp, LaneMask lanes) const;
  size_t slot_of(isa::Operand operand) const;

  const isa::Program& program_;
  std::vector<Row> bits_;  // of each register, and then of each predicate
  std::vector<Cause> causes_;
  std::vector<LaneMask> lanes_;  // that have any
};

}  // namespace warpline::explain
