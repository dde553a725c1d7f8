#include <catch2/catch.hpp>

#include "arch/memory/cache.h"
#include "arch/memory/partition_link.h"
#include "test/arch/bench.h"

namespace warpline::arch::testing {
namespace {

const GpuConfig& split_l2(GpuConfig& config) {
  config.l2.size_kib = 1;  // a slice is one set of four lines
  config.l2.slices = config.l2.partitions = 2;
  config.l2.write_policy = "back";
  return config;
}

// `script` is in the partition that is the home of every address, and `from_afar` in the other.
struct PartitionsBench : Bench {
  PartitionsBench() {
    script.to(home);
    from_afar.to(far);
    home.lower(memory);
    far.lower(memory);
    home.twin = &far;
    far.twin = &home;
    far.to_twin = &there;
    there.twin(home);
    back.twin(far);
    there.opposite = &back;
  }

  u64 line(u64 number) const { return base + kMaxLineBytes * number; }
  const Word& read_far(Cycle at, u64 address) {
    Word& word = from_afar.read(at, address);
    word.progress.is_far = true;
    return word;
  }
  bool has_hit(const Word& read) const { return read.answered - read.sent == config.l2.latency; }

  AddressMap map{split_l2(config)};
  Script from_afar{"from_afar", island};
  PlainMemory memory{"memory", island, bytes};
  Cache home{"home", island, {config, bytes, Level::L2, 0, &map}};
  Cache far{"far", island, {config, bytes, Level::L2, 1, &map}};
  PartitionLink there{"there", island, config.l2}, back{"back", island, config.l2};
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
  CHECK(island.counters[Counter::PeerInvalidations] == stores);
}

TEST_CASE_METHOD(PartitionsBench, "a line that is evicted from its home takes its copy with it") {
  const u64 others = GENERATE(3, 4);
  read_far(1, line(0));
  for (u64 i = 1; i <= others; ++i) script.read(1000, line(i));
  const Word& again = read_far(2000, line(0));
  run();
  CHECK(has_hit(again) == (others < 4));
}

TEST_CASE_METHOD(PartitionsBench, "the short cut for plain reads does not find a copy that has been taken") {
  const bool stores = GENERATE(false, true);
  read_far(1, line(0));
  if (stores) script.write(1000, line(0), 7);
  run();
  const Label read = Label::for_plain_read(0, line(0) / kMaxLineBytes, 1);
  CHECK(far.find_plain_read(read, far.set_of(read)) == !stores);
}

}  // namespace warpline::arch::testing
