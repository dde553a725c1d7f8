#include "isa/compile.h"

#include "isa/lower/passes.h"
#include "isa/ptx/kernel_reader.h"

namespace warpline::isa {
namespace {

using namespace lower;

// What decides results and counts, and so is the same for both executors.
Kernel read_and_fuse(std::shared_ptr<const Module> module, const FunctionDefinition& definition) {
  Kernel kernel = read_kernel(std::move(module), definition);
  for (Function& function : kernel.functions) {
    simplify_branches(function);
    fuse_multiply_adds(function);
  }
  return kernel;
}

}  // namespace

Program compile_functional(std::shared_ptr<const Module> module, const FunctionDefinition& definition) {
  Kernel kernel = read_and_fuse(std::move(module), definition);
  mark_spin_loops(kernel);
  number_variables(kernel);
  return assemble(std::move(kernel));
}

Program compile(std::shared_ptr<const Module> module, const FunctionDefinition& definition, const CompileOptions&) {
  Program program = compile_functional(std::move(module), definition);
  program.registers_per_thread = 32;
  return program;
}

}  // namespace warpline::isa
