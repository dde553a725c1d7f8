#include "sim/explain/check/read_only_loads.h"

#include <fmt/format.h>

#include "sim/explain/check/byte_masks.h"
#include "sim/explain/text.h"

namespace warpline::explain {
namespace {

bool is_read_only_load(const isa::Instruction& in) { return in.kind == isa::Kind::Load && in.has("nc"); }

}  // namespace

void ReadOnlyLoads::begin_launch(const arch::Occupancy&) {
  has_read_only_loads_ = std::ranges::any_of(program().code, is_read_only_load);
}

void ReadOnlyLoads::accessed(const arch::AccessEvent& event) {
  const bool is_write = event.in.kind == isa::Kind::Store || event.in.kind == isa::Kind::Atomic;
  if (!has_read_only_loads_ || !(is_write || is_read_only_load(event.in))) return;
  const u64 warp = event.warp.block->number * launch().warps_per_block() + event.warp.index;
  for_each_global_block(event.access,
                        [&](u64 block, arch::ByteMask bytes) { add(block, {bytes, warp, event.in.origin, is_write}); });
}

void ReadOnlyLoads::add(u64 block, const Use& now) {
  std::vector<Use>& uses = blocks_[block];
  Use* same = nullptr;
  for (Use& earlier : uses) {
    // Warps that use different bytes stay apart, so that each can update its own.
    if (earlier.origin == now.origin && (earlier.warp == now.warp || earlier.bytes & now.bytes)) same = &earlier;
    const arch::ByteMask common = earlier.bytes & now.bytes;
    if (!common || earlier.is_write == now.is_write || is_update_in_place(earlier, now)) continue;
    const Use &load = now.is_write ? earlier : now, &store = now.is_write ? now : earlier;
    ++conflicts_.try_emplace({load.origin, store.origin}, Conflict{load, store, block + first_byte_of(common)})
          .first->second.count;
  }
  if (!same) return uses.push_back(now);
  same->bytes |= now.bytes;
  if (same->warp != now.warp) same->warp = kSeveralWarps;
}

// As in x[i] = f(__ldg(&x[i])): the load comes first both as written and as run.
bool ReadOnlyLoads::is_update_in_place(const Use& earlier, const Use& now) const {
  const auto place = [&](const Use& use) { return program().origins[use.origin].position.offset; };
  return now.is_write && earlier.warp == now.warp && place(earlier) < place(now);
}

Party ReadOnlyLoads::party_of(const Use& use) const {
  const u32 warps = launch().warps_per_block();
  return party_at(program(), use.origin, use.is_write ? "written" : "read",
                  use.warp == kSeveralWarps ? "several warps"
                                            : fmt::format("warp {} of block {}", use.warp % warps, use.warp / warps));
}

void ReadOnlyLoads::end_launch(const arch::LaunchResult&) {
  for (const auto& entry : conflicts_) {
    const Conflict& conflict = entry.second;
    const Party store = party_of(conflict.store);
    const auto is_its_effect = [&](const Finding& finding) {
      return finding.kind == Finding::Kind::StaleRead && finding.parties[1].place == store.place;
    };
    if (std::ranges::any_of(findings_.groups(), is_its_effect)) continue;  // that finding has the values too
    const auto describe = [&](Finding& finding) {
      finding.summary = fmt::format("This launch both writes {} and reads it through the read-only path.",
                                    describe_byte(*launch().memory, conflict.address));
      finding.parties = {party_of(conflict.load), store};
      finding.cure =
          "drop __ldg, .nc or const __restrict__ from this load, or write the data in an earlier launch. The compiler "
          "moves a read-only load past stores and barriers.";
    };
    findings_.add(Finding::Kind::WrittenReadOnly, program(), conflict.load.origin, conflict.store.origin, describe,
                  conflict.count);
  }
  conflicts_.clear();
  blocks_.clear();
}

}  // namespace warpline::explain
