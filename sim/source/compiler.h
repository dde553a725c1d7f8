// Running a compiler for its output.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace warpline {

using CommandLine = std::vector<std::string>;

struct CompilerOutput {
  std::string text, warnings;
};

// Adds the output file to `command`. Throws InputError, with the compiler's messages about `source`, if it fails.
CompilerOutput run_compiler(CommandLine command, const std::filesystem::path& source);

// Writes `prelude_files()` there.
void write_preludes(const std::filesystem::path& folder);

}  // namespace warpline
