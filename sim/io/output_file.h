// Results are written whole or not at all.
#pragma once

#include <filesystem>
#include <memory>
#include <ostream>
#include <string_view>

namespace warpline {

// Streams into a file without a name, which takes the place of `path` on `commit`. If that never comes, whatever was at
// `path` stays. Devices and pipes are written directly.
class OutputFile {
 public:
  // Throws InputError if `path` cannot be written, is an input, or is another OutputFile's.
  explicit OutputFile(std::filesystem::path path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  std::ostream& stream() { return stream_; }
  void write(std::string_view bytes) { stream_.write(bytes.data(), static_cast<std::streamsize>(bytes.size())); }
  // Finishes writing without yet replacing anything, so that several files can be committed together. Throws
  // InputError if any write has failed.
  void close();
  void commit();

  const std::filesystem::path& path() const { return path_; }

 private:
  class Buffer;

  int open_beside_target();
  void forget_part();
  [[noreturn]] void fail(int error) const;

  std::filesystem::path path_;
  std::filesystem::path target_;  // what `path_` leads to; empty for a device
  std::filesystem::path part_;    // the file's name between `close` and `commit`
  bool is_unnamed_ = false;
  std::unique_ptr<Buffer> buffer_;
  std::ostream stream_{nullptr};
};

void write_file(const std::filesystem::path& path, std::string_view bytes);

// Throws InputError if anything that was sent to standard output has been lost.
void check_standard_output();

}  // namespace warpline
