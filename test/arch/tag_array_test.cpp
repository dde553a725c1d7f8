#include "arch/memory/tag_array.h"

#include <catch2/catch.hpp>

namespace warpline::arch::testing {
namespace {

struct Entry {
  u64 unused : 63;
  bool pinned : 1;
};

struct Way {
  u32 tag = 0, last_use = 0;
  bool pinned = false;
};

u32 room_by_search(const std::vector<Way>& ways) {
  const auto wish_to_stay = [](const Way& way) { return std::pair(way.pinned, way.tag ? way.last_use : 0); };
  const auto chosen = std::ranges::min_element(ways, {}, wish_to_stay);
  return chosen->pinned ? Slot::kNoWay : chosen - ways.begin();
}

}  // namespace

TEST_CASE("a set gives out its lowest free way, or else its oldest, and never a pinned one") {
  const u32 way_count = GENERATE(1, 3, 4, 6, 20, 64);
  const std::string policy = GENERATE("lru", "fifo");
  CAPTURE(way_count, policy);
  Arena arena;
  TagArray<Entry> tags({.ways = way_count, .replacement = policy}, 1, arena);
  std::vector<Way> ways(way_count);
  u32 evictions = 0;
  for (u32 time = 1; time <= 2000; ++time) {
    const u64 dice = split_mix(way_count, time);
    const Slot any{0, static_cast<u32>(dice >> 32) % way_count};
    Way& way = ways[any.way];
    if (dice % 8 < 3 && way.tag) {
      REQUIRE(tags.find(0, way.tag).way == any.way);
      tags.touch(any, Priority::Normal);
      if (policy == "lru") way.last_use = time;
    } else if (dice % 8 == 3 && way.tag) {
      tags.remove(any);
      way.tag = 0;
    } else if (dice % 8 == 4 && way.last_use) {
      tags.entry_at(any).pinned = way.pinned = !way.pinned;
    } else {
      const Slot room = tags.make_room(0);
      REQUIRE(room.way == room_by_search(ways));
      if (!room.exists()) continue;
      if (ways[room.way].tag) tags.remove(room), ++evictions;
      tags.insert(room, time, Priority::Normal);
      ways[room.way] = {.tag = time, .last_use = time};
    }
  }
  CHECK(evictions > 100);
}

TEST_CASE("of lines that have not been used for a million requests, the oldest still goes first") {
  Arena arena;
  TagArray<Entry> tags({.ways = 3}, 1, arena);
  for (u32 tag = 1; tag <= 3; ++tag) tags.insert(tags.make_room(0), tag, Priority::Normal);
  tags.touch({0, 0}, Priority::Normal);
  for (u32 use = 0; use < 1'100'000; ++use) tags.touch({0, 2}, Priority::Normal);
  CHECK(tags.make_room(0).way == 1);
}

}  // namespace warpline::arch::testing
