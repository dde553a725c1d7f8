#include "arch/memory/cache.h"

#include <catch2/catch.hpp>

#include "arch/memory/inlet.h"
#include "test/arch/bench.h"

namespace warpline::arch::testing {
namespace {

constexpr Cycle kHit = 20, kMiss = kHit + PlainMemory::kLatency;

struct CacheBench : Bench {
  // 1 KiB in two sets of four lines, unless a test has changed that.
  CacheBench() { config.l1.size_kib = config.l2.size_kib = 1; }

  Cache& build(Level level = Level::L1) {
    map.emplace(config);
    cache.emplace("cache", island, Cache::Role{config, bytes, level, 0, &*map});
    script.to(*cache);
    cache->lower(memory);
    return *cache;
  }

  PlainMemory memory{"memory", island, bytes};
  std::optional<AddressMap> map;
  std::optional<Cache> cache;
};

}  // namespace

TEST_CASE_METHOD(CacheBench, "a miss fetches its sector once, for every read that waits; then it hits") {
  build();
  const Word &first = script.read(1, base + 4), &second = script.read(5, base + 8);
  const Word &other_sector = script.read(200, base + 32), &again = script.read(400, base + 12);
  run();
  CHECK(std::tuple(first.value, second.value, other_sector.value, again.value) == std::tuple(1, 2, 8, 3));
  CHECK(first.answered == 1 + kMiss);
  CHECK(second.answered == 1 + kMiss);
  CHECK(other_sector.answered == 200 + kMiss);
  CHECK(again.answered == 400 + kHit);
  CHECK(memory.requests.size() == 2);
  CHECK(count(Level::L1, CacheCounter::ReadHits) == 2);
}

TEST_CASE_METHOD(CacheBench, "a store that meets a pending fill is seen by later reads, and not by earlier ones") {
  config.l1.write_allocate = GENERATE(false, true);
  config.l1.write_policy = GENERATE("through", "evict");
  const Client client = GENERATE(Client::Global, Client::Local);
  build();
  const std::array words{&script.read(1, base + 4), &script.write(2, base + 4, 77), &script.read(3, base + 4),
                         &script.read(4, base + 8), &script.read(500, base + 4)};
  for (Word* word : words) word->client = client;
  run();
  CHECK(words[0]->value == 1);
  CHECK(words[2]->value == 77);
  CHECK(words[3]->value == 2);
  CHECK(words[4]->value == 77);
}

TEST_CASE_METHOD(CacheBench, "a read that counts on written bytes does not see a later fill until that has come back") {
  config.l1.write_policy = "through";
  config.l1.write_allocate = true;
  build();
  Script other_core("other_core", island);
  other_core.to(memory);
  script.write(1, base, 7);
  Word& both = script.read(10, base);
  both.sectors = 0b11;
  both.words |= 1U << 8;
  other_core.write(15, base, 9);
  script.read(20, base + 4);
  const Word& later = script.read(500, base);
  run();
  CHECK(both.answered == 10 + kMiss);
  CHECK(std::tuple(both.value, later.value) == std::tuple(7, 9));
}

TEST_CASE_METHOD(CacheBench, "an L1 gives stale bytes until it is invalidated, or gone around") {
  build();
  script.read(1, base);
  run();
  *bytes.host(base) = 9;
  const Word& stale = script.read(1000, base);
  Word& around = script.read(1001, base);
  around.hints.around = kIncoherentLevels;
  run();
  cache->invalidate();
  const Word& fresh = script.read(2000, base);
  run();
  CHECK(std::tuple(stale.value, around.value, fresh.value) == std::tuple(0, 9, 9));
  CHECK(around.answered == 1001 + kMiss);
}

TEST_CASE_METHOD(CacheBench, "lines that borrow keep the bytes of before the loan was recalled, pending ones too") {
  const Cycle recalled_at = GENERATE(50, 500);
  build();
  Word &first = script.read(1, base + 4), &other_buffer = script.read(2, base + 4096);
  first.hints.may_borrow = other_buffer.hints.may_borrow = true;
  const Word &again = script.read(1000, base + 8), &other_again = script.read(1001, base + 4096);
  engine.longest_lead = 1;
  bool is_recalled = false;
  engine.run(1, {.between_rounds = [&] {
               if (engine.now() < recalled_at || std::exchange(is_recalled, true)) return;
               cache->stop_borrowing(BlockRange::of_bytes(base, 4096));
               *bytes.host(base + 8) = 99;
             }});
  CHECK(first.is_borrowed == (recalled_at > kMiss));
  CHECK(std::tuple(again.is_borrowed, again.value) == std::tuple(false, 2));
  CHECK(other_again.is_borrowed);
}

TEST_CASE_METHOD(CacheBench, "misses wait for a miss register, or for a way that is not pending") {
  const bool few_registers = GENERATE(false, true);
  if (few_registers) config.l1.miss_registers = 2;
  build();
  std::vector<const Word*> words(5);
  for (size_t i = 0; i < words.size(); ++i) words[i] = &script.read(1, base + 256 * i);  // all in one set
  run();
  const size_t at_once = few_registers ? 2 : 4;
  CHECK(words[at_once - 1]->answered < 10 + kMiss);
  CHECK(words[at_once]->answered > 2 * PlainMemory::kLatency);
  CHECK(words[4]->value == 256);
}

TEST_CASE_METHOD(CacheBench, "a local store stays in the L1 until its line leaves, and only its bytes go down") {
  build();
  script.write(1, base + 4, 77).client = Client::Local;
  run();
  CHECK(memory.requests.empty());
  CHECK(cache->peek(base + 4) == 77);
  for (u64 line = 1; line <= 4; ++line) script.read(1000 * line, base + 256 * line);
  const Word &stored = script.read(9000, base + 4), &neighbour = script.read(9001, base + 8);
  run();
  CHECK(count(Level::L1, CacheCounter::WriteBackSectors) == 1);
  CHECK(std::tuple(stored.value, neighbour.value) == std::tuple(77, 2));
}

TEST_CASE_METHOD(CacheBench, "the L2 keeps writes, and one that covers part of a sector holds the slice longer") {
  config.l2.partial_write_cycles = GENERATE(0, 3);
  build(Level::L2);
  script.write(1, base, 77);
  const Word& read = script.read(1, base);
  run();
  CHECK(memory.requests.empty());
  CHECK(read.value == 77);
  CHECK(read.answered == 2 + kHit + static_cast<Cycle>(config.l2.partial_write_cycles));
}

TEST_CASE_METHOD(Bench, "an inlet merges reads of one sector, up to the limit and while the first is recent") {
  config.crossbar.merge_limit = 2;
  config.crossbar.merge_cycles = 10;
  const AddressMap map(config);
  PlainMemory memory("memory", island, bytes);
  Cache slice("slice", island, {config, bytes, Level::L2, 0, &map});
  StraightBack outlet(island);
  Inlet inlet("inlet", island, {&outlet}, false);
  script.to(memory);
  slice.lower(memory);
  inlet.target(slice);
  inlet.merger.emplace(config, island.arena);
  for (const Cycle at : {1, 2, 3, 50}) {
    island.send(island.address_of(inlet), Message::carrying(script.read(kNever, base + 4), at));
  }
  run();
  CHECK(island.counters[Counter::MergedSectors] == 1);
  CHECK(count(Level::L2, CacheCounter::ReadSectors) == 3);
}

}  // namespace warpline::arch::testing
