// Finds reads of a render target that did not get what was last drawn there, and names what the barrier lacked.
#pragma once

#include <unordered_map>

#include "sim/explain/check/findings.h"
#include "sim/explain/watcher.h"

namespace warpline::explain {

class MissingBarriers {
 public:
  void drawn(const arch::WriteEvent& event);
  void pass_ended(const std::string& name, const arch::PassBarrier& barrier) { passes_.emplace_back(name, barrier); }
  // Someone else has written these bytes since.
  void forget(u64 address, u64 bytes);
  // Returns whether the read is of pixels that have been drawn.
  bool judge(const arch::ReadEvent& event, const isa::Launch& launch, const arch::GpuConfig& gpu, Findings& findings);

 private:
  struct Pixels {
    arch::ByteMask bytes = 0;
    size_t pass = 0;
    std::array<u8, arch::kSegmentBytes> data;
  };

  // Of the steps that this GPU needs after a pass.
  std::vector<std::string_view> steps_missing_after(size_t pass, const arch::GpuConfig& gpu) const;

  std::unordered_map<u64, Pixels> segments_;
  std::vector<std::pair<std::string, arch::PassBarrier>> passes_;
};

}  // namespace warpline::explain
