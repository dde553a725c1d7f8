// Small GPUs with random policies, as settings for any preset.
#pragma once

#include <string>
#include <vector>

#include "isa/base/lanes.h"

namespace warpline::test {

// Each is taken or left at random. Most make queues and caches tiny, so that every kind of refusal happens.
inline std::vector<std::string> random_settings(u64 seed) {
  const std::vector<std::vector<std::string>> choices{
      {"core.scheduler=loose_round_robin", "core.scheduler=two_level", "core.scheduler=greedy_then_youngest",
       "core.scheduler=warp_limit", "core.scheduler=ccws"},
      {"core.warps_per_wave=1", "core.warps_per_wave=2"},
      {"core.issue_width=2"},
      {"core.max_blocks=1"},
      {"registers.collectors=1", "registers.collectors=3"},
      {"load_store.queue=1"},
      {"load_store.max_outstanding=1", "load_store.max_outstanding=5"},
      {"load_store.coalescing=line", "load_store.coalescing=half_warp", "load_store.coalescing=split_warp"},
      {"l1.ways=1", "l1.ways=2"},
      {"l1.reserved_kib=15", "l1.reserved_kib=216", "l1.reserved_kib=16000"},
      {"l1.miss_registers=1"},
      {"l1.prefetch_lines=2"},
      {"l1.replacement=random", "l1.replacement=rrip", "l1.replacement=ship"},
      {"l1.write_policy=evict", "l1.write_policy=through"},
      {"l1.write_allocate=true", "l1.write_allocate=false"},
      {"l1.local_write_back=true", "l1.local_write_back=false"},
      {"mid.size_kib=2"},
      {"mid.write_allocate=true", "mid.merges_misses=false"},
      {"core_link.max_outstanding=1", "core_link.latency=1"},
      {"crossbar.latency=1", "crossbar.arbitration=round_robin", "crossbar.merge_limit=4"},
      {"l2.ways=1", "l2.miss_registers=1"},
      {"l2.write_policy=through", "l2.write_allocate=false", "l2.fill_on_write=true"},
      {"l2.partitions=2"},
      {"dram.queue=1"},
      {"dispatch.latency=1"},
      {"l2.texture_only=true", "core_link.request_bytes_per_cycle=2"},
      {"warp_limit.waves=1", "ccws.throttle=1000"},
      {"l1.bypass=reuse_predictor"},
      {"reuse_predictor.threshold=1"},
      {"l1.prefetcher=stride"},
      {"l2.prefetcher=stride"},
      {"l2.replacement=ship", "l2.partition_credits=1"},
      {"dispatch.scheduler=paired"},
      {"interconnect=mesh"},
      {"mesh.link_bytes_per_cycle=4"},
      {"core_link.store_buffer_lines=1", "core_link.store_buffer_lines=4"},
      {"l2.dirty_ways=1", "l2.partial_ways=1"},
      {"l2.fill_on_write_back=true"},
      {"l2.writes_make_copies=true"},
      {"l2.stripe_slices=2", "l2.write_queue_cycles=1"}};
  std::vector<std::string> settings{"cores=8",         "clusters=2",     "l2.slices=4",
                                    "dram.channels=2", "l2.size_kib=16", "l2.line_bytes=128"};
  for (size_t i = 0; i < choices.size(); ++i) {
    const u64 draw = split_mix(seed, i) % (2 * choices[i].size());
    if (draw < choices[i].size()) settings.push_back(choices[i][draw]);
  }
  return settings;
}

}  // namespace warpline::test
