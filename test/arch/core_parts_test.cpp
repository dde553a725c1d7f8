// The parts of a core that work out a time or a choice: the coalescer, the banks, the schedulers' policies, occupancy.
#include <catch2/catch.hpp>
#include <map>
#include <set>

#include "arch/core/lsu/coalescer.h"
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
    Coalescer coalescer({}, isa::Unit::Memory, *std::pmr::new_delete_resource());
    const auto requests = coalescer.coalesce({{addresses[0].data(), addresses[1].data()}, lanes, bytes}, false);
    std::array parts{isa::Access{.bytes = bytes, .address = addresses[0]},
                     isa::Access{.bytes = bytes, .address = addresses[1]}};
    MemoryInstruction access;
    access.warps = {&parts.front(), &parts.back()};
    const auto bytes_of = [&](const CoalescedRequest& request) {
      return bytes < 4 ? access.bytes_of(request) : bytes_of_words(request.words);
    };
    for (const CoalescedRequest& request : requests)
      found[u64{request.segment} * 128] = {request.lanes, bytes_of(request)};
    const auto is_whole = [&](const CoalescedRequest& request) {
      return request.sectors == sectors_touched(bytes_of(request)) &&
             request.tag_bank == tag_bank_of(request.segment) % 256;
    };
    REQUIRE((found == expected && requests.size() == expected.size() && std::ranges::all_of(requests, is_whole)));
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
  RegisterFile file("registers", partition, {.banks = 4, .collectors = 2});
  const auto [first_delay, first_free_at] = file.collect({.of_bank = {1, 1, 1}, .total = 3}, 0);
  CHECK(std::tuple(first_delay, first_free_at) == std::tuple(0, 0));
  const auto [delay, free_at] = file.collect({.of_bank = {2, 0, 0, 1}, .total = 3}, 0);
  CHECK(std::tuple(delay, free_at) == std::tuple(2, 1));  // behind the first, and then twice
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

TEST_CASE("the L1's capacity, if it is set, does not depend on shared memory") {
  GpuConfig config;
  config.l1.size_kib = 64;
  config.shared.unified_with_l1 = true;
  CHECK(occupancy_of(config, {32, 16}).l1_kib == 16);
  config.l1.capacity_kib = 128;
  CHECK(occupancy_of(config, {32, 16}).l1_kib == 128);
}

TEST_CASE("warp limiting lets a younger wave in when an older one ends, waits at a barrier or spins") {
  GpuConfig config;
  config.policy_settings["warp_limit.waves"] = 1U;
  const auto policy = Registry<WarpScheduler>::make("warp_limit", config.core, {config, 0, nullptr, nullptr, nullptr});
  for (const u32 slot : {0, 1, 2, 3}) policy->started(slot);
  CHECK(policy->pick(0b1110, 0b1111) == WarpScheduler::kNone);
  policy->ended(0);
  CHECK(policy->pick(0b1110, 0b1110) == 1);
  policy->reached_barrier(1);
  CHECK(policy->pick(0b1100, 0b1100) == 2);
  policy->yielded(2);
  CHECK(policy->pick(0b1100, 0b1100) == 3);
  CHECK(policy->pick(0b1110, 0b1110) == 1);
}

}  // namespace warpline::arch::testing
