// A result must not replace what it came from, so a command keeps a list of the files that it has read.
#pragma once

#include <filesystem>

namespace warpline {

// While this exists, every file that `open_input` opens is protected from OutputFile.
class InputProtection {
 public:
  InputProtection();
  InputProtection(const InputProtection&) = delete;
  InputProtection& operator=(const InputProtection&) = delete;
  ~InputProtection();
};

// For what another program reads on our behalf. Anything but a regular file is passed over.
void protect_input(const std::filesystem::path& path);
// Protects the headers that a compiler has listed in `rule`, given `-MD -MF rule`.
void protect_dependencies(const std::filesystem::path& rule);

// Throws InputError if `path` leads to a protected file, by whatever name.
void check_output_path(const std::filesystem::path& path);

}  // namespace warpline
