// The parts of a core that work out a time or a choice: the coalescer, the banks, the schedulers' policies, occupancy.
#include <catch2/catch.hpp>
#include <map>
#include <set>

#include "arch/core/coalescer.h"
#include "arch/core/register_file.h"
#include "arch/policies/bank_rule.h"
#include "arch/policies/warp_scheduler.h"
#include "test/arch/bench.h"

namespace warpline::arch::testing {
namespace {

using Addresses = std::array<u64, kWarpLanes>;

Addresses strided(u64 stride) {
  Addresses addresses{};
  for (u32 lane = 0; lane < kWarpLanes; ++lane) addresses[lane] = stride * lane;
  return addresses;
}

u32 passes_of(const std::string& rule, const Addresses& addresses, u32 bytes, bool is_atomic = false) {
  return Registry<BankRule>::make(rule, {})->passes({addresses, kAllLanes, bytes, !is_atomic, is_atomic}).needed;
}

std::vector<u32> picks_of(const std::string& policy, const std::vector<WaveMask>& ready) {
  const auto scheduler = Registry<WarpScheduler>::make(policy, {.active_waves = 2});
  for (const u32 slot : {2, 0, 1, 3}) scheduler->started(slot);
  std::vector<u32> picks(ready.size());
  std::ranges::transform(ready, picks.begin(), [&](WaveMask waves) { return scheduler->pick(waves, 0b1111); });
  return picks;
}

}  // namespace

TEST_CASE("the coalescer gives each line once, with exactly the lanes and bytes that touch it") {
  GpuConfig config;
  for (u64 seed = 0; seed < 300; ++seed) {
    const u32 bytes = 1 << seed % 5, range = 128 << seed % 9;
    const u64 lanes = seed % 3 ? split_mix(seed, 99) : low_bits(32);
    std::array<Addresses, 2> addresses{};
    std::map<u64, std::pair<u64, ByteMask>> expected, found;
    for (const u32 lane : Bits(lanes)) {
      const u64 address = addresses[lane / 32][lane % 32] =
          (u64{1} << 32) + split_mix(seed, lane) % range / bytes * bytes;
      expected[address / 128 * 128].first |= u64{1} << lane;
      expected[address / 128 * 128].second |= ByteMask{low_bits(bytes)} << address % 128;
    }
    Coalescer coalescer(config, isa::Unit::Memory, 0, *std::pmr::new_delete_resource());
    const auto pieces = coalescer.coalesce({{addresses[0].data(), addresses[1].data()}, lanes, bytes}, false);
    std::array parts{isa::Access{.bytes = bytes, .address = addresses[0]},
                     isa::Access{.bytes = bytes, .address = addresses[1]}};
    WaveAccess access;
    access.warps = {&parts.front(), &parts.back()};
    const auto bytes_of = [&](const Piece& piece) {
      return bytes < 4 ? access.bytes_of(piece) : bytes_of_words(piece.words);
    };
    for (const Piece& piece : pieces) found[u64{piece.block} * 128] = {piece.lanes, bytes_of(piece)};
    const auto is_whole = [&](const Piece& piece) {
      return piece.sectors == sectors_touched(bytes_of(piece)) && piece.tag_bank == tag_bank_of(piece.block) % 256;
    };
    REQUIRE((found == expected && pieces.size() == expected.size() && std::ranges::all_of(pieces, is_whole)));
  }
}

TEST_CASE("under every rule, a ticket's note leads back to the lanes and words of its piece") {
  GpuConfig config;
  config.load_store.coalescing = GENERATE("sector", "line", "half_warp", "split_warp");
  for (u64 seed = 0; seed < 100; ++seed) {
    const u32 bytes = 1 << seed % 5;
    const u64 lanes = split_mix(seed, 99);
    std::array parts{isa::Access{.active = static_cast<LaneMask>(lanes), .bytes = bytes},
                     isa::Access{.active = static_cast<LaneMask>(lanes >> 32), .bytes = bytes}};
    for (const u32 lane : Bits(lanes))
      parts[lane / 32].address[lane % 32] = split_mix(seed, lane) % 512 / bytes * bytes;
    WaveAccess access;
    access.warps = {&parts.front(), &parts.back()};
    Coalescer coalescer(config, isa::Unit::Memory, 0, *std::pmr::new_delete_resource());
    const auto pieces = coalescer.coalesce({{parts[0].address.data(), parts[1].address.data()}, lanes, bytes}, true);
    const auto is_recovered = [&](const Piece& piece) {
      const Piece recovered = coalescer.recover(access, Coalescer::note_for(piece));
      return recovered.lanes == piece.lanes && recovered.words == piece.words;
    };
    REQUIRE((!pieces.empty() && std::ranges::all_of(pieces, is_recovered)));
  }
}

TEST_CASE("shared memory takes as many passes as the most distinct words in one bank") {
  for (u64 seed = 0; seed < 200; ++seed) {
    Addresses addresses{};
    std::array<std::set<u64>, 32> words;
    for (u32 lane = 0; lane < kWarpLanes; ++lane) {
      addresses[lane] = 4 * (split_mix(seed, lane) % (8 << seed % 8));
      words[addresses[lane] / 4 % 32].insert(addresses[lane]);
    }
    REQUIRE(passes_of("broadcast", addresses, 4) == std::ranges::max(words, {}, &std::set<u64>::size).size());
  }
}

TEST_CASE("broadcasts are free, wide accesses go a part of the warp at a time, and atomics take turns") {
  CHECK(passes_of("broadcast", strided(0), 4) == 1);
  CHECK(passes_of("broadcast", strided(128), 4) == 32);
  CHECK(passes_of("broadcast", strided(8), 8) == 2);
  CHECK(passes_of("broadcast", strided(16), 16) == 4);
  CHECK(passes_of("broadcast", strided(0), 16) == 4);
  CHECK(passes_of("paired", strided(0), 16) == 2);
  CHECK(passes_of("broadcast", strided(0), 4, true) == 32);
  CHECK(passes_of("broadcast", strided(1), 1) == 1);
  CHECK(passes_of("single_broadcast", strided(1), 1) == 4);
}

TEST_CASE("each warp scheduler picks in its own order") {
  using Picks = std::vector<u32>;
  const std::vector<WaveMask> ready{0b1111, 0b1111, 0b1011, 0b1111};
  CHECK(picks_of("loose_round_robin", ready) == Picks{0, 1, 3, 0});
  CHECK(picks_of("greedy_then_oldest", ready) == Picks{2, 2, 0, 0});
  CHECK(picks_of("greedy_then_youngest", ready) == Picks{3, 3, 3, 3});
  CHECK(picks_of("two_level", ready) == Picks{0, 1, 0, 1});
}

TEST_CASE_METHOD(Bench, "operands in one register bank are read one after another") {
  RegisterFile file("registers", island, {.banks = 4, .collectors = 2});
  CHECK(file.collect({.of_bank = {1, 1, 1}, .total = 3}, 0, 0) == 0);
  CHECK(file.free_at() == 0);
  CHECK(file.collect({.of_bank = {2, 0, 0, 1}, .total = 3}, 0, 0) == 2);  // behind the first, and then twice
  CHECK(file.free_at() == 1);
}

TEST_CASE("occupancy is the least that warps, blocks, registers and shared memory allow") {
  GpuConfig config;
  const auto blocks = [&](u32 threads, u32 registers, u32 shared) {
    return occupancy_of(config, {threads, registers, shared}).blocks_per_core;
  };
  CHECK(blocks(32, 16, 0) == 16);
  CHECK(blocks(512, 16, 0) == 4);
  CHECK(blocks(256, 65, 0) == 3);  // rounded up to 72
  CHECK(blocks(32, 16, 10 << 10) == 4);
}

}  // namespace warpline::arch::testing
