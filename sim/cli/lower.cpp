#include <fmt/format.h>

#include <iostream>
#include <set>

#include "sim/cli/run_flags.h"
#include "sim/source/front_end.h"
#include "sim/workload/runner.h"

namespace warpline::cli {
namespace {

void print_program(const isa::Program& program) {
  std::cout << fmt::format("// {}: {} instructions, {} registers, {} bytes of shared and {} of local memory\n",
                           isa::demangle(program.name()), program.code.size(), program.registers_per_thread,
                           program.static_shared_bytes, program.local_bytes);
  for (size_t pc = 0; pc < program.code.size(); ++pc) {
    const isa::Instruction& in = program.code[pc];
    std::cout << fmt::format("{:5}  {:<60} // {}\n", pc, isa::disassemble(in, program.constants),
                             program.describe_origin(in.origin));
  }
}

// A source file by itself stands for a workload that launches each of its kernels.
Workload workload_of(const std::filesystem::path& file) {
  if (!is_source_file(file)) return load_workload(file);
  PtxText ptx = read_source(file);
  return {.ptx_name = std::move(ptx.name), .ptx = std::move(ptx.text)};
}

}  // namespace

int lower_command(const Words& words) {
  Flags flags("lower WORKLOAD.yaml|SOURCE [FLAGS]",
              "Prints the code that the cores run, with the line that each instruction came from.");
  Words files, kernels;
  RunFlags run;
  bool wants_ptx = false;
  u64 max_registers = 0;
  flags.operands("WORKLOAD.yaml or SOURCE", files, 1, 1);
  flags.add("kernel", "NAME", kernels, "only this kernel; may be repeated");
  flags.add("max-registers", "N", max_registers, "in place of the workload's max_registers", 1, 1024);
  flags.add("ptx", wants_ptx, "print the PTX instead: what a .cu or .cl source compiled to");
  run.add_gpu_flags(flags);
  if (!flags.parse(words)) return 0;

  Workload workload = workload_of(files[0]);
  if (wants_ptx) {
    std::cout << workload.ptx;
    return 0;
  }
  if (max_registers) workload.max_registers = max_registers;
  Device device(run.load_gpu());
  const ModuleHandle module = device.load_module(workload.ptx_name, workload.ptx);
  std::vector<LaunchSpec> launches = workload.launches;
  if (!kernels.empty()) launches.clear();
  for (const std::string& name : kernels) launches.push_back({.kernel = name});
  if (launches.empty()) {
    for (const isa::FunctionDefinition& function : module->functions) {
      if (function.is_kernel && function.body) launches.push_back({.kernel = function.name});
    }
  }
  std::set<const isa::Program*> printed;
  for (const LaunchSpec& launch : launches) {
    const auto program = device.compile(find_kernel(module, launch.kernel), launch_options(workload, launch));
    if (printed.insert(program.get()).second) print_program(*program);
  }
  return 0;
}

}  // namespace warpline::cli
