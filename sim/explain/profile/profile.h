// What each line of a kernel and each buffer cost, summed over the kernel's launches.
#pragma once

#include <functional>
#include <map>

#include "sim/explain/profile/bank_passes.h"
#include "sim/explain/profile/reuse.h"
#include "sim/explain/totals.h"

namespace warpline::explain {

// In sectors.
struct LevelProfile {
  u64 reads = 0, hits = 0, bypassed = 0, writes = 0;
  Misses misses;  // of the reads that neither hit nor went around

  LevelProfile& operator+=(const LevelProfile& other);
};

struct Traffic {
  u64 bytes_read = 0, bytes_written = 0;  // of global memory: the distinct bytes of each request
  std::array<LevelProfile, arch::kLevelCount> levels;
  u64 dram_read_bytes = 0, dram_write_bytes = 0;

  const LevelProfile& at(arch::Level level) const { return levels[static_cast<size_t>(level)]; }
  LevelProfile& at(arch::Level level) { return levels[static_cast<size_t>(level)]; }
  Traffic& operator+=(const Traffic& other);
};

// One wave's access to shared memory.
struct BankExample {
  u32 passes = 0, ideal_passes = 0, bytes = 0;
  std::vector<BankPass> order;
  std::pair<arch::Cycle, u32> cycle_and_core;

  // Of equals, the earliest.
  bool is_worse_than(const BankExample& other) const {
    return passes != other.passes ? passes > other.passes : cycle_and_core < other.cycle_and_core;
  }
};

struct LineProfile : Traffic {
  u64 executions = 0;                           // of the machine instructions that the line became, one for each warp
  u64 lanes = 0;                                // on the warp's path, whether or not they passed the guard
  std::array<u64, arch::kStallCount> stalls{};  // scheduler cycles spent issuing the line, or waiting to
  u64 awaited = 0;                              // warp cycles that later instructions waited for the line's loads
  u64 requests = 0, sectors = 0;                // to global memory
  u64 shared_requests = 0, shared_passes = 0, bank_conflicts = 0;
  u64 spills = 0;                              // executions that moved registers to or from local memory
  u64 lookups = 0;                             // in the core's first cache for data
  u64 atomic_lanes = 0;                        // in global memory
  std::array<u64, isa::kUnitCount> by_unit{};  // the executions
  BankExample worst_banks;

  u64 repeated_passes() const { return bank_conflicts; }
  // Of its global requests, those beyond what their bytes would fill.
  u64 wasted_sectors() const;

  u64 cycles() const;
  // The reason for most of the line's waiting, if it waited.
  std::optional<arch::Stall> chief_stall() const;
  LineProfile& operator+=(const LineProfile& other);
};

// How much other data a cache saw between two uses of a line.
struct ReuseHistogram {
  u64 first_uses = 0;
  std::map<u64, u64> reuses;  // by the least power of two of bytes that a cache needs to keep the line

  // The least size that keeps half of the reuses; 0 if there are none.
  u64 median() const;
  u64 reuse_count() const;
  ReuseHistogram& operator+=(const ReuseHistogram& other);
};

struct BufferProfile : Traffic {
  std::string name;
  u64 bytes = 0;
  ReuseHistogram in_core, in_l2;  // at the L1 or texture cache, and at the L2
};

// A line of PTX or of source.
struct ProfiledLine {
  std::string file;
  u32 number = 0;
  std::string text;
  LineProfile profile;
  u32 source_file = 0, source_line = 0;  // of a PTX line, if there is a line table
};

// How the work was spread over the instances of some units.
struct Spread {
  std::vector<u64> schedulers;    // instructions, core after core
  std::vector<u64> slices;        // requests to the L2
  std::vector<u64> channels;      // bytes of DRAM
  std::vector<u64> atomic_lines;  // requests, by a hash of the address
};

// Where the warps' cycles went, summed over all warps.
struct WarpTime {
  std::array<u64, arch::kStallCount> by_reason{};  // issuing, or waiting to be ready
  u64 ready = 0;                                   // waiting for a turn at the scheduler, a pipe or a queue

  WarpTime& operator+=(const WarpTime& other);
};

// The requests of loads that went as far as the L2.
struct FarReads {
  u64 count = 0, past_l2 = 0, from_dram = 0;
  u64 cycles = 0;  // from issue to answer

  FarReads& operator+=(const FarReads& other);
};

struct KernelProfile {
  isa::Program program;  // without its code
  Totals totals;
  isa::Dim3 grid, block;  // these are the longest launch's
  arch::Occupancy occupancy;
  u32 shared_bytes = 0;
  arch::Cycle longest_launch = 0;
  std::vector<LineProfile> origins;
  Spread spread;
  WarpTime warp_time;
  FarReads far_reads;
  std::map<u64, BufferProfile> buffers;  // by address; local memory is at 0

  std::string name() const { return isa::demangle(program.name()); }
  LineProfile sum() const;
  // In order, with those that never ran.
  std::vector<ProfiledLine> ptx_lines() const;
  // Those that PTX came from; none without a line table. Their text is there if the file is: its path is tried as it
  // stands, and beside the PTX.
  std::vector<ProfiledLine> source_lines() const;
};

// The `most` lines with the most cycles, in their old order. Those that are `wanted` count as the hottest.
std::vector<ProfiledLine> hottest(std::vector<ProfiledLine> lines, size_t most,
                                  const std::function<bool(const ProfiledLine&)>& wanted = nullptr);

}  // namespace warpline::explain
