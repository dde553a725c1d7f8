#include "arch/core/cache_hints.h"

namespace warpline::arch {
namespace {

Priority inner_priority(const isa::Instruction& in) {
  if (in.has("cs") || in.has("lu") || in.has("L1::evict_first")) return Priority::EvictFirst;
  if (in.has("L1::evict_last")) return Priority::EvictLast;
  return in.has("L1::evict_unchanged") ? Priority::Unchanged : Priority::Normal;
}

Priority outer_priority(const isa::Instruction& in) {
  if (in.has("cs") || in.has("lu") || in.has("L2::evict_first")) return Priority::EvictFirst;
  if (in.has("L2::evict_last")) return Priority::EvictLast;
  return in.has("L2::evict_unchanged") ? Priority::Unchanged : Priority::Normal;
}

}  // namespace

bool reaches_beyond_block(const isa::Instruction& in) { return !in.has("cta") && in.space != isa::Space::Shared; }

Hints global_hints(const isa::Instruction& in, const GpuConfig& config) {
  Hints hints{};
  hints.inner = inner_priority(in);
  hints.outer = outer_priority(in);
  hints.fetch_bytes = in.has("L2::128B") || in.has("L2::256B") ? kMaxLineBytes : in.has("L2::64B") ? 64 : 0;
  hints.is_strong = in.has("cv") || (in.is_strong() && reaches_beyond_block(in));
  hints.drops_line = in.has("cv");
  hints.only_if_present = in.has("L1::no_allocate");
  const bool asks_for_l1 =
      in.has("ca") || in.has("nc") || in.has("L1") || in.kind == isa::Kind::Texture || in.space == isa::Space::Constant;
  const bool only_l2 = in.has("cg") || (in.kind == isa::Kind::Prefetch && in.has("L2"));
  if (hints.is_strong || only_l2 || (!asks_for_l1 && !config.l1.caches_global_loads)) hints.around = kIncoherentLevels;
  return hints;
}

// The L1 may hold the only copy of local memory, so nothing goes around it: such a line is the first to leave instead.
Hints local_hints(const isa::Instruction& in) {
  const bool unwanted = in.has("cg") || in.has("cv") || in.has("L1::no_allocate");
  Hints hints{};
  hints.inner = unwanted ? Priority::EvictFirst : inner_priority(in);
  hints.outer = outer_priority(in);
  return hints;
}

}  // namespace warpline::arch
