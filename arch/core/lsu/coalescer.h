// Turns the lanes' addresses into requests, one for each line.
#pragma once

#include "arch/core/lsu/lane_sorter.h"
#include "arch/core/lsu/memory_instruction.h"
#include "arch/policies/coalescing.h"

namespace warpline::arch {

class Coalescer {
 public:
  Coalescer(const Environment& environment, isa::Unit unit, std::pmr::memory_resource& memory);

  // They last until the next call. Global ones come first, then constant ones, then local ones.
  std::span<CoalescedRequest> split(const MemoryInstruction& instruction);
  // Adds requests to those of the last split, and returns them all.
  std::span<const CoalescedRequest> coalesce(const LaneAddresses& addresses, bool is_read);

 private:
  // What the coalescing rule says about accesses of one size.
  struct Rule {
    u8 group_lanes, span_shift;
  };

  CoalescedRequest* make_room();
  void split_run(u64 address, bool is_read);
  void split_space(const MemoryInstruction& instruction, isa::Space space, u8 row);
  void split_texels(const MemoryInstruction& instruction, u8 row);

  std::pmr::vector<CoalescedRequest> requests_;
  u32 count_ = 0;
  std::unique_ptr<Coalescing> policy_;  // asked once for each size and mask
  std::array<Rule, 6> rules_{};         // for 1, 2, 4... bytes
  std::array<SectorMask, 16> widened_{};
  bool widens_ = false;
};

}  // namespace warpline::arch
