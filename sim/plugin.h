// Shared libraries of policies: see docs/extending.md.
#pragma once

#include <filesystem>

namespace warpline {

// Its static objects register its policies, so this must come before any GPU that names them is loaded. The library
// stays loaded. Throws InputError; but if those objects throw, the process ends with a message and status 2.
void load_plugin(const std::filesystem::path& file);

}  // namespace warpline
