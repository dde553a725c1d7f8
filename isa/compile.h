// From a kernel's PTX to a program that can run.
#pragma once

#include "isa/program.h"

namespace warpline::isa {

// As ptxas -dlcm: the cache operator of global loads that name none.
enum class LoadCache : u8 { Default, Ca, Cg };

// What the compiler knows of the GPU.
struct Target {
  u32 max_registers = 255;         // for each thread
  u32 registers_per_core = 65536;  // for .maxntid and .minnctapersm
  u32 free_registers = 32;         // that a thread can have with every warp resident
  u32 register_banks = 2;          // a register's bank is its index modulo this
  bool has_uniform_path = true;    // values that are the same in every lane get a pipe and registers of their own
  bool uniform_loads = false;      // ... and global loads from such addresses are marked `is_uniform`
  std::array<u32, kUnitCount> latency{4, 4, 4, 4, 8, 18, 25, 4, 20, 10, 24, 28, 32, 90};  // by Unit
};

struct CompileOptions {
  Target target;
  u32 max_registers = 0;  // as ptxas -maxrregcount; 0: no limit but the target's
  LoadCache load_cache = LoadCache::Default;
};

// The PTX as it was written, but for fused multiply-adds: what the functional executor runs.
Program compile_functional(std::shared_ptr<const Module> module, const FunctionDefinition& kernel);

// Optimised, scheduled and given physical registers: what the cores run.
Program compile(std::shared_ptr<const Module> module, const FunctionDefinition& kernel, const CompileOptions& options);

}  // namespace warpline::isa
