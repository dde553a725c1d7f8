#include "isa/exec/global_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <catch2/catch.hpp>
#include <utility>

#include "isa/base/errors.h"

namespace warpline::isa {
namespace {

constexpr u64 kMebibyte = 1 << 20;

u64 resident_bytes(u8* first, u64 bytes) {
  std::vector<u8> pages(bytes / getpagesize());
  REQUIRE(mincore(first, bytes, pages.data()) == 0);
  return std::ranges::count_if(pages, [](u8 page) { return page & 1; }) * u64(getpagesize());
}

TEST_CASE("memory holds its capacity and no more, beside what is hidden") {
  GlobalMemory memory(64 * kMebibyte);
  memory.allocate(100 * kMebibyte, "local memory", GlobalMemory::kAlignment, true);
  const u64 first = memory.allocate(48 * kMebibyte, "a").address;
  CHECK_THROWS_WITH(memory.allocate(17 * kMebibyte, "b"), Catch::Contains("16 of the GPU's 64 MiB are free"));
  memory.free(first);
  CHECK(memory.allocate(64 * kMebibyte, "b").address == first);
  CHECK(memory.free_bytes() == 0);
}

TEST_CASE("freed neighbours merge, and their pages go back to the host") {
  GlobalMemory memory;
  std::vector<u64> addresses;
  while (addresses.size() < 4000) {
    const Allocation& small = memory.allocate(1000, "small");
    std::fill_n(small.host, small.bytes, 1);
    addresses.push_back(small.address);
  }
  memory.allocate(1, "last");
  for (const size_t parity : {0, 1}) {
    for (size_t i = parity; i < addresses.size(); i += 2) memory.free(addresses[i]);
  }
  CHECK(resident_bytes(memory.host(addresses[0]), 4 * kMebibyte) == 0);
  CHECK(memory.describe_nearest(addresses[7]) == "inside small, which has been freed");
  CHECK(memory.allocate(5 * kMebibyte, "large").address == addresses[0]);
  CHECK_THAT(memory.describe_nearest(addresses[0] + 5 * kMebibyte), Catch::Contains("past the end of large"));
}

TEST_CASE("random allocations are zeroed and aligned, and a gap parts each from the next") {
  GlobalMemory memory;
  std::map<u64, u64> live;
  for (u64 step = 0; step < 2000; ++step) {
    const u64 draw = split_mix(1, step), bytes = split_mix(2, step) % (u64{2} << draw % 22),
              alignment = 512 << draw % 5;
    if (live.size() > draw % 40) {
      const auto victim = std::next(live.begin(), static_cast<s64>(split_mix(3, step) % live.size()));
      memory.free(victim->first);
      live.erase(victim);
      continue;
    }
    const Allocation& added = memory.allocate(bytes, "", alignment);
    REQUIRE(added.address % alignment == 0);
    for (u64 at = 0; at < bytes; at += 1 + at / 8) REQUIRE(std::exchange(added.host[at], 1) == 0);
    const auto placed = live.emplace(added.address, added.address + bytes + GlobalMemory::kAlignment).first;
    REQUIRE((placed == live.begin() || std::prev(placed)->second <= placed->first));
    REQUIRE((std::next(placed) == live.end() || placed->second <= std::next(placed)->first));
  }
}

}  // namespace
}  // namespace warpline::isa
