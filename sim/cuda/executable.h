// Where our runtime libraries are, and whether a program will be able to use them.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace warpline::cuda {

// Holds libcudart.so.12, libcudart.so.13 and libcuda.so.1. It is $WARPLINE_RUNTIME, or else is found from this
// executable, built or installed.
std::filesystem::path runtime_folder();

// Throws InputError, with what to do about it, if `program` cannot run on our runtime. Returns the library that must be
// preloaded if the program's RPATH would win over LD_LIBRARY_PATH. Scripts pass unexamined.
std::optional<std::string> check_executable(const std::filesystem::path& program);

}  // namespace warpline::cuda
