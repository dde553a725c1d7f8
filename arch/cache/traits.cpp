#include "arch/cache/traits.h"

namespace warpline::arch {

CacheTraits traits_of(const GpuConfig& gpu, Level level) {
  const u64 bytes = u64{gpu.cache(level).size_kib} << 10;
  switch (level) {
    case Level::L1:
      return {.level = level,
              .bytes = gpu.l1.capacity_kib ? u64{gpu.l1.capacity_kib} << 10 : bytes,
              .is_first_level = true,
              .writes_back_for = gpu.l1.local_write_back ? std::optional(Client::Local) : std::nullopt,
              .bypass = gpu.l1.bypass,
              .prefetcher = gpu.l1.prefetcher};
    case Level::Texture:
    case Level::Constant:
    case Level::Instruction: return {.level = level, .bytes = bytes, .is_first_level = true};
    case Level::Colour:
    case Level::Depth: return {.level = level, .bytes = bytes, .writes_back_for = Client::Pixel};
    case Level::Attribute:
    case Level::ClusterConstant: return {.level = level, .bytes = bytes};
    case Level::Mid: return {.level = level, .bytes = bytes, .counts_other_clients_apart = true};
    case Level::L2:
      return {.level = level,
              .bytes = bytes / gpu.l2.slices,
              .counts_other_clients_apart = true,
              .is_point_of_coherence = true,
              .texture_only = gpu.l2.texture_only,
              .writes_make_copies = gpu.l2.writes_make_copies,
              .fills_on_write_back = gpu.l2.fill_on_write_back,
              .dirty_ways = gpu.l2.dirty_ways,
              .partial_ways = gpu.l2.partial_ways,
              .write_queue_cycles = gpu.l2.write_queue_cycles,
              .partial_write_cycles = gpu.l2.partial_write_cycles,
              .partial_sector_cycles = gpu.l2.partial_sector_cycles,
              .rewrite_cycles = gpu.l2.rewrite_cycles,
              .atomic_cycles = gpu.l2.atomic_cycles,
              .merged_read_cycles = gpu.crossbar.merged_read_cycles};
    case Level::L3: break;
  }
  return {.level = level, .bytes = bytes / gpu.dram.channels, .counts_other_clients_apart = true};
}

}  // namespace warpline::arch
