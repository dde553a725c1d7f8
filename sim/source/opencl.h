// From OpenCL C 1.2 to PTX, with clang and libclc.
#pragma once

#include <map>

#include "isa/base/lanes.h"
#include "sim/source/compiler.h"

namespace warpline {

struct OpenClProgram {
  // What an argument points to, as clang numbers it. `Private` is a value.
  enum class Space : u8 { Private, Global, Constant, Local };

  std::string ptx, warnings;
  std::map<std::string, std::vector<Space>> arguments;  // by kernel
};

// `options` are clang's. Throws InputError with the compiler's messages.
OpenClProgram compile_opencl(const std::filesystem::path& source, const CommandLine& options);

}  // namespace warpline
