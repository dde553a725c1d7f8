#pragma once

#include <string_view>

namespace warpline {

// MAJOR.MINOR.PATCH
std::string_view version();

}  // namespace warpline
