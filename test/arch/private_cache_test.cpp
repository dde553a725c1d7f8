#include "arch/cache/private_cache.h"

#include <catch2/catch.hpp>

#include "test/arch/bench.h"

namespace warpline::arch::testing {
namespace {

constexpr Cycle kHit = 20, kMiss = kHit + PlainMemory::kLatency;

struct CacheBench : Bench {
  // 1 KiB in two sets of four lines, unless a test has changed that.
  CacheBench() { config.l1.size_kib = 1; }

  void build() {
    cache.emplace("cache", partition, environment(), traits_of(config, Level::L1), bytes, listeners);
    script.to(*cache);
    cache->lower(memory);
  }

  PlainMemory memory{"memory", partition, bytes};
  std::optional<PrivateCache> cache;
};

struct Recorder final : L1Listener {
  void accessed(const CacheAccess& access) override { outcomes.push_back(access.outcome); }
  void filled(const Request&) override { ++fills; }
  void evicted(const Eviction& line) override { evictions.emplace_back(line.address, line.owner.pc, line.was_reused); }

  std::vector<CacheAccess::Outcome> outcomes;
  u32 fills = 0;
  std::vector<std::tuple<u64, u32, bool>> evictions;
};

struct BypassAll final : Bypass {
  explicit BypassAll(const Context&) {}
  bool bypasses(const Request&, bool) override { return ++asked; }

  static inline u32 asked = 0;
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
  CHECK(count(Level::L1, CacheCounter::PresentSectors) == 1);
  CHECK(count(Level::L1, CacheCounter::MergedMissSectors) == 1);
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
  Script other_core("other_core", partition);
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

TEST_CASE_METHOD(CacheBench, "an L1 gives stale bytes until it is invalidated, or bypassed") {
  build();
  script.read(1, base);
  run();
  *bytes.host(base) = 9;
  const Word& stale = script.read(1000, base);
  Word& bypassing = script.read(1001, base);
  bypassing.control.bypass = kIncoherentLevels;
  run();
  cache->invalidate();
  const Word& fresh = script.read(2000, base);
  run();
  CHECK(std::tuple(stale.value, bypassing.value, fresh.value) == std::tuple(0, 9, 9));
  CHECK(bypassing.answered == 1001 + kMiss);
}

TEST_CASE_METHOD(CacheBench, "misses wait for an MSHR, or for a way that is not pending") {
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
  CHECK((count(Level::L1, CacheCounter::MshrStalls) > PlainMemory::kLatency) == few_registers);
  CHECK(count(Level::L1, CacheCounter::WayStalls) == (few_registers ? 0 : PlainMemory::kLatency - 4));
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

TEST_CASE_METHOD(CacheBench, "a listener learns each access's outcome, each fill, and whose line went unused") {
  Recorder recorder;
  listeners.push_back(&recorder);
  build();
  script.read(1, base).pc = 7;
  script.read(2, base);
  script.read(200, base);
  script.read(201, base).control.bypass = kIncoherentLevels;
  for (u64 line = 1; line <= 5; ++line) script.read(1000 * line, base + 256 * line).pc = 8;
  run();
  using enum CacheAccess::Outcome;
  CHECK(recorder.outcomes == std::vector{Miss, MergedMiss, Hit, Bypass, Miss, Miss, Miss, Miss, Miss});
  CHECK(recorder.fills == 6);
  CHECK(recorder.evictions == decltype(recorder.evictions){{base, 7, true}, {base + 256, 8, false}});
}

TEST_CASE_METHOD(CacheBench, "the reuse predictor bypasses a stream, and so keeps the table that another PC rereads") {
  const bool predicts = GENERATE(false, true);
  config.l1.bypass = predicts ? "reuse_predictor" : "none";
  config.l1.size_kib = 2;
  build();
  Word* last = nullptr;
  for (u64 step = 0; step < 400; ++step) {
    script.read(200 * step, base + 128 * (step + 1)).pc = 1;
    if (step % 40 == 0) (last = &script.read(200 * step + 150, base))->pc = 2;
  }
  run();
  CHECK((last->answered - last->sent == kHit) == predicts);
  CHECK((count(Level::L1, CacheCounter::BypassSectors) > 300) == predicts);
}

TEST_CASE_METHOD(CacheBench, "a bypass policy is not asked about coherent or local requests") {
  Registry<Bypass>::add<BypassAll>("all");
  config.l1.bypass = "all";
  BypassAll::asked = 0;
  build();
  script.read(1, base);
  script.read(2, base).control.bypass = kIncoherentLevels;
  script.read(3, base).client = Client::Local;
  run();
  CHECK(BypassAll::asked == 1);
  CHECK(count(Level::L1, CacheCounter::BypassSectors) == 2);
}

TEST_CASE_METHOD(CacheBench, "the stride prefetcher runs ahead of each warp, and is late if the warp is quick") {
  const Cycle pause = GENERATE(10, 200);
  config.l1.size_kib = 16;
  config.l1.prefetcher = "stride";
  build();
  for (u64 step = 0; step < 10; ++step) {
    for (const u16 warp : {0, 1}) script.read(pause * step, base + 640 * step + 32768 * u64{warp}).warp = warp;
  }
  run();
  // The third read shows the stride, and asks for the fifth's line.
  CHECK(count(Level::L1, CacheCounter::Prefetches) == 2 * 8);
  CHECK(count(Level::L1, CacheCounter::UsefulPrefetches) == 2 * 6);
  CHECK(count(Level::L1, CacheCounter::LatePrefetches) == (pause == 10 ? 2 * 6 : 0));
}

}  // namespace warpline::arch::testing
