#pragma once

#include <string_view>

namespace warpline {

// "0.1.0"
std::string_view version();

}  // namespace warpline
