#include "sim/io/files.h"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "isa/base/errors.h"
#include "sim/io/interrupt.h"

namespace warpline {

namespace fs = std::filesystem;

namespace {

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
  protect_input(path);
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

void copy_whole(const fs::path& from, const fs::path& to) {
  std::ifstream input = open_input(from);
  OutputFile output(to);
  for (std::array<char, 1 << 16> chunk; input && output.stream();) {
    throw_if_interrupted();
    output.write({chunk.data(), static_cast<size_t>(input.read(chunk.data(), chunk.size()).gcount())});
  }
  if (input.bad()) fail_to_read(from, std::strerror(errno));
  output.commit();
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
