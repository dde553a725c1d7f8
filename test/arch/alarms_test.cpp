#include "arch/base/alarms.h"

#include <catch2/catch.hpp>
#include <deque>
#include <functional>

namespace warpline::arch::testing {
namespace {

using Ticks = std::vector<std::pair<Cycle, u32>>;
using Wake = std::function<void(u32 sleeper, Cycle at)>;

// What a sleeper does when it is ticked: it wakes a few, at once, soon, or far beyond the wheel.
struct Play {
  void tick(u32 sleeper, Cycle now, const Wake& wake) {
    ticks.emplace_back(now, sleeper);
    for (u64 call = 0; call < 3 && ticks.size() < 2000; ++call) {
      const u64 dice = split_mix(seed, 3 * ticks.size() + call);
      constexpr std::array<Cycle, 4> kFurthest{2, 10, 70, 400};
      wake(dice % sleepers, now + (dice >> 16) % kFurthest[dice >> 62]);
    }
  }

  u32 sleepers;
  u64 seed;
  Ticks ticks;
};

Ticks ticks_by_search(Play play) {
  std::vector<Cycle> alarms(play.sleepers, 1000);
  const Wake wake = [&](u32 sleeper, Cycle at) { alarms[sleeper] = std::min(alarms[sleeper], at); };
  for (Cycle now; (now = std::ranges::min(alarms)) != kNever;) {
    const std::vector<Cycle> before = alarms;
    for (u32 sleeper = 0; sleeper < play.sleepers; ++sleeper) {
      if (before[sleeper] != now) continue;
      alarms[sleeper] = kNever;
      play.tick(sleeper, now, wake);
    }
  }
  return play.ticks;
}

Ticks ticks_by_wheel(Play play) {
  struct Player final : Sleeper {
    void tick() override { act(); }
    std::function<void()> act;
  };
  Alarms alarms(*std::pmr::new_delete_resource());
  std::deque<Player> players(play.sleepers);
  Cycle now = 0;
  const Wake wake = [&](u32 sleeper, Cycle at) { alarms.set(players[sleeper], at, now); };
  for (u32 sleeper = 0; sleeper < play.sleepers; ++sleeper) {
    players[sleeper].act = [&, sleeper] { play.tick(sleeper, now, wake); };
    wake(sleeper, 1000);
  }
  while (alarms.next() != kNever) {
    now = alarms.next();
    size_t announced = play.ticks.size();
    alarms.ring([&] { ++announced; });
    REQUIRE(play.ticks.back().first == now);
    REQUIRE(play.ticks.size() == announced);
  }
  return play.ticks;
}

}  // namespace

TEST_CASE("the wheel of alarms ticks in the same order as a search for the earliest, and never rings for nobody") {
  const Play play{.sleepers = GENERATE(1U, 5U, 64U, 128U), .seed = GENERATE(1U, 2U, 3U)};
  CHECK(ticks_by_wheel(play) == ticks_by_search(play));
}

}  // namespace warpline::arch::testing
