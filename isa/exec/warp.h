// The architectural state of a warp and of its block, the same for the functional and the timed executor.
#pragma once

#include <span>

#include "isa/exec/flow.h"
#include "isa/exec/launch.h"

namespace warpline::isa {

struct Block;
class ClusterNetwork;
class Watch;

struct Warp {
  std::array<Row*, 2> banks{};  // registers and constants, as Operand::Bank counts them
  LaneMask* predicates = nullptr;
  Flow flow;
  Block* block = nullptr;
  const Launch* launch = nullptr;
  const u64* clock = nullptr;
  u32 index = 0;                    // in its block
  u32 core = 0, slot = 0;           // %smid and %warpid
  u32 spins = 0;                    // turns of loops that may be waiting for other threads
  u32 register_count = 0;           // of each thread, which setmaxnreg changes; 0 if they were not allocated
  LaneMask at_cluster_barrier = 0;  // the lanes that have arrived in the phase that is not yet complete
  std::shared_ptr<Watch> watch;     // only while the launch is suspected of hanging
  // What the lanes at a collective instruction brought to it. They may have come by different instructions.
  std::unique_ptr<std::array<Row, 2>> exchange;

  // Makes this warp number `warp_index` of a block that has started. The caller owns the registers.
  void start(Block& in_block, u32 warp_index, Row* registers, LaneMask* predicate_masks);

  Row& row(Operand operand) const { return banks[static_cast<size_t>(operand.bank)][operand.index]; }
  u64 wide(const Operand* words, u32 lane) const { return join_words(row(words[0])[lane], row(words[1])[lane]); }
  LaneMask predicate(Operand operand) const { return predicates[operand.index] ^ all_if(operand.negated); }
  void set_predicate(Operand operand, LaneMask value, LaneMask lanes) const {
    predicates[operand.index] = (predicates[operand.index] & ~lanes) | (value & lanes);
  }
  LaneMask lanes_for(const Instruction& in) const { return flow.active() & predicate(in.guard); }
  const Instruction& next_instruction() const { return launch->program->code[flow.pc()]; }

  // "kernel k, block (0,0,0), thread (1,0,0), file.ptx:12"
  std::string describe(const Instruction& in, u32 lane) const;
  [[noreturn]] void fault(const Instruction& in, u32 lane, std::string_view cause) const;
};

struct Block {
  static constexpr u32 kBarriers = 16;

  struct Barrier {
    u32 arrived = 0;   // warps
    u32 expected = 0;  // 0: every warp that has not exited
    u32 waiting = 0;   // a mask of warps
    u32 votes = 0, voters = 0;
  };

  void start(const Launch& of_launch, u64 block_number);
  bool done() const { return live_warps == 0; }
  // Every warp that is left waits for something that only another of them could do.
  bool is_deadlocked() const;
  // Lets the lanes that wait for `reason` try again.
  void wake(Path::Wait reason);

  const Launch* launch = nullptr;
  u64 number = 0;  // in the order of starting: a cluster's blocks follow each other
  Dim3 id;
  u32 rank = 0;  // in its cluster
  std::vector<u8> shared;
  std::vector<Warp*> warps;
  u32 live_warps = 0;
  u32 released = 0;  // a mask of warps that a barrier has let go; the executor clears it
  // Until a lane has waited, no barrier is in use and no warp can be stuck.
  bool has_waited = false;
  std::array<Barrier, kBarriers> barriers;
  u32 spare_registers = 0;  // that setmaxnreg has freed, for one thread of one warp

  ClusterNetwork* network = nullptr;                      // the executor's
  u32 cluster_phase = 0, announced = 0;                   // phases of the cluster's barrier: over, and arrived in
  std::array<u32, kMaxClusterBlocks> cluster_arrivals{};  // what each block has announced, as far as this one has heard
};

// The warps of these blocks that have not exited.
std::vector<Warp*> live_warps(std::span<Block* const> blocks);

}  // namespace warpline::isa
