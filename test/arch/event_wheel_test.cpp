#include "arch/engine/event_wheel.h"

#include <catch2/catch.hpp>
#include <deque>
#include <functional>

namespace warpline::arch::testing {
namespace {

using Ticks = std::vector<std::pair<Cycle, u32>>;
using Wake = std::function<void(u32 object, Cycle at)>;

// What a object does when it is ticked: it wakes a few, at once, soon, or far beyond the wheel.
struct Play {
  void tick(u32 object, Cycle now, const Wake& wake) {
    ticks.emplace_back(now, object);
    for (u64 call = 0; call < 3 && ticks.size() < 2000; ++call) {
      const u64 dice = split_mix(seed, 3 * ticks.size() + call);
      constexpr std::array<Cycle, 4> kFurthest{2, 10, 70, 400};
      wake(dice % objects, now + (dice >> 16) % kFurthest[dice >> 62]);
    }
  }

  u32 objects;
  u64 seed;
  Ticks ticks;
};

Ticks ticks_by_search(Play play) {
  std::vector<Cycle> alarms(play.objects, 1000);
  const Wake wake = [&](u32 object, Cycle at) { alarms[object] = std::min(alarms[object], at); };
  for (Cycle now; (now = std::ranges::min(alarms)) != kNever;) {
    const std::vector<Cycle> before = alarms;
    for (u32 object = 0; object < play.objects; ++object) {
      if (before[object] != now) continue;
      alarms[object] = kNever;
      play.tick(object, now, wake);
    }
  }
  return play.ticks;
}

Ticks ticks_by_wheel(Play play) {
  struct Player final : Clocked {
    void tick() override { act(); }
    std::function<void()> act;
  };
  EventWheel alarms(*std::pmr::new_delete_resource());
  std::deque<Player> players(play.objects);
  Cycle now = 0;
  const Wake wake = [&](u32 object, Cycle at) { alarms.set(players[object], at, now); };
  for (u32 object = 0; object < play.objects; ++object) {
    players[object].act = [&, object] { play.tick(object, now, wake); };
    wake(object, 1000);
  }
  while (alarms.next() != kNever) {
    now = alarms.next();
    size_t announced = play.ticks.size();
    alarms.tick_due([&] { ++announced; });
    REQUIRE(play.ticks.back().first == now);
    REQUIRE(play.ticks.size() == announced);
  }
  return play.ticks;
}

}  // namespace

TEST_CASE("the event wheel ticks in the same order as a search for the earliest, and never rings for nobody") {
  const Play play{.objects = GENERATE(1U, 5U, 64U, 128U), .seed = GENERATE(1U, 2U, 3U)};
  CHECK(ticks_by_wheel(play) == ticks_by_search(play));
}

}  // namespace warpline::arch::testing
