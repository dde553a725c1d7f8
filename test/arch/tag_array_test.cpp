#include "arch/cache/tag_array.h"

#include <catch2/catch.hpp>

#include "arch/engine/arena.h"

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
      tags.touch(any, Priority::Normal, {});
      if (policy == "lru") way.last_use = time;
    } else if (dice % 8 == 3 && way.tag) {
      tags.remove(any);
      way.tag = 0;
    } else if (dice % 8 == 4 && way.last_use) {
      tags.entry_at(any).pinned = way.pinned = !way.pinned;
    } else {
      const Slot room = tags.make_room(0, {});
      REQUIRE(room.way == room_by_search(ways));
      if (!room.exists()) continue;
      if (ways[room.way].tag) tags.remove(room), ++evictions;
      tags.insert(room, time, Priority::Normal, {});
      ways[room.way] = {.tag = time, .last_use = time};
    }
  }
  CHECK(evictions > 100);
}

TEST_CASE("SHiP keeps the lines of an instruction that reuses them through a scan by one that does not") {
  const std::string policy = GENERATE("rrip", "ship");
  Arena arena;
  TagArray<Entry> tags({.ways = 4, .replacement = policy}, 1, arena);
  const auto hits = [&](u32 tag, u32 pc) {
    const Request request{.pc = pc};
    if (const Slot slot = tags.find(0, tag); slot.exists()) return tags.touch(slot, Priority::Normal, request), true;
    const Slot room = tags.make_room(0, request);
    if (tags.tag_at(room)) tags.remove(room);
    return tags.insert(room, tag, Priority::Normal, request), false;
  };
  u32 survivals = 0;
  for (u32 round = 0, scanned = 100; round < 20; ++round) {
    survivals += hits(1, 7);
    hits(1, 7);
    for (u32 line = 0; line < 30; ++line) hits(scanned++, 8);
  }
  CHECK(survivals == (policy == "ship" ? 19 : 0));
}

}  // namespace warpline::arch::testing
