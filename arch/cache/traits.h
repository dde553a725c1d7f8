// What sets one cache apart from another, beyond the settings that all have. No cache asks which level it is.
#pragma once

#include <optional>

#include "arch/request.h"

namespace warpline::arch {

struct CacheTraits {
  Level level;  // only its name: in counters, events and the masks of levels to bypass
  u64 bytes;    // the most that one instance holds
  // The data counters leave out instructions, constants, the CPU and the other partition.
  bool counts_other_clients_apart = false;

  // Of a private cache.
  bool is_first_level = false;  // the core reads straight from its lines, and all responses pass through its pipeline
  std::optional<Client> writes_back_for;  // other clients' writes go through
  std::string bypass = "none", prefetcher = "none";

  // Of a slice.
  bool is_point_of_coherence = false;  // requests read and write memory's bytes here, and atomics execute
  bool texture_only = false;
  bool writes_make_copies = false, fills_on_write_back = false;
  u32 dirty_ways = 64, partial_ways = 64, write_queue_cycles = 0;
  double partial_write_cycles = 0, partial_sector_cycles = 0;
  double rewrite_cycles = 0, atomic_cycles = 0, merged_read_cycles = 0;
};

CacheTraits traits_of(const GpuConfig& gpu, Level level);

}  // namespace warpline::arch
