// Compiles a kernel `k(in, out)` in both ways, and runs the results on the functional executor.
#pragma once

#include <algorithm>
#include <catch2/catch.hpp>
#include <span>

#include "test/isa/run_ptx.h"
#include "test/support/random_kernel.h"

namespace warpline::isa::testing {

struct Lowering {
  Program program;
  PtxRun as_written, lowered;

  size_t count(std::string_view opcode) const { return std::ranges::count(program.code, opcode, &Instruction::name); }
  size_t count(Kind kind, Space space) const {
    return count_if([&](const Instruction& in) { return in.kind == kind && in.space == space; });
  }
  size_t count(Unit unit) const { return std::ranges::count(program.code, unit, &Instruction::unit); }
  // The instructions from the top of the first loop to its branch.
  std::span<const Instruction> loop() const {
    for (const Instruction& in : program.code) {
      if (in.kind == Kind::Branch && &program.code[in.targets[0]] <= &in)
        return {&program.code[in.targets[0]], &in + 1};
    }
    return {};
  }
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

  const std::vector<Texture> textures{{.address = in.address, .type = Type::U32, .width = kernel.in_words}};

  const auto run = [&](const Program& program) {
    std::memset(out.host, 0, out.bytes);
    Launch launch{.program = &program,
                  .grid = {kernel.blocks},
                  .block = {kernel.threads},
                  .memory = &memory,
                  .parameter_base = parameters.address,
                  .max_cycles = 10'000'000};
    launch.textures = &textures;
    launch.prepare();
    PtxRun result{.out = std::vector<u32>(kernel.out_words), .instructions = run_functional(launch).instructions};
    std::memcpy(result.out.data(), out.host, out.bytes);
    return result;
  };
  Lowering result{.program = compile(module, module->kernel_named("k"), options)};
  result.lowered = run(result.program);
  result.as_written = run(compile_functional(module, module->kernel_named("k")));
  return result;
}

// `body` finds its thread's number in %t, the buffer `in` (4096 words) in %in, that thread's word
// of it in %x and its address in %mine, and the block's size in %n. What it leaves in %r0 is the thread's result.
inline std::string kernel_of(const std::string& body, const std::string& directives = "",
                             const std::string& globals = "") {
  return ".version 8.5 .target sm_90 .address_size 64 " + globals + " .entry k(.param .u64 in, .param .u64 out) " +
         directives +
         " { .reg .pred %p<8>; .reg .b32 %t, %n, %x, %r<300>; .reg .b64 %in, %out, %mine, %d<8>; .reg .f32 %f<8>;"
         "ld.param.u64 %in, [in]; ld.param.u64 %out, [out]; mov.u32 %t, %tid.x; mov.u32 %n, %ntid.x; mov.u32 %r0, 0;"
         "mad.wide.u32 %mine, %t, 4, %in; ld.global.u32 %x, [%mine];\n" +
         body + "\nmad.wide.u32 %d0, %t, 4, %out; st.global.u32 [%d0], %r0; ret; }";
}

// Two warps run it.
inline Lowering lower_body(const std::string& body, const CompileOptions& options = {},
                           const std::string& directives = "", const std::string& globals = "") {
  Lowering result = lower_and_run({kernel_of(body, directives, globals), 1, 64, 4096, 128}, options);
  CHECK(result.lowered.out == result.as_written.out);
  CHECK(result.lowered.instructions == result.as_written.instructions);
  return result;
}

// `pattern` once for each number from `first` to `last`, which is its {0}; {1} is four times that.
inline std::string for_each_number(u32 first, u32 last, std::string_view pattern) {
  std::string text;
  for (u32 number = first; number <= last; ++number) text += fmt::format(fmt::runtime(pattern), number, 4 * number);
  return text;
}

}  // namespace warpline::isa::testing
