#include "sim/io/stream_pipe.h"

#include <fcntl.h>
#include <unistd.h>

namespace warpline {

StreamPipe::StreamPipe(std::string name, std::ostream& out) : name_(std::move(name)) {
  if (pipe2(ends_.data(), O_CLOEXEC) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
  std::filesystem::create_symlink("/proc/self/fd/" + std::to_string(ends_[1]), path());
  copier_ = std::thread([from = ends_[0], &out] {
    std::array<char, 1 << 16> chunk;
    for (ssize_t size = 0; (size = read(from, chunk.data(), chunk.size())) > 0 || (size < 0 && errno == EINTR);) {
      if (size > 0) out.write(chunk.data(), size);
    }
  });
}

void StreamPipe::finish() {
  if (!copier_.joinable()) return;
  close(ends_[1]);
  copier_.join();
  close(ends_[0]);
}

}  // namespace warpline
