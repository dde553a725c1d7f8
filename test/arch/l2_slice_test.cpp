#include "arch/cache/l2_slice.h"

#include <catch2/catch.hpp>

#include "arch/cache/l2_prefetcher.h"
#include "arch/interconnect/partition_link.h"
#include "test/arch/bench.h"

namespace warpline::arch::testing {
namespace {

const GpuConfig& split_l2(GpuConfig& config) {
  config.l2.size_kib = 1;  // a slice is one set of four lines
  config.l2.slices = config.l2.partitions = 2;
  config.l2.interleave_bytes = 1 << 20;
  config.l2.slice_indexing = "modulo";
  return config;
}

// `script` is in the partition that is the home of every address, and `from_afar` in the other.
struct PartitionsBench : Bench {
  PartitionsBench() {
    script.to(home);
    from_afar.to(far);
    home.lower(memory);
    far.lower(memory);
    home.remote_copies(far);
    far.remote(link);
    link.home(home);
  }

  u64 line(u64 number) const { return base + kMaxLineBytes * number; }
  const Word& read_far(Cycle at, u64 address) { return from_afar.read(at, address); }
  bool has_hit(const Word& read) const { return read.answered - read.sent == config.l2.latency; }

  AddressMap map{split_l2(config)};
  Script from_afar{"from_afar", partition};
  PlainMemory memory{"memory", partition, bytes};
  L2Slice home{"home", partition, environment(0), traits_of(config, Level::L2), bytes, map};
  L2Slice far{"far", partition, environment(1), traits_of(config, Level::L2), bytes, map};
  Wires there{32, partition.counters[Busy::PartitionLinks]}, back = there;
  PartitionLink link{"link", partition, config.l2, there, back};
};

struct SliceBench : Bench {
  void build() {
    slice.emplace("slice", partition, environment(), traits_of(config, Level::L2), bytes, map);
    slice->lower(memory);
  }

  AddressMap map{config};
  PlainMemory memory{"memory", partition, bytes};
  std::optional<L2Slice> slice;
};

}  // namespace

TEST_CASE_METHOD(PartitionsBench, "a store at home takes its line's copy from the other partition, and no other") {
  const u64 stores = GENERATE(0, 1, 2);
  std::array<const Word*, 3> again{};
  for (u64 i = 0; i < 3; ++i) read_far(1, line(i));
  for (u64 i = 0; i < stores; ++i) script.write(1000, line(i), 7);
  for (u64 i = 0; i < 3; ++i) again[i] = &read_far(2000 + 1000 * i, line(i));
  run();
  for (u64 i = 0; i < 3; ++i) CHECK(has_hit(*again[i]) == (i >= stores));
  CHECK(partition.counters[Counter::PeerInvalidations] == stores);
}

TEST_CASE_METHOD(PartitionsBench, "a line that is evicted from its home takes its copy with it") {
  const u64 others = GENERATE(3, 4);
  read_far(1, line(0));
  for (u64 i = 1; i <= others; ++i) script.read(1000, line(i));
  const Word& again = read_far(2000, line(0));
  run();
  CHECK(has_hit(again) == (others < 4));
}

TEST_CASE_METHOD(SliceBench, "the L2 keeps writes, and one that covers part of a sector holds the slice longer") {
  config.l2.partial_write_cycles = GENERATE(0, 3);
  build();
  script.to(*slice);
  script.write(1, base, 77);
  const Word& read = script.read(1, base);
  run();
  CHECK(memory.requests.empty());
  CHECK(read.value == 77);
  CHECK(read.answered == 2 + config.l2.latency + static_cast<Cycle>(config.l2.partial_write_cycles));
}

TEST_CASE_METHOD(SliceBench, "the L2's prefetcher has lines fetched, so that later reads hit") {
  config.l2.prefetcher = "stride";
  config.l2.requests_per_cycle = config.l2.read_bytes_per_cycle = 1024;
  build();
  L2Prefetcher prefetcher("prefetcher", partition, environment(), bytes);
  script.to(prefetcher);
  prefetcher.lower(*slice);
  for (u64 step = 0; step < 9; ++step) script.read(200 * step, base + 640 * step);
  const Word& last = script.read(2000, base + u64{640} * 9);
  run();
  CHECK(std::tuple(last.answered - last.sent, last.value) == std::tuple(config.l2.latency, 160 * 9));
  CHECK(count(Level::L2, CacheCounter::ReadSectors) == 10);
  CHECK(count(Level::L2, CacheCounter::UsefulPrefetches) == 6);
}

}  // namespace warpline::arch::testing
