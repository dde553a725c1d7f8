// clang's PTX lacks a kernel's attributes and a body for printf, so both are added to LLVM's text on the way.
#include "sim/source/opencl.h"

#include <fmt/format.h>

#include <sstream>

#include "isa/base/errors.h"
#include "isa/ptx/module.h"
#include "sim/io/files.h"
#include "sim/source/front_end.h"

namespace warpline {
namespace {

namespace fs = std::filesystem;

// vprintf takes generic addresses, and OpenCL's printf returns 0.
constexpr std::string_view kPrintf = R"(declare i32 @vprintf(ptr, ptr)
declare void @llvm.va_start(ptr)
define internal i32 @printf(ptr addrspace(4) %format, ...) {
  %list = alloca ptr
  call void @llvm.va_start(ptr %list)
  %arguments = load ptr, ptr %list
  %generic = addrspacecast ptr addrspace(4) %format to ptr
  call i32 @vprintf(ptr %generic, ptr %arguments)
  ret i32 0
})";

fs::path find_libclc() {
  const fs::path prefix = find_clang().parent_path().parent_path();
  for (const fs::path& folder : {prefix / "lib/clc", prefix / "share/clc", fs::path("/usr/lib/clc")}) {
    if (fs::path library = folder / "nvptx64--nvidiacl.bc"; fs::exists(library)) return library;
  }
  throw InputError("compiling OpenCL needs libclc, of the same version as clang (see docs/install.md)");
}

CommandLine clang_with(const CommandLine& options) {
  CommandLine command{find_clang(),
                      "-target",
                      "nvptx64-nvidia-nvcl",
                      "-march=sm_80",
                      "--cuda-path=/nonexistent",
                      "-O2",
                      "-S",
                      "-gline-directives-only",
                      "-fno-dwarf-directory-asm"};
  command.insert(command.end(), options.begin(), options.end());
  return command;
}

// `@name(` in a definition or a declaration.
std::string function_in(const std::string& line) {
  const size_t first = line.find('@') + 1;
  return line.substr(first, line.find('(', first) - first);
}

// The numbers of the metadata that a definition refers to as ` !kind !N`, and that a later line gives as
// `!N = !{i32 4, i32 2}`.
std::vector<u32> metadata_of(const std::string& definition, const std::string& kind, const std::string& module) {
  const size_t use = definition.find(" !" + kind + " !");
  if (use == std::string::npos) return {};
  const size_t first = module.find(fmt::format("\n!{} = ", std::stoul(definition.substr(use + kind.size() + 4))));
  const std::string node = module.substr(first, module.find('}', first) - first);
  std::vector<u32> numbers;
  for (size_t at = 0; (at = node.find("i32 ", at)) != std::string::npos;)
    numbers.push_back(std::stoul(node.substr(at += 4)));
  return numbers;
}

void refuse_missing(const std::string& function, const fs::path& source) {
  const std::string name = isa::demangle(function);
  const bool is_image = name.find("ocl_image") != std::string::npos || name.find("sampler") != std::string::npos;
  throw InputError(fmt::format("{}: {}", source.string(),
                               is_image ? "OpenCL's images and samplers are not supported; use buffers"
                                        : quote(name) + " is called, but has no body"));
}

}  // namespace

OpenClProgram compile_opencl(const fs::path& source, const CommandLine& options) {
  const TemporaryFolder scratch;
  write_preludes(scratch.path());
  CommandLine command =
      clang_with({"-x", "cl", "-cl-std=CL1.2", "-emit-llvm", "-Wno-linker-warnings", "-Xclang",
                  "-cl-ext=+cl_khr_fp16,+cl_khr_int64_base_atomics,+cl_khr_int64_extended_atomics", "-Xclang",
                  "-mlink-builtin-bitcode", "-Xclang", find_libclc(), "-cl-no-stdinc", "-include", "opencl-c.h",
                  "-isystem", scratch.path(), "-include", "opencl_prelude.h"});
  command.insert(command.end(), options.begin(), options.end());
  command.push_back(fs::absolute(source));
  const CompilerOutput llvm = run_compiler(command, source);

  OpenClProgram program{.warnings = llvm.warnings};
  std::string edited;
  std::map<std::string, std::vector<u32>> required_blocks;
  std::istringstream lines(llvm.text);
  for (std::string line; std::getline(lines, line); edited += line + '\n') {
    if (line.starts_with("declare ") && function_in(line) == "printf") {
      line = kPrintf;
    } else if (line.starts_with("declare ") && !function_in(line).starts_with("llvm.")) {
      refuse_missing(function_in(line), source);
    } else if (line.starts_with("define ") && line.find(" !kernel_arg_addr_space ") != std::string::npos) {
      std::vector<OpenClProgram::Space>& spaces = program.arguments[function_in(line)];
      for (const u32 space : metadata_of(line, "kernel_arg_addr_space", llvm.text))
        spaces.push_back(static_cast<OpenClProgram::Space>(space));
      required_blocks[function_in(line)] = metadata_of(line, "reqd_work_group_size", llvm.text);
    }
  }
  for (const char* hint : {"work_group_size_hint", "vec_type_hint"}) {
    if (llvm.text.find(fmt::format(" !{} !", hint)) == std::string::npos) continue;
    program.warnings += fmt::format("warpline: warning: {}: {} is not modelled\n", source.string(), hint);
  }

  write_file(scratch.path() / "edited.ll", edited);
  program.ptx =
      run_compiler(clang_with({"-Xclang", "-disable-llvm-passes", scratch.path() / "edited.ll"}), source).text;
  for (const auto& [kernel, block] : required_blocks) {
    const size_t entry = program.ptx.find(".entry " + kernel + "(");
    if (block.empty() || entry == std::string::npos) continue;
    const size_t end = program.ptx.find(')', entry) + 1;
    if (program.ptx.compare(end, 9, "\n.reqntid") != 0)
      program.ptx.insert(end, fmt::format(" .reqntid {}", fmt::join(block, ", ")));
  }
  return program;
}

}  // namespace warpline
