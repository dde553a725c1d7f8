#include "sim/source/front_end.h"

#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "isa/base/errors.h"
#include "isa/ptx/limits.h"
#include "sim/io/files.h"
#include "sim/io/process.h"

namespace warpline {

namespace fs = std::filesystem;

namespace {

using CommandLine = std::vector<std::string>;

void write_preludes(const fs::path& folder) {
  for (const auto& [name, text] : prelude_files()) write_file(folder / name, text);
  // What a kernel's file usually includes from the toolkit is all in the prelude.
  for (const char* name :
       {"cuda.h", "cuda_runtime.h", "cuda_runtime_api.h", "device_launch_parameters.h", "vector_types.h"}) {
    write_file(folder / name, "");
  }
}

CommandLine clang_for_opencl(const fs::path& scratch) {
  const fs::path clang = find_clang(), prefix = clang.parent_path().parent_path();
  for (const fs::path& folder : {prefix / "lib/clc", prefix / "share/clc", fs::path("/usr/lib/clc")}) {
    const fs::path library = folder / "nvptx64--nvidiacl.bc";
    if (!fs::exists(library)) continue;
    write_preludes(scratch);
    return {clang,
            "-x",
            "cl",
            "-cl-std=CL1.2",
            "-target",
            "nvptx64-nvidia-nvcl",
            "-march=sm_80",
            "--cuda-path=/nonexistent",
            "-Wno-linker-warnings",
            "-Xclang",
            "-mlink-builtin-bitcode",
            "-Xclang",
            library,
            "-include",
            scratch / "opencl_prelude.h",
            "-O2",
            "-gline-directives-only",
            "-fno-dwarf-directory-asm",
            "-S"};
  }
  throw InputError("compiling OpenCL needs libclc, of the same version as clang; scripts/setup installs both");
}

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

std::string compile_source(const fs::path& source, bool is_cuda, const std::vector<std::string>& defines) {
  constexpr size_t kLongestMessage = 8000;
  open_input(source);
  const TemporaryFolder scratch;
  const fs::path output = scratch.path() / "output.ptx", messages = scratch.path() / "messages";
  const fs::path absolute = fs::absolute(source).lexically_normal();
  std::string input = fs::absolute(source);
  CommandLine command;
  const std::optional<fs::path> nvcc = is_cuda ? find_program({"nvcc"}) : std::nullopt;
  if (nvcc) {
    command = nvcc_for_cuda(*nvcc, source, scratch.path());
    input = scratch.path() / "main.cu";
  } else if (is_cuda) {
    command = clang_for_cuda(scratch.path());
    command.insert(command.end(), {"--cuda-device-only", "-gline-tables-only", "-S"});
  } else {
    command = clang_for_opencl(scratch.path());
  }
  for (const std::string& define : defines) command.push_back("-D" + define);
  command.insert(command.end(), {"-o", output, input});
  const int status = wait_for_process(start_process(command, messages, messages));

  const auto with_real_names = [&](const fs::path& file) {
    std::string text = read_text(file, isa::kMaxPtxBytes), name = absolute, folder = absolute.parent_path();
    for (std::string* part : {&name, &folder}) std::ranges::replace(*part, '"', '\'');
    replace_all(text, scratch.path() / "warpline_source.cu", name);
    replace_all(text, scratch.path() / "folder", folder);
    return text;
  };
  std::string said = with_real_names(messages).substr(0, kLongestMessage);
  if (status == 0) {
    std::cerr << said;
    return with_real_names(output);
  }
  while (said.ends_with('\n')) said.pop_back();
  throw InputError(
      fmt::format("{} could not compile '{}':\n{}", fs::path(command[0]).filename().string(), source.string(), said));
}

}  // namespace

fs::path find_clang() {
  const std::optional<fs::path> clang = find_program({"clang-19", "clang-18", "clang-17", "clang-16", "clang"});
  if (!clang)
    throw InputError("compiling this source needs clang, which scripts/setup installs; PTX needs no compiler");
  return *clang;
}

bool is_source_file(const fs::path& file) {
  const std::string ending = lower_case(file.extension().string());
  return ending == ".ptx" || ending == ".cu" || ending == ".cl";
}

CommandLine clang_for_cuda(const fs::path& scratch) {
  write_preludes(scratch);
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

PtxText read_source(const fs::path& source, const std::vector<std::string>& defines) {
  const std::string ending = lower_case(source.extension().string());
  if (ending == ".cu" || ending == ".cl")
    return {source.string() + ".ptx", compile_source(source, ending == ".cu", defines)};
  if (ending != ".ptx") throw InputError(quote(source.filename().string()) + " must end in .ptx, .cu or .cl");
  if (!defines.empty()) throw InputError("'defines' needs a .cu or .cl source");
  return {source.lexically_normal(), read_text(source, isa::kMaxPtxBytes)};
}

}  // namespace warpline
