#include "sim/explain/check/missing_barriers.h"

#include <fmt/format.h>

#include "arch/protocol/masks.h"
#include "isa/base/errors.h"
#include "sim/explain/check/byte_masks.h"
#include "sim/explain/text.h"

namespace warpline::explain {

void MissingBarriers::drawn(const arch::WriteEvent& event) {
  Pixels& pixels = segments_[event.request.address];
  pixels.bytes |= event.bytes;
  pixels.pass = passes_.size();
  arch::copy_bytes(pixels.data.data(), event.data, event.bytes);
}

void MissingBarriers::forget(u64 address, u64 bytes) {
  if (bytes / arch::kSegmentBytes > segments_.size()) {
    std::erase_if(segments_, [&](const auto& entry) { return entry.first - address < bytes; });
    return;
  }
  for (u64 at = address - address % arch::kSegmentBytes; at < address + bytes; at += arch::kSegmentBytes)
    segments_.erase(at);
}

// An invalidation counts only once the pixels have left the back ends, or old lines could be fetched again.
std::vector<std::string_view> MissingBarriers::steps_missing_after(size_t pass, const arch::GpuConfig& gpu) const {
  const auto later = std::span(passes_).subspan(pass);
  const auto flush = std::ranges::find_if(later, [](const auto& each) { return each.second.flush_rops; });
  const auto lacks = [&](bool arch::PassBarrier::* step) {
    return arch::full_barrier(gpu).*step && std::none_of(flush == later.end() ? later.begin() : flush, later.end(),
                                                         [&](const auto& each) { return each.second.*step; });
  };
  std::vector<std::string_view> steps;
  if (flush == later.end()) steps.emplace_back("flush_rops");
  if (lacks(&arch::PassBarrier::invalidate_l1)) steps.emplace_back("invalidate_l1");
  if (lacks(&arch::PassBarrier::invalidate_l2)) steps.emplace_back("invalidate_l2");
  // The L1s have then been filled again from an L2 that was invalidated only later.
  if (steps.empty()) steps.emplace_back("invalidate_l1");
  return steps;
}

bool MissingBarriers::judge(const arch::ReadEvent& event, const isa::Launch& launch, const arch::GpuConfig& gpu,
                            Findings& findings) {
  if (segments_.empty()) return false;
  const auto found = segments_.find(event.request.address);
  if (found == segments_.end()) return false;
  const Pixels& pixels = found->second;
  arch::ByteMask used = event.bytes & pixels.bytes;
  while (used && event.data[first_byte_of(used)] == pixels.data[first_byte_of(used)]) used &= used - 1;
  if (!used || pixels.pass == passes_.size()) return true;

  const isa::Program& program = *launch.program;
  findings.add(Finding::Kind::MissingBarrier, program, event.request.origin, pixels.pass, [&](Finding& finding) {
    const std::string pass = "pass " + quote(passes_[pixels.pass].first);
    const std::vector<std::string_view> steps = steps_missing_after(pixels.pass, gpu);
    const std::string_view cause = steps[0] == "flush_rops" ? "the new ones were still in a back end's cache"
                                   : steps[0] == "invalidate_l1"
                                       ? "a cache before the L2 still held the old ones"
                                       : "the back ends write around the L2, which still held the old ones";
    finding.summary =
        fmt::format("At cycle {} a read of {} did not get the pixels that {} drew: {}.", with_commas(event.issued),
                    one_line(launch.memory->find(event.request.address)->name), pass, cause);
    finding.parties = {party_at(program, event.request.origin, "read", fmt::format("core {}", event.request.core)),
                       Party{"written", pass}};
    finding.cure = fmt::format("add {} to the barrier of {}, or leave the key out for all that {} needs.",
                               fmt::join(steps, " and "), pass, gpu.name);
  });
  return true;
}

}  // namespace warpline::explain
