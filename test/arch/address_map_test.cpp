#include "arch/memory/address_map.h"

#include <catch2/catch.hpp>
#include <set>

namespace warpline::arch::testing {
namespace {

constexpr u64 kBase = u64{1} << 32;

GpuConfig striped(u32 slices, u32 partitions, u32 interleave_bytes = 256) {
  GpuConfig config;
  config.l2.slices = config.dram.channels = slices;
  config.l2.partitions = partitions;
  config.l2.interleave_bytes = interleave_bytes;
  config.l2.stripe_slices = 8;
  return config;
}

}  // namespace

TEST_CASE("with stripes, a small table reaches few of a partition's slices") {
  const AddressMap map(striped(80, 2));
  const auto [bytes, reached] = GENERATE(table<u64, size_t>({{256, 1},
                                                             {1 << 10, 2},
                                                             {2 << 10, 4},
                                                             {4 << 10, 8},
                                                             {8 << 10, 8},
                                                             {16 << 10, 16},
                                                             {32 << 10, 32},
                                                             {1 << 20, 40}}));
  std::set<u32> slices;
  for (u64 address = kBase; address < kBase + bytes; address += 128) slices.insert(map.home_of(address) % 40);
  CHECK(slices.size() == reached);
}

TEST_CASE("with stripes, every stride reaches nearly all slices") {
  const AddressMap map(striped(80, 2));
  const u64 stride = GENERATE(512, 1024, 4096, 8192, 40 << 10, 160 << 10, 1 << 20);
  std::vector<u32> load(80);
  for (u64 step = 0; step < 8000; ++step) ++load[map.home_of(kBase + step * stride)];
  CHECK(std::ranges::max(load) < 150);
}

TEST_CASE("each line has a place of its own in its slice, and the places have no gaps") {
  const auto [slices, partitions] = GENERATE(table<u32, u32>({{80, 2}, {40, 2}, {24, 1}, {6, 2}}));
  const AddressMap map(striped(slices, partitions, GENERATE(128, 256, 1024, 8192)));
  constexpr u32 kRows = 512;
  std::set<std::pair<u32, u32>> places;
  u32 last_row = 0;
  for (u32 line = 0; line < slices * kRows; ++line) {
    places.emplace(map.home_of(u64{line} * 128), map.within_slice(line));
    last_row = std::max(last_row, map.within_slice(line));
  }
  CHECK(std::tuple(places.size(), places.rbegin()->first, last_row) ==
        std::tuple(slices * kRows, slices - 1, kRows - 1));
}

}  // namespace warpline::arch::testing
