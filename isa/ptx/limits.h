// How much PTX the reader accepts. docs/ptx.md lists these for users.
#pragma once

#include "isa/base/lanes.h"

namespace warpline::isa {

constexpr u64 kMaxPtxBytes = 64 << 20;
constexpr u32 kMaxNesting = 64;
constexpr u32 kMaxDeclaredRegisters = 1 << 20;
constexpr u32 kMaxModuleRegisters = 1024;  // declarations outside functions
constexpr u32 kMaxAlignment = 1 << 23;
constexpr u32 kMaxStatements = 1'000'000;
constexpr u32 kMaxExpansion = 200'000;  // operations beyond two for each statement
constexpr u32 kMaxTargets = 1'000'000;
constexpr u32 kMaxOperandItems = 4096;
constexpr u32 kMaxSymbols = 200'000;
constexpr u64 kMaxVariableBytes = u64{16} << 30;
constexpr u64 kMaxInitialiserBytes = 64 << 20;
constexpr u32 kMaxLocalBytes = 512 << 10;
constexpr u32 kMaxSharedBytes = 16 << 20;
constexpr u32 kRecursionStackBytes = 16 << 10;

}  // namespace warpline::isa
