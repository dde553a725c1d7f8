// Runs the command that each page of docs/lessons shows, and checks what the page concludes from it.
#include <sstream>

#include "test/sim/explain/kernels.h"

namespace warpline::test {
namespace {

std::vector<std::string> command_of(const std::string& lesson) {
  const std::string page = read_file(kSourceFolder / "docs/lessons" / (lesson + ".md"));
  const std::string opening = "```sh\nscripts/warpline";
  const size_t start = page.find(opening) + opening.size();
  std::istringstream text(page.substr(start, page.find("```", start) - start));
  std::vector<std::string> words;
  for (std::string word; text >> word;) {
    if (word != "\\") words.push_back(word.starts_with("kernels/") ? (kSourceFolder / word).string() : word);
  }
  return words;
}

// One variant of a lesson's comparison.
struct LessonColumn {
  nlohmann::json launch;

  double cycles() const { return launch.at("cycles"); }
  double kernel_cycles() const { return launch.at("kernel_cycles"); }
  double warps() const { return launch.at("occupancy").at("warps_per_core"); }
  double operator[](const char* counter) const { return launch.at("counters").at(counter); }
};

template <size_t Count>
std::array<LessonColumn, Count> columns_of(const std::string& lesson, size_t launch = 0) {
  const nlohmann::json variants = run_for_json(command_of(lesson)).json.at("variants");
  REQUIRE(variants.size() == Count);
  std::array<LessonColumn, Count> columns;
  for (size_t i = 0; i < Count; ++i) columns[i].launch = variants[i]["launches"][launch];
  return columns;
}

TEST_CASE("lesson 1: scattered loads gain by bypassing the L1, as do volatile ones, until there is reuse") {
  const auto [cached, bypassed, opencl, reuse, reuse_bypassed] = columns_of<5>("1-bypass");
  CHECK(cached["l2.read_sectors"] > 3 * bypassed["l2.read_sectors"]);
  CHECK(cached.cycles() > 2 * bypassed.cycles());
  CHECK(opencl.cycles() == Approx(bypassed.cycles()).epsilon(0.15));
  CHECK(1.2 * reuse.cycles() < reuse_bypassed.cycles());
}

TEST_CASE("lesson 2: without a data cache, a gather is fastest from shared memory, and next through a texture") {
  const auto [global, texture, shared] = columns_of<3>("2-gather");
  CHECK(1.2 * shared.cycles() < texture.cycles());
  CHECK(2 * texture.cycles() < global.cycles());
  CHECK(2 * texture["texture.read_sector_hits"] > texture["texture.read_sectors"]);
}

TEST_CASE("lesson 3: pointer chasing recovers the settings of each cache") {
  const Scratch scratch;
  for (const bool changed : {false, true}) {
    std::vector<std::string> words = command_of("3-pointer-chasing");
    words.insert(words.end(), {"--dump-dir", scratch / "buffers"});
    for (const char* setting : {"l1.line_bytes=64", "l1.sector_bytes=64", "l1.ways=8", "l1.latency=50",
                                "l2.size_kib=192", "l2.ways=16", "l2.latency=120"}) {
      if (changed) words.insert(words.end(), {"--set", setting});
    }
    const nlohmann::json gpu = run_for_json(words).json.at("settings"), &l1 = gpu["l1"], &l2 = gpu["l2"];
    const auto latency = [&](const char* part) { return gpu[part]["latency"].get<double>(); };
    const double l1_cycles = latency("load_store") + latency("l1");
    const std::vector<u32> found = read_elements<u32>(scratch / "buffers/caches.bin");
    CAPTURE(changed);
    CHECK(found[0] == 1024 * (l1["size_kib"].get<u32>() - gpu["shared"]["default_kib"].get<u32>()));
    CHECK(found[1] == l1["line_bytes"]);
    CHECK(found[2] == l1["ways"]);
    CHECK(found[3] == Approx(l1_cycles).epsilon(0.05));
    CHECK(found[4] == Approx(1024 * l2["size_kib"].get<u32>()).epsilon(0.02));
    CHECK(found[5] == l2["line_bytes"]);
    CHECK(found[6] == l2["ways"]);
    CHECK(found[7] ==
          Approx(l1_cycles + 2 * latency("core_link") + 2 * latency("crossbar") + latency("l2")).epsilon(0.05));
    CHECK(found[8] == 0);
  }
}

TEST_CASE("lesson 4: bilinear sampling hits about three times in four, and point sampling never") {
  const auto [point, bilinear] = columns_of<2>("4-bilinear");
  CHECK(point["texture.texel_misses"] == point["texture.texels"]);
  CHECK(1 - bilinear["texture.texel_misses"] / bilinear["texture.texels"] == Approx(0.75).margin(0.06));
}

TEST_CASE("lesson 5: the L1 comes close to a tile in shared memory, and the wrong carve-out costs more") {
  const auto [l1, l1_small, shared, shared_small] = columns_of<4>("5-stencil");
  CHECK(shared.cycles() < l1.cycles());
  CHECK(l1.cycles() < 1.25 * shared.cycles());
  CHECK(l1_small.cycles() > 1.05 * l1.cycles());
  CHECK(l1_small["l2.read_sectors"] > 1.3 * l1["l2.read_sectors"]);
  CHECK(shared_small.cycles() > 1.25 * shared.cycles());
  CHECK(shared_small.warps() == 8);
}

TEST_CASE("lesson 6: a column of padding removes 32-way bank conflicts") {
  const auto [unpadded, padded] = columns_of<2>("6-bank-conflicts");
  CHECK(unpadded["shared.load_wavefronts"] == 32 * padded["shared.load_wavefronts"]);
  CHECK(padded["shared.bank_conflicts"] == 0);
  CHECK(padded["core.warp_instructions"] == unpadded["core.warp_instructions"]);
  CHECK(1.2 * padded.cycles() < unpadded.cycles());
}

TEST_CASE("lesson 7: a register limit pays if it lets more warps in and keeps its spills out of the inner loop") {
  const auto [at_63, at_48, at_32, at_20] = columns_of<4>("7-registers");
  CHECK(at_63["l1.local_store_sectors"] == 0);
  CHECK(at_48["l1.local_store_sectors"] > 0);
  CHECK(at_48.warps() == at_63.warps());
  CHECK(at_48.cycles() > 0.95 * at_63.cycles());
  CHECK(at_32.warps() == 2 * at_63.warps());
  CHECK(1.1 * at_32.cycles() < at_63.cycles());
  CHECK(at_20["l1.local_store_sectors"] > 3 * at_32["l1.local_store_sectors"]);
  CHECK(at_20.cycles() > at_48.cycles());
}

TEST_CASE("lesson 8: a plain load of a flag is stale, the checker says so, and each cure works") {
  const Scratch scratch;
  std::vector<std::string> words = command_of("8-stale-flag");
  words.insert(words.end(), {"--dump-dir", scratch / "buffers"});
  const JsonOutcome outcome = run_for_json(words);
  CHECK(read_elements<u32>(scratch / "buffers/seen.bin") == std::vector<u32>{0, 1, 1, 1, 1, 1, 1});
  CHECK(outcome.status == 1);
  CHECK(outcome.json.at("findings").size() == 1);
}

TEST_CASE("lesson 9: a warp whose lanes part runs both ways, whichever lanes they are") {
  const auto [by_warp, by_halves, by_lane] = columns_of<3>("9-divergence");
  CHECK(by_halves["core.thread_instructions"] == by_warp["core.thread_instructions"]);
  CHECK(by_halves["core.warp_instructions"] == Approx(2 * by_warp["core.warp_instructions"]).epsilon(0.1));
  CHECK(by_halves.kernel_cycles() > 1.5 * by_warp.kernel_cycles());
  CHECK(by_lane.kernel_cycles() == Approx(by_halves.kernel_cycles()).epsilon(0.02));
}

TEST_CASE("lesson 10: more warps and more loads in each hide latency alike, and the two multiply") {
  const auto [one_warp, eight_warps, eight_loads, both] = columns_of<4>("10-latency-hiding");
  CHECK(one_warp.kernel_cycles() > 4 * eight_warps.kernel_cycles());
  CHECK(eight_loads.kernel_cycles() == Approx(eight_warps.kernel_cycles()).epsilon(0.3));
  CHECK(eight_warps.kernel_cycles() > 3 * both.kernel_cycles());
}

TEST_CASE("lesson 11: holding warps back pays when the others' lines then fit the L1") {
  const auto [round_robin, greedy, limited] = columns_of<3>("11-scheduling");
  CHECK(greedy.kernel_cycles() == Approx(round_robin.kernel_cycles()).epsilon(0.1));
  CHECK(greedy["l2.read_sectors"] > 10 * limited["l2.read_sectors"]);
  CHECK(greedy.kernel_cycles() > 1.3 * limited.kernel_cycles());
}

TEST_CASE("lesson 12: a product is faster with cp.async than with loads, and the TMA then saves instructions") {
  const auto [loads, copies, tma] = columns_of<3>("12-product");
  CHECK(2 * copies.cycles() < loads.cycles());
  CHECK(tma.cycles() < copies.cycles());
  CHECK(1.2 * tma["core.warp_instructions"] < copies["core.warp_instructions"]);
}

TEST_CASE("lesson 13: shuffled triangles shade three vertices each, rows one, and patches fewer") {
  const auto [shuffled, rows, patches] = columns_of<3>("13-triangle-order", 1);
  CHECK(shuffled["vertex.shaded"] > 2.9 * 4096);
  CHECK(rows["vertex.shaded"] == Approx(1.1 * 4096).epsilon(0.1));
  CHECK(patches["vertex.shaded"] == 4096.0 / 32 * 25);
  CHECK(patches.cycles() < shuffled.cycles());
}

TEST_CASE("lesson 14: both barriers are too weak for rx580, and one for rx5700xt") {
  std::vector<std::string> words = command_of("14-missing-flush");
  CHECK(run_for_json(words).json.at("findings").size() == 2);
  std::ranges::replace(words, std::string("rx580"), std::string("rx5700xt"));
  const nlohmann::json findings = run_for_json(words).json.at("findings");
  REQUIRE(findings.size() == 1);
  CHECK_THAT(findings[0].at("cure"), Catch::StartsWith("add flush_rops"));
}

TEST_CASE("lesson 15: tiles keep overdraw out of DRAM, unless a pass loads and stores what it need not") {
  const auto [immediate, tiled, immediate_loaded, tiled_loaded] = columns_of<4>("15-overdraw");
  const auto traffic = [](const LessonColumn& run) { return run["dram.read_bytes"] + run["dram.write_bytes"]; };
  CHECK(traffic(immediate) > 10 * traffic(tiled));
  CHECK(traffic(tiled_loaded) == Approx(3 * traffic(tiled)).epsilon(0.15));
  CHECK(traffic(immediate_loaded) < 1.15 * traffic(immediate));
}

TEST_CASE("lesson 16: a coherent buffer needs no invalidation, so the rest stays cached") {
  const auto picture = [](const std::string& name) {
    const Scratch scratch;
    run_warpline({"run", kSourceFolder / "kernels/draw" / name, "--gpu", "rx5700xt", "--dump-dir", scratch.path()});
    return read_file(scratch / "frame.bin");
  };
  const std::string right = picture("invalidated.yaml");
  CHECK((picture("stale.yaml") != right));
  CHECK((picture("coherent.yaml") == right));
  const auto [invalidated, stale, coherent] = columns_of<3>("16-coherent", 7);
  CHECK(coherent["l1.fill_sectors"] < invalidated["l1.fill_sectors"] / 10);
}

}  // namespace
}  // namespace warpline::test
