// Reading the user's files, and writing results whole or not at all.
#pragma once

#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

#include "isa/base/lanes.h"

namespace warpline {

// Throws InputError unless `path` is a regular file that can be read.
std::ifstream open_input(const std::filesystem::path& path);

// The file's text without a byte-order mark. A pipe will do.
std::string read_text(const std::filesystem::path& path, u64 max_bytes);

// From now on, `check_output_path` and OutputFile refuse this file: a result must not replace what it came from.
void protect_input(const std::filesystem::path& path);
void check_output_path(const std::filesystem::path& path);

// Streams into a temporary file beside `path`, which takes its place on `commit`. If that never comes, because of an
// error or Ctrl-C, the temporary file is removed and whatever was at `path` stays. Devices and pipes are written
// directly.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  std::ostream& stream() { return stream_; }
  void write(std::string_view bytes) { stream_.write(bytes.data(), static_cast<std::streamsize>(bytes.size())); }
  // Finishes writing without yet replacing anything, so that several files can be committed together.
  void close();
  void commit();

  const std::filesystem::path& path() const { return path_; }

 private:
  [[noreturn]] void fail(int error) const;

  std::filesystem::path path_, target_, temporary_;
  std::ofstream stream_;
};

void write_file(const std::filesystem::path& path, std::string_view bytes);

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
