// What a scheduler schedules: one warp, or two that issue together while they are at the same instruction.
#pragma once

#include "arch/core/copy_groups.h"
#include "arch/core/kernel_context.h"
#include "arch/core/scoreboard.h"
#include "arch/engine/partition_arena.h"
#include "isa/exec/warp.h"

namespace warpline::arch {

struct ResidentBlock;

struct Wave {
  enum class State : u8 {
    Free,
    Scheduled,  // its next instruction can issue at `ready`
    Loading,    // ... when a load has its response
    Held,       // by a fetch, a fence or the host, which will resume it
    AtBarrier,
    Ending,  // it has exited, but has loads in flight
  };

  Wave(u32 width, PartitionArena& local_arena) : warps(width, &local_arena) {}

  // Keeps what it has, if that is enough.
  void make_room(const isa::Program& program, PartitionArena& local_arena, Arena& arena) {
    if (program.register_rows <= register_rows && program.predicate_count <= predicate_count) return;
    const auto grown = [](u32 now, u32 needed) { return needed <= now ? now : std::max(needed, now + now / 2); };
    register_rows = grown(register_rows, program.register_rows);
    predicate_count = grown(predicate_count, program.predicate_count);
    predicates =
        std::pmr::polymorphic_allocator<>(&local_arena).allocate_object<LaneMask>(predicate_count * warps.size());
    scoreboard = {register_rows + predicate_count + kReadEntries, local_arena};
    registers = arena.zeroed<Row>(register_rows * warps.size());
  }
  // When its next instruction, which waits for groups, can issue.
  [[gnu::noinline]] ReadyCycle when_groups_end() const {
    const isa::Instruction& in = *next->in;
    if (in.kind == isa::Kind::CopyWait) return copies.when_at_most(in.immediate);
    if (in.kind == isa::Kind::ProductWait) return products.when_at_most(in.immediate, Stall::Warpgroup);
    return (in.has("read") ? bulk_reads : bulk_writes).when_at_most(in.immediate, Stall::BulkCopy);
  }
  // For a request on behalf of its next instruction.
  Header header(Operation operation, Client client) const {
    return {operation, client,          static_cast<u16>(warps[0].core), static_cast<u16>(warps[0].slot), launch,
            next->pc,  next->in->origin};
  }

  const DecodedInstruction* next = nullptr;
  const DecodedInstruction* code = nullptr;  // its kernel's
  ReadyCycle ready;
  Scoreboard scoreboard;
  u64 bit = 0;  // its slot, as a mask
  State state = State::Free;
  u8 warp_count = 1;
  u8 issuing = 1;                        // a mask of the warps that are at `next`
  u8 favoured = 0;                       // a mask too: the warp that goes first because the other is spinning
  bool has_released = false;             // the fence that `next` begins with is done
  u8 scheduler = 0;                      // in its core
  u16 launch = 0;                        // its kernel's number
  u32 slot = 0;                          // in its scheduler
  u32 code_line = 0, constant_line = 0;  // the last that were fetched for it
  u32 loads_in_flight = 0;               // and instructions that hold their sources
  std::pmr::vector<isa::Warp> warps;
  const KernelContext* kernel = nullptr;
  ResidentBlock* home = nullptr;
  u64 local_address = 0;  // of its first warp
  CopyGroups copies;
  Row* registers = nullptr;
  LaneMask* predicates = nullptr;
  u32 register_rows = 0, predicate_count = 0;  // that there is room for
  CopyGroups products, bulk_reads, bulk_writes;
};

// The lanes of each warp of a wave that take part in an instruction.
using WaveLanes = std::array<LaneMask, 2>;

}  // namespace warpline::arch
