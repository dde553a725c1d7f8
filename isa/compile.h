// From a kernel's PTX to a program that can run.
#pragma once

#include "isa/program.h"

namespace warpline::isa {

// The cache operators that ptxas can give to global and generic accesses.
// AsWritten is for a launch: it undoes the choice that a binary was built with.
enum class LoadCache : u8 { Default, Ca, Cg, Cs, Lu, Cv, AsWritten };
enum class StoreCache : u8 { Default, Wb, Cg, Cs, Wt };

// As PTX spells them, in the order of the enumerators.
inline constexpr auto kLoadCacheNames = std::to_array<std::string_view>({"", "ca", "cg", "cs", "lu", "cv"});
inline constexpr auto kStoreCacheNames = std::to_array<std::string_view>({"", "wb", "cg", "cs", "wt"});

// What the compiler knows of the GPU.
struct Target {
  u32 max_registers = 255;          // for each thread
  u32 registers_per_core = 65536;   // for .maxntid and .minnctapersm
  u32 free_registers = 32;          // that a thread can have with every warp resident
  u32 register_banks = 2;           // a register's bank is its index modulo this
  bool has_uniform_path = true;     // values that are the same in every lane get a pipe and registers of their own
  bool uniform_loads = false;       // ... and global loads from such addresses are marked `is_uniform`
  bool independent_threads = true;  // a loop that may wait for another thread yields to the warp's other lanes
  std::array<u32, kUnitCount> latency{4, 4, 4, 4, 8, 18, 25, 4, 20, 10, 24, 28, 32, 90};  // by Unit

  auto operator<=>(const Target&) const = default;
};

struct CompileOptions {
  Target target;
  u32 max_registers = 0;                         // as ptxas -maxrregcount; 0: no limit but the target's
  LoadCache load_cache = LoadCache::Default;     // as -dlcm: for loads that name no operator
  StoreCache store_cache = StoreCache::Default;  // as -dscm
  bool forces_load_cache = false;                // as -flcm: `load_cache` also replaces the operator that a load names
  bool forces_store_cache = false;               // as -fscm
  // What ptxas gave this kernel on this GPU, if a binary says. It is then the budget, and the count that is reported.
  u32 known_registers = 0;
  u32 stack_bytes = 0;            // as cudaLimitStackSize: raises the room for a stack that has no bound
  bool fuse_multiply_add = true;  // as -fmad

  auto operator<=>(const CompileOptions&) const = default;
};

// The PTX as it was written, but for fused multiply-adds: what the functional executor runs.
Program compile_functional(std::shared_ptr<const Module> module, const FunctionDefinition& kernel,
                           const CompileOptions& options = {});

// Optimised, scheduled and given physical registers: what the cores run.
Program compile(std::shared_ptr<const Module> module, const FunctionDefinition& kernel, const CompileOptions& options);

}  // namespace warpline::isa
