#include "arch/cache/line_data.h"

#include <catch2/catch.hpp>

namespace warpline::arch::testing {

TEST_CASE("each slot of a cache keeps a block of bytes to itself") {
  constexpr u32 kSets = 3;
  const u32 ways = GENERATE(1, 8, 9, 64);
  Arena arena;
  PartitionArena local_arena(arena);
  LineData bytes(kSets, GENERATE(false, true), local_arena, arena);
  const auto block = [&](u32 number) { return std::span(bytes.at({number % kSets, number / kSets}), kMaxLineBytes); };
  for (u32 number = kSets * ways; number-- > 0;) std::ranges::fill(block(number), number);
  for (u32 number = 0; number < kSets * ways; ++number)
    CHECK(std::ranges::count(block(number), number) == kMaxLineBytes);
}

}  // namespace warpline::arch::testing
