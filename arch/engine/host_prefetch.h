// Hints to the caches of the computer that runs the simulation. A GPU's state is far larger than they are, so the model
// asks for what it will soon need. Nothing named `host_prefetch` changes a result.
#pragma once

#include <cstddef>

namespace warpline::arch {

constexpr size_t kHostLineBytes = 64;

inline void host_prefetch(const void* start, size_t bytes = 1) {
  for (size_t offset = 0; offset < bytes; offset += kHostLineBytes) {
    __builtin_prefetch(static_cast<const char*>(start) + offset);
  }
  asm volatile("");  // or GCC takes the caller for a function without effects, and drops the calls to it
}

}  // namespace warpline::arch
