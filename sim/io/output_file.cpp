#include "sim/io/output_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <iostream>
#include <set>
#include <utility>

#include "isa/base/errors.h"
#include "sim/io/inputs.h"
#include "sim/io/interrupt.h"

namespace warpline {

namespace fs = std::filesystem;

namespace {

std::set<fs::path> claimed_targets;

// A part file is .warpline-HOST-PROCESS-NUMBER.part, since a cluster's nodes share folders.
std::string part_prefix() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return fmt::format(".warpline-{}-", host.data());
}

// What a killed process left: it had closed a file but not committed it, or the file system has no unnamed files.
void remove_abandoned_parts(const fs::path& folder) {
  static fs::path last_folder;
  if (std::exchange(last_folder, folder) == folder) return;
  const std::string prefix = part_prefix();
  std::error_code ignored;
  for (fs::directory_iterator entry(folder, ignored), end; entry != end; entry.increment(ignored)) {
    const std::string name = entry->path().filename();
    if (!name.starts_with(prefix) || !name.ends_with(".part")) continue;
    const long owner = std::strtol(name.c_str() + prefix.size(), nullptr, 10);
    if (owner > 0 && kill(static_cast<pid_t>(owner), 0) != 0 && errno == ESRCH) unlink(entry->path().c_str());
  }
}

bool names_a_descriptor(const std::string& path) {
  return path.starts_with("/dev/std") || path.starts_with("/dev/fd/") || path.starts_with("/proc/self/fd/");
}

}  // namespace

// Unlike std::filebuf, it remembers the first failure and its cause, however the bytes were sent.
class OutputFile::Buffer : public std::streambuf {
 public:
  explicit Buffer(int descriptor) : descriptor_(descriptor) { setp(bytes_.begin(), bytes_.end()); }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() override {
    if (descriptor_ >= 0) close();
  }

  // These two return the error's number, or 0.
  int link_as(const fs::path& name) const {
    const std::string self = fmt::format("/proc/self/fd/{}", descriptor_);
    return linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0 ? 0 : errno;
  }
  int close() {
    drain();
    if (::close(std::exchange(descriptor_, -1)) != 0 && !error_) error_ = errno;
    return error_;
  }

 private:
  void drain() {
    for (const char* next = pbase(); next < pptr() && !error_;) {
      const ssize_t written = ::write(descriptor_, next, pptr() - next);
      if (written < 0 && errno != EINTR) error_ = errno;
      if (written > 0) next += written;
    }
    setp(bytes_.begin(), bytes_.end());
  }
  int sync() override {
    drain();
    return error_ ? -1 : 0;
  }
  int_type overflow(int_type letter) override {
    if (sync() != 0) return traits_type::eof();
    return letter == traits_type::eof() ? 0 : sputc(traits_type::to_char_type(letter));
  }

  int descriptor_, error_ = 0;
  std::array<char, 1 << 16> bytes_;
};

OutputFile::OutputFile(fs::path path) : path_(std::move(path)) {
  check_output_path(path_);
  std::error_code ignored;
  const fs::file_status status = fs::status(path_, ignored);
  if (path_.empty()) fail(ENOENT);
  if (fs::is_directory(status) || !path_.has_filename()) fail(EISDIR);
  if (fs::exists(status) && access(path_.c_str(), W_OK) != 0) fail(errno);
  const bool is_direct = fs::is_other(status) || names_a_descriptor(path_);
  const int descriptor = is_direct ? open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC) : open_beside_target();
  if (descriptor < 0) fail(errno);
  if (!is_direct && fs::exists(status)) fchmod(descriptor, static_cast<mode_t>(status.permissions()));
  buffer_ = std::make_unique<Buffer>(descriptor);
  stream_.rdbuf(buffer_.get());
}

int OutputFile::open_beside_target() {
  static std::atomic<unsigned> count;
  std::error_code error;
  target_ = fs::weakly_canonical(fs::absolute(path_), error);  // a link stays a link
  if (error) fail(error.value());
  if (claimed_targets.contains(target_)) throw InputError(fmt::format("'{}' is named for two outputs", path_.string()));
  const fs::path folder = target_.parent_path();
  remove_abandoned_parts(folder);
  part_ = folder / fmt::format("{}{}-{}.part", part_prefix(), getpid(), count++);
  int descriptor = open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
  is_unnamed_ = descriptor >= 0;
  if (!is_unnamed_) descriptor = open(part_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);  // as on NFS
  if (descriptor < 0) fail(errno);
  claimed_targets.insert(target_);
  remove_if_killed(part_.c_str());
  return descriptor;
}

OutputFile::~OutputFile() {
  if (part_.empty()) return;
  unlink(part_.c_str());
  forget_part();
}

void OutputFile::close() {
  if (!buffer_) return;
  check_output_path(path_);  // it may have been read since
  const int link_error = is_unnamed_ ? buffer_->link_as(part_) : 0, write_error = buffer_->close();
  stream_.rdbuf(nullptr);
  buffer_.reset();
  if (write_error || link_error) fail(write_error ? write_error : link_error);
}

void OutputFile::commit() {
  close();
  if (part_.empty()) return;
  if (std::rename(part_.c_str(), target_.c_str()) != 0) fail(errno);
  forget_part();
}

void OutputFile::forget_part() {
  keep_if_killed(part_.c_str());
  claimed_targets.erase(target_);
  part_.clear();
}

void OutputFile::fail(int error) const {
  throw InputError(fmt::format("cannot write '{}': {}", path_.string(), std::strerror(error)));
}

void write_file(const fs::path& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

void check_standard_output() {
  if (!std::cout.flush() || std::ferror(stdout)) throw InputError("cannot write to standard output");
}

}  // namespace warpline
