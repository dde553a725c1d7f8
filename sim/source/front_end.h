// From a source file to PTX.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "sim/io/embedded.h"

namespace warpline {

struct PtxText {
  std::string name;  // for messages
  std::string text;
};

bool is_source_file(const std::filesystem::path& file);

// Reads a .ptx file; compiles a .cu file with nvcc, or without it with clang; compiles a .cl file with clang and
// libclc; compiles a compute shader, and if it is HLSL the entry points `kernels`. `defines` are NAME or NAME=VALUE. A
// compiler's errors become an InputError, and its warnings go to standard error.
PtxText read_source(const std::filesystem::path& source, const std::vector<std::string>& defines = {},
                    const std::set<std::string>& kernels = {});

// The newest suitable clang. Throws InputError if there is none.
std::filesystem::path find_clang();

// The start of a command that compiles CUDA without a toolkit. Writes the headers that it needs to `scratch`.
std::vector<std::string> clang_for_cuda(const std::filesystem::path& scratch);

// cuda_prelude.h and the headers it includes, which stand in for the toolkit's device-side headers, and
// opencl_prelude.h.
const EmbeddedFiles& prelude_files();

}  // namespace warpline
