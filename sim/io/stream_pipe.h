// A file name for a library that insists on one. What is written there comes out on a stream.
#pragma once

#include <array>
#include <thread>

#include "sim/io/files.h"

namespace warpline {

class StreamPipe {
 public:
  // Nothing else may use `out` until `finish`.
  StreamPipe(std::string name, std::ostream& out);
  StreamPipe(const StreamPipe&) = delete;
  StreamPipe& operator=(const StreamPipe&) = delete;
  ~StreamPipe() { finish(); }

  std::filesystem::path path() const { return folder_.path() / name_; }
  // Waits for the last bytes. The library must have closed the file.
  void finish();

 private:
  TemporaryFolder folder_;
  std::string name_;
  std::array<int, 2> ends_{};
  std::thread copier_;
};

}  // namespace warpline
