// clBuildProgram. A program's binary is its PTX, after comments that say what PTX cannot.
#pragma once

#include <string>
#include <vector>

namespace warpline::cuda {

struct OpenClBuild {
  std::string binary, log;
  std::vector<std::string> not_modelled;  // options
};

// `folder` is the program's working folder. Throws InputError with the log.
OpenClBuild build_opencl(const std::string& source, const std::string& folder, const std::string& options);

}  // namespace warpline::cuda
