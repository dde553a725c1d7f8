#include <algorithm>

#include "sim/explain/page/timeline.h"
#include "sim/explain/profile/reuse.h"
#include "test/sim/explain/kernels.h"

namespace warpline::test {
namespace {

nlohmann::json line_of(const nlohmann::json& profile, u32 number) {
  for (const auto& line : profile["ptx_lines"]) {
    if (line["line"] == number) return line;
  }
  FAIL("no line " << number);
  return {};
}

TEST_CASE("watching changes no cycle and no counter") {
  const std::string gpu = GENERATE("h100", "gtx580");
  const Scratch scratch;
  const std::string workload = kBusyKernel.write(scratch);
  const JsonOutcome plain = run_for_json({"run", workload, "--gpu", gpu});
  const JsonOutcome watched =
      run_for_json({"run", workload, "--gpu", gpu, "--check", "--profile", "--log", "--html", scratch / "p.html",
                    "--trace", scratch / "t.json", "--vcd", scratch / "w.vcd", "--csv", scratch / "c.csv"});
  CHECK(plain.json["launches"][0]["kernel_cycles"] > 0);
  CHECK(watched.json["launches"] == plain.json["launches"]);
}

TEST_CASE("every scheduler cycle is counted under exactly one reason, and on one line unless it is idle") {
  const std::string gpu = GENERATE("h100", "gtx580");
  const std::string waves = GENERATE("core.warps_per_wave=1", "core.warps_per_wave=2");
  const Scratch scratch;
  const auto json = run_for_json({"run", kBusyKernel.write(scratch), "--gpu", gpu, "--set", waves, "--profile"}).json;
  const auto& launch = json["launches"][0];
  std::map<std::string, u64> by_lines;
  for (const auto& line : json["profile"][0]["ptx_lines"]) {
    for (const auto& [reason, cycles] : line["scheduler_cycles"].items()) by_lines[reason] += cycles.get<u64>();
  }
  u64 all = 0;
  for (const arch::Stall stall : explain::kStalls) {
    const std::string reason(name_of(stall));
    const u64 cycles = launch["counters"]["scheduler." + reason];
    CHECK(by_lines[reason] == (stall == arch::Stall::Idle ? 0 : cycles));
    all += cycles;
  }
  CHECK(all == launch["kernel_cycles"].get<u64>() * json["settings"]["cores"].get<u64>() *
                   json["settings"]["core"]["schedulers"].get<u64>());
}

TEST_CASE("a profile puts sectors, hits, conflicts and waiting on the lines that caused them") {
  const Scratch scratch;
  const JsonOutcome outcome = run_for_json({"run", kBusyKernel.write(scratch), "--profile"});
  const auto& profile = outcome.json["profile"][0];
  const u64 warps = 24;
  const auto first = line_of(profile, 11), store = line_of(profile, 13), again = line_of(profile, 16);
  CHECK(first["global_requests"] == warps);
  CHECK(first["global_sectors"] == 32 * warps);
  CHECK(first["bytes_read"] == 128 * warps);
  CHECK(first["caches"]["l1"]["cold_misses"] == 32 * warps);
  CHECK(first["dram_read_bytes"] == 1024 * warps);
  CHECK(again["caches"]["l1"]["hits"] == 32 * warps);
  CHECK(first["awaited_cycles"] > 2 * again["awaited_cycles"].get<u64>());
  CHECK(store["active_lanes"] == 32 * warps);
  CHECK(store["bank_conflicts"] == 7 * warps);
  CHECK(profile["buffers"][0]["name"] == "a");
  CHECK(profile["buffers"][0]["bytes_read"] == 256 * warps);
  CHECK(profile["buffers"][0]["reuse_in_core"]["first_uses"] == 8 * warps);
  CHECK(profile["total"]["caches"]["l2"]["read_sectors"] == outcome.json["launches"][0]["counters"]["l2.read_sectors"]);
  CHECK_THAT(outcome.out, Catch::Contains("Scattered accesses") && Catch::Contains("Bank conflicts") &&
                              Catch::Contains("limited by the grid's size"));
}

TEST_CASE("misses are capacity misses if the data is too large, and conflict misses if it shares a set") {
  const auto misses_of = [](u32 lines, u32 stride) {
    const SmallKernel kernel{.body = "mov.u32 %r0, 0; LOOP: rem.u32 %r2, %r0, " + std::to_string(lines) +
                                     "; mad.wide.u32 %d0, %r2, " + std::to_string(stride) +
                                     ", %a; ld.global.u32 %r1, [%d0]; add.u32 %r0, %r0, %r1; setp.lt.u32 %p, %r0, " +
                                     std::to_string(2 * lines) + "; @%p bra LOOP;",
                             .threads = 1};
    const Scratch scratch;
    const auto json =
        run_for_json({"run", kernel.write(scratch), "--gpu", "gtx580", "--set", "l1.indexing=modulo", "--profile"})
            .json;
    const auto& l1 = json["profile"][0]["total"]["caches"]["l1"];
    return std::vector<u64>{l1["hits"], l1["cold_misses"], l1["capacity_misses"], l1["conflict_misses"]};
  };
  CHECK(misses_of(16, 128) == std::vector<u64>{16, 16, 0, 0});
  CHECK(misses_of(1024, 128) == std::vector<u64>{0, 1024, 1024, 0});
  CHECK(misses_of(16, 16384) == std::vector<u64>{0, 16, 0, 16});
}

TEST_CASE("a profile follows the line table to the source") {
  const auto json = run_for_json({"run", silicon("apps/saxpy_small"), "--profile"}).json;
  u64 executions = 0, quoted = 0;
  for (const auto& line : json["profile"][0]["source_lines"]) {
    executions += line["executions"].get<u64>();
    quoted += line["file"] == "stream.cu" && !line["text"].get<std::string>().empty();
  }
  CHECK(executions > 0);
  CHECK(executions <= json["launches"][0]["counters"]["core.warp_instructions"]);
  CHECK(quoted > 0);
}

TEST_CASE("reuse distances are depths in an LRU stack") {
  explain::ReuseStack stack;
  std::vector<u64> lines;
  for (u64 i = 0; i < 3000; ++i) {
    const u64 line = split_mix(7, i) % (i % 3 ? 12 : 150);
    const auto found = std::ranges::find(lines, line);
    const auto distance = stack.use(line, 1, 0, 64).distance;
    REQUIRE(distance == (found == lines.end() ? std::nullopt : std::optional<u32>(found - lines.begin())));
    std::erase(lines, line);
    lines.insert(lines.begin(), line);
  }
}

TEST_CASE("a timeline keeps its sums when its columns are merged") {
  explain::Columns columns;
  columns.add(0, 3, 10, 2);
  columns.add(0, 1000, 1'000'000);
  u64 sum = 0;
  for (size_t i = 0; i < explain::Columns::kMost; ++i) sum += columns.at(0, i);
  CHECK(sum == 14 + 999'000);
  CHECK(columns.at(0, 0) == 14 + columns.width() - 1000);
}

}  // namespace
}  // namespace warpline::test
