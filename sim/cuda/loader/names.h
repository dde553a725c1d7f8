#pragma once

namespace warpline::cuda {

// Holds the folder of our libraries, for the one that the dynamic loader consults.
constexpr const char* kLibrariesVariable = "WARPLINE_LIBRARIES";

}  // namespace warpline::cuda
