// Text files that the build put into the library: see cmake/embed.cmake.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace warpline {

// By file name, without its folder. `warpline_embed(TARGET NAME FILES...)` defines `const EmbeddedFiles& NAME()`.
using EmbeddedFiles = std::map<std::string, std::string_view, std::less<>>;

}  // namespace warpline
