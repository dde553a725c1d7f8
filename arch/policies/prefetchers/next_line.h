// Tagged next-line prefetching, which any private cache does if its `prefetch_lines` is not 0.
#pragma once

#include "arch/policies/prefetcher.h"

namespace warpline::arch {

class NextLinePrefetcher : public Prefetcher {
 public:
  explicit NextLinePrefetcher(const Context& cache) : lines_(cache.prefetch_lines), line_bytes_(cache.line_bytes) {}

  void read(const CacheAccess& access, PrefetchTarget& cache) override {
    if (access.outcome != CacheAccess::Outcome::Miss && !access.uses_prefetch) return;
    u64 address = access.request.address + u64{kSectorBytes} * std::countr_zero(access.request.sectors);
    for (u32 line = 0; line < lines_; ++line) {
      address += line_bytes_;
      if (!cache.prefetch(address - address % kSegmentBytes, sectors_of_line(address, line_bytes_))) return;
    }
  }

 private:
  u32 lines_, line_bytes_;
};

}  // namespace warpline::arch
