#include "sim/source/front_end.h"

#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "isa/base/errors.h"
#include "isa/ptx/limits.h"
#include "sim/io/files.h"
#include "sim/io/process.h"
#include "sim/source/compiler.h"
#include "sim/source/opencl.h"
#include "sim/source/shaders.h"

namespace warpline {

namespace fs = std::filesystem;

namespace {

// nvcc passes its input's real path through a shell of its own, so it is given a file that includes the source.
CommandLine nvcc_for_cuda(const fs::path& nvcc, const fs::path& source, const fs::path& scratch) {
  fs::create_directory_symlink(fs::absolute(source).parent_path(), scratch / "folder");
  fs::create_symlink(fs::absolute(source), scratch / "warpline_source.cu");
  write_file(scratch / "main.cu", "#include \"warpline_source.cu\"\n");
  return {nvcc, "-ptx", "-arch=compute_90", "-lineinfo", "-I", scratch / "folder"};
}

void replace_all(std::string& text, const std::string& from, const std::string& to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
}

std::string compile_cuda(const fs::path& source, const CommandLine& options) {
  const TemporaryFolder scratch;
  std::string input = fs::absolute(source);
  CommandLine command;
  if (const std::optional<fs::path> nvcc = find_program({"nvcc"})) {
    command = nvcc_for_cuda(*nvcc, source, scratch.path());
    input = scratch.path() / "main.cu";
  } else {
    command = clang_for_cuda(scratch.path());
    command.insert(command.end(), {"--cuda-device-only", "-gline-tables-only", "-S"});
  }
  command.insert(command.end(), options.begin(), options.end());
  command.push_back(input);

  const auto with_real_names = [&](std::string text) {
    const fs::path absolute = fs::absolute(source).lexically_normal();
    std::string name = absolute, folder = absolute.parent_path();
    for (std::string* part : {&name, &folder}) std::ranges::replace(*part, '"', '\'');
    replace_all(text, scratch.path() / "warpline_source.cu", name);
    replace_all(text, scratch.path() / "folder", folder);
    return text;
  };
  try {
    const CompilerOutput output = run_compiler(command, source);
    std::cerr << with_real_names(output.warnings);
    return with_real_names(output.text);
  } catch (const InputError& error) {
    throw InputError(with_real_names(error.what()));
  }
}

}  // namespace

fs::path find_clang() {
  const std::optional<fs::path> clang = find_program({"clang-19", "clang-18", "clang-17", "clang-16", "clang"});
  if (!clang) throw InputError("compiling this source needs clang (see docs/install.md); PTX needs no compiler");
  return *clang;
}

bool is_source_file(const fs::path& file) {
  const std::string ending = lower_case(file.extension().string());
  return ending == ".ptx" || ending == ".cu" || ending == ".cl" || is_compute_shader(file);
}

CommandLine clang_for_cuda(const fs::path& scratch) {
  write_preludes(scratch);
  // What a kernel's file usually includes from the toolkit is all in the prelude.
  for (const char* name :
       {"cuda.h", "cuda_runtime.h", "cuda_runtime_api.h", "device_launch_parameters.h", "vector_types.h"}) {
    write_file(scratch / name, "");
  }
  return {find_clang(),
          "-x",
          "cuda",
          "--cuda-gpu-arch=sm_80",
          "--cuda-path=/nonexistent",
          "-nocudainc",
          "-nocudalib",
          "-Xclang",
          "-target-feature",
          "-Xclang",
          "+ptx70",
          "-std=c++17",
          "-isystem",
          scratch,
          "-include",
          scratch / "cuda_prelude.h",
          "-O3"};
}

PtxText read_source(const fs::path& source, const std::vector<std::string>& defines,
                    const std::set<std::string>& kernels) {
  if (is_compute_shader(source)) return {source.string() + ".ptx", compile_compute_shader(source, defines, kernels)};
  const std::string ending = lower_case(source.extension().string());
  if (ending == ".cu" || ending == ".cl") {
    open_input(source);
    CommandLine options;
    for (const std::string& define : defines) options.push_back("-D" + define);
    if (ending == ".cu") return {source.string() + ".ptx", compile_cuda(source, options)};
    const OpenClProgram program = compile_opencl(source, options);
    std::cerr << program.warnings;
    return {source.string() + ".ptx", program.ptx};
  }
  if (ending != ".ptx")
    throw InputError(quote(source.filename().string()) +
                     " must end in .ptx, .cu or .cl, or for a shader .comp, .glsl, .hlsl or .spv");
  if (!defines.empty()) throw InputError("'defines' needs a .cu or .cl source, or a shader");
  return {source.lexically_normal(), read_text(source, isa::kMaxPtxBytes)};
}

}  // namespace warpline
