#pragma once

#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace warpline::cuda {

// Throws if a system call has failed.
inline int checked(int result, const char* what) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), what);
  return result;
}

// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor(int number, const char* what) : number_(checked(number, what)) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(number_); }

  operator int() const { return number_; }

 private:
  int number_;
};

}  // namespace warpline::cuda
