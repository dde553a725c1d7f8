#include "sim/io/files.h"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <cstring>
#include <set>

#include "isa/base/errors.h"
#include "sim/io/interrupt.h"

namespace warpline {

namespace fs = std::filesystem;

namespace {

std::set<fs::path> protected_inputs;

[[noreturn]] void fail_to_read(const fs::path& path, std::string_view cause) {
  std::vector<std::string> neighbours;
  std::error_code ignored;
  if (!fs::exists(path, ignored)) {
    for (const auto& entry : fs::directory_iterator(path.has_parent_path() ? path.parent_path() : ".", ignored)) {
      neighbours.push_back(entry.path().filename());
    }
  }
  throw InputError(
      fmt::format("cannot read '{}': {}{}", path.string(), cause, near_miss(path.filename().string(), neighbours)));
}

}  // namespace

std::ifstream open_input(const fs::path& path) {
  std::error_code error;
  if (!fs::is_regular_file(path, error)) fail_to_read(path, error ? error.message() : "it is not a regular file");
  std::ifstream file(path, std::ios::binary);
  if (!file) fail_to_read(path, std::strerror(errno));
  return file;
}

std::string read_text(const fs::path& path, u64 max_bytes) {
  std::error_code error;
  const bool is_pipe = fs::is_fifo(path, error);
  std::ifstream file = is_pipe ? std::ifstream(path, std::ios::binary) : open_input(path);
  const u64 expected = is_pipe ? 0 : fs::file_size(path);
  std::string text;
  if (expected <= max_bytes) {
    text.reserve(expected);
    for (std::array<char, 1 << 16> chunk; file && text.size() <= max_bytes;) {
      text.append(chunk.data(), file.read(chunk.data(), chunk.size()).gcount());
    }
  }
  if (std::max<u64>(expected, text.size()) > max_bytes) {
    fail_to_read(path, fmt::format("a file of this kind is limited to {} MiB", max_bytes >> 20));
  }
  if (file.bad()) fail_to_read(path, std::strerror(errno));
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  return text;
}

void protect_input(const fs::path& path) {
  std::error_code ignored;
  if (fs::is_regular_file(path, ignored)) protected_inputs.insert(fs::canonical(path));
}

void check_output_path(const fs::path& path) {
  std::error_code ignored;
  if (protected_inputs.contains(fs::canonical(path, ignored))) {
    throw InputError(fmt::format("cannot write '{}': it is an input of this run", path.string()));
  }
}

OutputFile::OutputFile(fs::path path) : path_(std::move(path)), target_(path_) {
  check_output_path(path_);
  std::error_code error;
  const fs::file_status status = fs::status(path_, error);
  if (path_.empty()) fail(ENOENT);
  if (fs::is_directory(status) || !path_.has_filename()) fail(EISDIR);
  const bool names_a_descriptor = path_.string().starts_with("/dev/std") || path_.string().starts_with("/dev/fd/");
  if (fs::is_other(status) || names_a_descriptor) {
    stream_.open(path_, std::ios::binary | std::ios::app);
  } else {
    if (fs::exists(status)) target_ = fs::canonical(path_);  // a link stays a link
    static std::atomic<u32> count;
    temporary_ = fs::absolute(target_).replace_filename(fmt::format(".warpline-{}-{}.part", getpid(), count++));
    remove_if_killed(temporary_.c_str());
    stream_.open(temporary_, std::ios::binary);
  }
  if (!stream_) {
    keep_if_killed(temporary_.c_str());
    fail(errno);
  }
}

OutputFile::~OutputFile() {
  if (temporary_.empty()) return;
  unlink(temporary_.c_str());
  keep_if_killed(temporary_.c_str());
}

void OutputFile::close() {
  if (stream_.is_open()) stream_.close();
  if (!stream_) fail(errno);
}

void OutputFile::commit() {
  close();
  if (temporary_.empty()) return;
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0) fail(errno);
  keep_if_killed(temporary_.c_str());
  temporary_.clear();
}

void OutputFile::fail(int error) const {
  throw InputError(fmt::format("cannot write '{}': {}", path_.string(), std::strerror(error)));
}

void write_file(const fs::path& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

void make_folder(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (!error && access(path.c_str(), W_OK) != 0) error.assign(errno, std::generic_category());
  if (error) throw InputError(fmt::format("cannot write into '{}': {}", path.string(), error.message()));
}

TemporaryFolder::TemporaryFolder() {
  std::string name = fs::absolute(fs::temp_directory_path()) / "warpline-XXXXXX";
  if (!mkdtemp(name.data())) throw InputError(fmt::format("cannot make '{}': {}", name, std::strerror(errno)));
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace warpline
