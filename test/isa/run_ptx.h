// Runs a few lines of PTX on the functional executor.
#pragma once

#include <cstring>

#include "isa/base/errors.h"
#include "isa/compile.h"
#include "isa/exec/functional.h"

namespace warpline::isa::testing {

struct PtxSetup {
  u32 threads = 1, blocks = 1;
  std::string globals;  // variables and functions
  u64 max_cycles = 1'000'000;
  std::function<void(Launch&)> adjust;
  FunctionalOptions options;
};

struct PtxRun {
  std::vector<u32> out;
  std::string printed;
  u64 instructions = 0;
};

constexpr u32 kOutWords = 1024;

// A kernel whose `body` begins on line 2. It finds its thread's number in %t, the buffer `out` in %out and that
// thread's word of it in %mine; what it leaves in %r0 is stored there.
inline std::string kernel_around(const std::string& body, const std::string& globals = "") {
  return ".version 8.5 .target sm_90 .address_size 64 " + globals +
         " .entry k(.param .u64 out) { .reg .pred %p<8>; .reg .b16 %h<8>; .reg .b32 %t, %r<40>; "
         ".reg .b64 %out, %mine, %d<8>; mov.u32 %t, %tid.x; ld.param.u64 %out, [out]; "
         "mad.wide.u32 %mine, %t, 4, %out; mov.u32 %r0, 0;\n" +
         body + "\nst.global.u32 [%mine], %r0; ret; }";
}

// Reads a module and puts its variables in memory, with their initial bytes.
inline std::shared_ptr<Module> load_ptx(std::string text, GlobalMemory& memory) {
  auto module = std::make_shared<Module>("test.ptx", std::move(text));
  const Allocation bank = memory.allocate(kConstantBankBytes, "constants", GlobalMemory::kAlignment, true);
  module->constant_base = bank.address;
  for (auto& [name, variable] : module->variables) {
    if (variable.is_extern || variable.storage == Variable::Storage::Shared) continue;
    const bool is_global = variable.storage == Variable::Storage::Global;
    if (is_global) variable.address = memory.allocate(variable.bytes, "variable " + quote(name)).address;
    std::ranges::copy(variable.initial, is_global ? memory.host(variable.address) : bank.host + variable.address);
  }
  return module;
}

inline PtxRun run_module(std::string text, const PtxSetup& setup = {}) {
  GlobalMemory memory;
  const std::shared_ptr<Module> module = load_ptx(std::move(text), memory);
  const Program program = compile_functional(module, module->kernel_named("k"));
  const Allocation parameters = memory.allocate(8, "parameters", GlobalMemory::kAlignment, true);
  const Allocation out = memory.allocate(kOutWords * sizeof(u32), "buffer 'out'");
  std::memcpy(parameters.host, &out.address, 8);
  PtxRun run;
  Launch launch{.program = &program,
                .grid = {setup.blocks},
                .block = {setup.threads},
                .memory = &memory,
                .parameter_base = parameters.address,
                .max_cycles = setup.max_cycles,
                .print = [&](std::string_view line) { run.printed += line; }};
  if (setup.adjust) setup.adjust(launch);
  launch.prepare();
  run.instructions = run_functional(launch, setup.options).instructions;
  run.out.resize(kOutWords);
  std::memcpy(run.out.data(), out.host, out.bytes);
  return run;
}

inline PtxRun run_ptx(const std::string& body, const PtxSetup& setup = {}) {
  return run_module(kernel_around(body, setup.globals), setup);
}

// What one thread leaves in %r0.
inline u32 result_of(const std::string& body, const std::string& globals = "") {
  return run_ptx(body, {.globals = globals}).out[0];
}

// The message of the `Error` that a whole file ends in.
template <class Error>
std::string error_in_module(std::string text, const PtxSetup& setup = {}) {
  try {
    run_module(std::move(text), setup);
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

inline std::string complaint_about(const std::string& body, const std::string& globals = "") {
  return error_in_module<InputError>(kernel_around(body, globals));
}

inline std::string fault_in(const std::string& body, const PtxSetup& setup = {}) {
  return error_in_module<Fault>(kernel_around(body, setup.globals), setup);
}

}  // namespace warpline::isa::testing
