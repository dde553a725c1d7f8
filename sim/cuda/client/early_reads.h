// For --check: finds a host that reads a result before it has waited for it.
//
// Between submitting work and the next wait, the pages that the work may write are protected, and the first touch of
// each is noted. It was early if its bytes stay the same until the wait, and change during it. A host that polls or
// writes has seen them change before.
#pragma once

#include "sim/cuda/client/context.h"

namespace warpline::cuda {

struct HostRead {
  static constexpr u64 kMostBytes = 32;

  bool has_changed() const { return std::memcmp(pointer_to(address), seen.data(), bytes) != 0; }

  u64 address = 0, bytes = 0;
  std::array<char, kMostBytes> seen{};
};

void watch_results_of(const Work& submitted);
// Returns the reads since the last work was submitted whose bytes have not changed.
std::vector<HostRead> stop_watching_results();
void report_if_changed(const std::vector<HostRead>& reads);

}  // namespace warpline::cuda
