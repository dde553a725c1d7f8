// An instruction with everything about its timing worked out, once for each launch.
#pragma once

#include <boost/container/small_vector.hpp>

#include "arch/protocol/packet.h"
#include "isa/exec/launch.h"

namespace warpline::arch {

constexpr u32 kMaxRegisterBanks = 8;

struct BankReads {
  std::array<u8, kMaxRegisterBanks> of_bank{};
  u8 total = 0;
  u8 cycles = 0;  // if no other instruction wants the banks
};

struct DecodedInstruction {
  static constexpr u32 kFewEntries = 4;

  const isa::Instruction* in = nullptr;
  // In the scoreboard: those that it writes, then those that it only reads. The last is repeated until there are
  // kFewEntries, so that most instructions need no loop.
  boost::container::small_vector<u32, kFewEntries> entries;
  u16 write_count = 0;
  isa::Unit unit = isa::Unit::Integer;  // what must be free for it to issue
  isa::Kind kind = isa::Kind::Compute;
  u8 access_rows = 0;
  u8 single_operations = 0, double_operations = 0;
  bool releases = false, acquires = false;              // beyond the block
  bool has_prelude = false;                             // it may first have to be a fence, or to gather its warp
  bool is_conflict_free = false, is_coalesced = false;  // see IdealConfig
  bool awaits_groups = false, uses_mbarrier = false;
  u32 guard_entry = 0;  // 0 if it has no guard
  u32 read_entry = 0;   // says when its unit has read its sources; 0 if no instruction waits for that
  u32 pc = 0;
  u32 latency = 0;
  u32 hold = 0;                          // cycles until the wave can issue again, for control that changes no flow
  u32 cost = 0, shared_pipe_cost = 0;    // for its pipe, and for the one that pipe shares
  u32 code_line = 0, constant_line = 0;  // 0 if it needs none
  std::array<BankReads, 2> bank_reads;   // on its own, and straight after the instruction before it
  CacheControl global{}, local{};
};

// The scoreboard has the registers first, then the predicates, and last this many for `read_entry`.
constexpr u32 kReadEntries = 8;
inline u32 scoreboard_entry(isa::Operand operand, u32 first_predicate) {
  return operand.index + (operand.is_predicate() ? first_predicate : 0);
}

// The pipe whose hardware `pipe` occupies too; or itself.
size_t shared_pipe_of(const GpuConfig& config, size_t pipe);

// The whole program of a launch, which lies at `code_address`.
std::vector<DecodedInstruction> decode(const GpuConfig& config, const isa::Launch& launch, u64 code_address);

}  // namespace warpline::arch
