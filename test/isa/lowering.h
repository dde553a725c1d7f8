// Compiles a kernel `k(in, out)` in both ways, and runs the results on the functional executor.
#pragma once

#include <algorithm>

#include "test/isa/run_ptx.h"
#include "test/support/random_kernel.h"

namespace warpline::isa::testing {

struct Lowering {
  Program program;
  PtxRun as_written, lowered;

  size_t count(std::string_view opcode) const { return std::ranges::count(program.code, opcode, &Instruction::name); }
  template <class Test>
  size_t count_if(Test test) const {
    return std::ranges::count_if(program.code, test);
  }
};

inline Lowering lower_and_run(const test::RandomKernel& kernel, const CompileOptions& options = {}) {
  GlobalMemory memory;
  const std::shared_ptr<Module> module = load_ptx(kernel.ptx, memory);
  const Allocation parameters = memory.allocate(16, "parameters", GlobalMemory::kAlignment, true);
  const Allocation in = memory.allocate(kernel.in_words * sizeof(u32), "in");
  const Allocation out = memory.allocate(kernel.out_words * sizeof(u32), "out");
  std::memcpy(parameters.host, &in.address, 8);
  std::memcpy(parameters.host + 8, &out.address, 8);
  for (u64 byte = 0; byte < in.bytes; ++byte) in.host[byte] = split_mix(byte);

  const auto run = [&](const Program& program) {
    std::memset(out.host, 0, out.bytes);
    Launch launch{.program = &program, .grid = {kernel.blocks}, .block = {kernel.threads}, .memory = &memory,
                  .parameter_base = parameters.address, .max_cycles = 10'000'000};
    launch.prepare();
    PtxRun result{.out = std::vector<u32>(kernel.out_words), .instructions = run_functional(launch)};
    std::memcpy(result.out.data(), out.host, out.bytes);
    return result;
  };
  Lowering result{.program = compile(module, module->kernel_named("k"), options)};
  result.as_written = run(compile_functional(module, module->kernel_named("k")));
  result.lowered = run(result.program);
  return result;
}

}  // namespace warpline::isa::testing
