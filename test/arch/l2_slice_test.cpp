#include "arch/cache/l2_slice.h"

#include <catch2/catch.hpp>

#include "arch/cache/l2_prefetcher.h"
#include "arch/interconnect/partition_link.h"
#include "test/arch/bench.h"

namespace warpline::arch::testing {
namespace {

const GpuConfig& split_l2(GpuConfig& config, const L2Config& l2) {
  config.l2 = l2;
  config.l2.size_kib = 1;  // a slice is one set of four lines
  config.l2.slices = config.l2.partitions = 2;
  config.l2.interleave_bytes = 1 << 20;
  config.l2.slice_indexing = "modulo";
  return config;
}

// `script` is in the partition that is the home of every address, and `from_afar` in the other.
struct PartitionsBench : Bench {
  explicit PartitionsBench(const L2Config& l2 = GpuConfig().l2) : map(split_l2(config, l2)) {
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

  AddressMap map;
  Script from_afar{"from_afar", partition};
  PlainMemory memory{"memory", partition, bytes};
  L2Slice home{"home", partition, environment(0), traits_of(config, Level::L2), bytes, map};
  L2Slice far{"far", partition, environment(1), traits_of(config, Level::L2), bytes, map};
  Wires there{32, partition.counters[Busy::PartitionLinks]}, back = there;
  PartitionLink link{"link", partition, config.l2, there, back};
};

Word& write_sector(Script& script, Cycle at, u64 address) {
  Word& write = script.write(at, address, 0);
  write.words = words_in(write.sectors);
  return write;
}

struct SliceBench : Bench {
  void build() {
    slice.emplace("slice", partition, environment(), traits_of(config, Level::L2), bytes, map);
    slice->lower(memory);
  }
  void build_one_set() {
    config.l2.size_kib = 1;
    config.l2.ways = 8;
    build();
    script.to(*slice);
  }
  size_t sent(Operation operation) const { return std::ranges::count(memory.requests, operation, &Request::operation); }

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

TEST_CASE_METHOD(SliceBench, "a write takes longer for each sector that it has to merge with") {
  config.l2.partial_sector_cycles = 10;
  build();
  script.to(*slice);
  // The last has a whole first sector, and a word of two more.
  const auto [words, merges] = GENERATE(table<WordMask, u32>({{0x1, 0}, {0x0101'0101, 3}, {0x0001'01FF, 1}}));
  std::vector<const Word*> reads;
  for (const Cycle at : {1, 101}) {
    Word& write = script.write(at, base, 77);
    write.words = words;
    write.sectors = sectors_of_words(words);
    reads.push_back(&script.read(at, base));
  }
  run();
  CHECK(reads[1]->answered - reads[0]->answered == 100 + 10 * merges);
}

TEST_CASE("a write of whole sectors can leave a copy in the writer's partition, which a store at home takes away") {
  L2Config l2 = GpuConfig().l2;
  l2.writes_make_copies = GENERATE(false, true);
  PartitionsBench bench(l2);
  for (const u64 line : {0, 1}) write_sector(bench.from_afar, 1, bench.line(line));
  bench.from_afar.write(1, bench.line(2), 7);
  bench.script.write(1000, bench.line(1), 7);
  const Word& whole = bench.read_far(2000, bench.line(0));
  const Word &overwritten = bench.read_far(3000, bench.line(1)), &partial = bench.read_far(4000, bench.line(2));
  bench.run();
  CHECK(bench.has_hit(whole) == l2.writes_make_copies);
  CHECK_FALSE((bench.has_hit(overwritten) || bench.has_hit(partial)));
}

TEST_CASE("a write to a line whose last write is still crossing holds its slice longer") {
  L2Config l2 = GpuConfig().l2;
  l2.rewrite_cycles = 10;
  PartitionsBench bench(l2);
  const auto [gap, line] = GENERATE(std::pair(5U, 0U), std::pair(5U, 1U), std::pair(200U, 0U));
  bench.read_far(1, bench.line(2));
  bench.from_afar.write(1000, bench.line(0), 7);
  bench.from_afar.write(1000 + gap, bench.line(line), 7);
  const Word& read = bench.read_far(1001 + gap, bench.line(2));
  bench.run();
  CHECK(read.answered - read.sent == l2.latency + (gap == 5 && line == 0 ? 10 : 0));
}

TEST_CASE_METHOD(SliceBench, "beyond the dirty lines that a set may have, the oldest are written back but stay") {
  config.l2.dirty_ways = GENERATE(2, 8);
  build_one_set();
  for (u64 line = 0; line < 5; ++line) write_sector(script, 1, base + 128 * line);
  const Word& read = script.read(1000, base);
  run();
  CHECK(read.answered - read.sent == config.l2.latency);
  REQUIRE(memory.requests.size() == (config.l2.dirty_ways == 2 ? 3 : 0));
  for (u64 line = 0; line < memory.requests.size(); ++line) CHECK(memory.requests[line].address == base + 128 * line);
}

TEST_CASE_METHOD(SliceBench, "a partly written sector is read before it is written back, early or on eviction") {
  config.l2.fill_on_write_back = GENERATE(false, true);
  const auto [ways, leaving] = GENERATE(std::pair(3U, 7U), std::pair(64U, 2U));
  config.l2.partial_ways = ways;
  build_one_set();
  for (u64 line = 0; line < 10; ++line) script.write(1, base + 128 * line, 7);
  run();
  CHECK(sent(Operation::Write) == leaving);
  CHECK(sent(Operation::Read) == (config.l2.fill_on_write_back ? leaving : 0));
}

TEST_CASE_METHOD(SliceBench, "reads go on while writes wait in their queue, until that is full") {
  config.l2.write_bytes_per_cycle = 4;
  const auto [queue, wait] = GENERATE(std::pair(0U, 32U), std::pair(100U, 4U), std::pair(10U, 22U));
  config.l2.write_queue_cycles = queue;
  build_one_set();
  for (u64 line = 0; line < 4; ++line) write_sector(script, 1, base + 128 * line);
  const Word& read = script.read(1, base);
  run();
  CHECK(read.answered == 1 + wait + config.l2.latency);
}

TEST_CASE_METHOD(SliceBench, "a transfer leaves its lines in the L2, in place of others") {
  build_one_set();
  for (u64 line = 0; line < 9; ++line) slice->warm(base + 128 * line, 15, 0, false);
  const Word &last = script.read(1, base + u64{128} * 8 + 96), &first = script.read(10, base);
  run();
  CHECK(last.answered - last.sent == config.l2.latency);
  CHECK(first.answered - first.sent > PlainMemory::kLatency);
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
