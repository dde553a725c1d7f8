#include "arch/engine/pool.h"

#include <catch2/catch.hpp>
#include <set>

namespace warpline::arch::testing {
namespace {

struct alignas(64) Token {
  u64 mark = 0;
  std::shared_ptr<int> share;
};

TEST_CASE("A pool gives an object to one user at a time, and grows only when all are taken") {
  Arena arena;
  PartitionArena local_arena(arena);
  Pool<Token> pool(arena, local_arena);
  std::vector<Token*> taken;
  size_t most_taken = 0;
  for (u64 step = 1; step <= 4000; ++step) {
    const u64 dice = split_mix(7, step);
    if (dice % 16 < 7 && !taken.empty()) {
      std::swap(taken[(dice >> 8) % taken.size()], taken.back());
      taken.back()->mark = 0;
      pool.give_back(*taken.back());
      taken.pop_back();
      continue;
    }
    Token& token = pool.take();
    REQUIRE(std::exchange(token.mark, step) == 0);
    taken.push_back(&token);
    most_taken = std::max(most_taken, taken.size());
  }
  std::set<const Token*> marked;
  size_t count = 0;
  for (const Token& token : pool.all()) {
    ++count;
    if (token.mark) marked.insert(&token);
  }
  CHECK(marked == std::set<const Token*>(taken.begin(), taken.end()));
  CHECK(count < most_taken + 16);
}

TEST_CASE("A pool keeps what an object holds until the pool goes") {
  const auto share = std::make_shared<int>();
  Arena arena;
  PartitionArena local_arena(arena);
  {
    Pool<Token> pool(arena, local_arena);
    Token& token = pool.take();
    token.share = share;
    pool.take().share = share;
    pool.give_back(token);
    CHECK(share.use_count() == 3);
  }
  CHECK(share.use_count() == 1);
}

}  // namespace
}  // namespace warpline::arch::testing
