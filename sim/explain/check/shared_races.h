// Finds accesses to shared memory that nothing orders, and reads of bytes that the block has not written.
#pragma once

#include <deque>

#include "sim/explain/check/findings.h"
#include "sim/explain/check/thread_order.h"
#include "sim/explain/watcher.h"

namespace warpline::explain {

class SharedRaces : public Watcher {
 public:
  explicit SharedRaces(Findings& findings) : findings_(findings) {}

  void block_began(const arch::BlockEvent& event) override;
  void block_ended(const arch::BlockEvent& event) override { blocks_.erase(&event.block); }
  void issued(const arch::IssueEvent& event) override;
  void accessed(const arch::AccessEvent& event) override;

 private:
  struct Touch {
    enum Kind : u8 { None, Plain, Strong, Copying };

    u32 time = 0;
    u32 origin = 0;
    u16 thread = 0;
    Kind kind = None;
    bool is_write = false;
  };
  // A word; or a byte, once the block has made a narrower access.
  struct Cell {
    Touch write;
    std::array<Touch, 2> reads;  // since the write; from different warps if there are such
    std::optional<u32> value;    // if a plain store left it
  };
  struct Copy {
    u32 address, bytes, thread;
  };
  struct Shadow {
    Shadow(const isa::Block& of, u32 wave_lanes)
        : block(of), order(of, wave_lanes), copy_groups(of.launch->warps_per_block()) {}
    void split_into_bytes();

    const isa::Block& block;
    ThreadOrder order;
    u32 cell_bytes = 4;
    std::vector<Cell> cells;
    std::vector<std::deque<std::vector<Copy>>> copy_groups;  // of each warp; the last is not committed yet
  };

  void begin_launch(const arch::Occupancy&) override { blocks_.clear(); }
  Shadow* shadow_of(const isa::Warp& warp);
  void finish_copies(Shadow& shadow, u32 warp, size_t groups_left);
  void check_lane(Shadow& shadow, const arch::AccessEvent& event, u32 lane);
  void check_read(Shadow& shadow, Cell& cell, u32 address, const Touch& now);
  void check_write(Shadow& shadow, Cell& cell, u32 address, const Touch& now, std::optional<u32> value);
  void check_pair(const Shadow& shadow, u32 address, const Touch& earlier, const Touch& now);
  void check_initialised(const Shadow& shadow, const Cell& cell, u32 address, const Touch& now);
  bool is_first_of_instruction(u64 key);
  Party party_of(const Touch& touch) const;

  Findings& findings_;
  std::unordered_map<const isa::Block*, Shadow> blocks_;
  std::vector<u64> reported_;  // by the instruction being checked, which counts once for all its lanes
};

}  // namespace warpline::explain
