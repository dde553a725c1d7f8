#include "arch/core/cache_control.h"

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

bool reaches_beyond_block(const isa::Instruction& in) {
  const bool reaches_cluster = in.is_access() && (in.has("cluster") || in.has("shared::cluster"));
  return !in.has("cta") && (in.space != isa::Space::Shared || reaches_cluster);
}

Priority priority_of_policy(u32 policy) {
  return policy == 1 ? Priority::EvictFirst : policy == 2 ? Priority::EvictLast : Priority::Normal;
}

CacheControl global_cache_control(const isa::Instruction& in, const GpuConfig& config) {
  CacheControl control{};
  control.inner = inner_priority(in);
  control.outer = outer_priority(in);
  control.fetch_bytes = in.has("L2::128B") || in.has("L2::256B") ? kMaxLineBytes : in.has("L2::64B") ? 64 : 0;
  control.is_strong = in.has("cv") || (in.is_strong() && reaches_beyond_block(in));
  control.invalidates_line = in.has("cv");
  control.no_allocate = in.has("L1::no_allocate");
  const bool asks_for_l1 =
      in.has("ca") || in.has("nc") || in.has("L1") || in.kind == isa::Kind::Texture || in.space == isa::Space::Constant;
  const bool only_l2 = in.has("cg") || (in.kind == isa::Kind::Prefetch && in.has("L2"));
  if (control.is_strong || only_l2 || (!asks_for_l1 && !config.l1.caches_global_loads))
    control.bypass = kIncoherentLevels;
  return control;
}

// The L1 may hold the only copy of local memory, so nothing bypasses it: such a line is the first to leave instead.
CacheControl local_cache_control(const isa::Instruction& in) {
  const bool unwanted = in.has("cg") || in.has("cv") || in.has("L1::no_allocate");
  CacheControl control{};
  control.inner = unwanted ? Priority::EvictFirst : inner_priority(in);
  control.outer = outer_priority(in);
  return control;
}

}  // namespace warpline::arch
