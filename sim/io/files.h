// Reading the user's files, and writing results whole or not at all.
#pragma once

#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

#include "isa/base/lanes.h"
#include "sim/io/inputs.h"
#include "sim/io/output_file.h"

namespace warpline {

// Throws InputError unless `path` is a regular file that can be read. No output will replace it: see inputs.h.
std::ifstream open_input(const std::filesystem::path& path);

// The file's text without a byte-order mark. A pipe will do.
std::string read_text(const std::filesystem::path& path, u64 max_bytes);

// Through an OutputFile.
void copy_whole(const std::filesystem::path& from, const std::filesystem::path& to);

// With its parents; it may exist already.
void make_folder(const std::filesystem::path& path);

// A new folder that is removed, with what it holds, along with this object.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace warpline
