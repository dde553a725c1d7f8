// Where our libraries are, and whether a program will be able to use them.
#pragma once

#include <filesystem>

namespace warpline::cuda {

// Holds libcudart.so.12, libcudart.so.13, libcuda.so.1 and our own. It is $WARPLINE_RUNTIME, or else is found from this
// executable, built or installed.
std::filesystem::path runtime_folder();

// Throws InputError, with what to do about it, if `program` cannot run on them. Scripts pass unexamined.
void check_executable(const std::filesystem::path& program);

}  // namespace warpline::cuda
