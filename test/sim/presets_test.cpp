// The presets against the figures of docs/gpus.md.
#include <fmt/format.h>

#include <sstream>

#include "arch/config.h"
#include "test/sim/examples.h"

namespace warpline::test {
namespace {

// Runs launches of kernels/latency/latency.cu, the last of which is a chase, and returns its cycles for each step.
double chase(const std::string& gpu, const std::string& buffer, const std::string& launches,
             const std::string& textures = "") {
  const Scratch scratch;
  const std::string text =
      fmt::format("source: {}\nbuffers: {{cycles: {{type: f32, count: 1}}, {}}}\ntextures: {{{}}}\nlaunches: [{}]",
                  (kSourceFolder / "kernels/latency/latency.ptx").string(), buffer, textures, launches);
  const std::vector<std::string> start_empty{"l2.between_launches=invalidate", "l3.between_launches=invalidate"};
  return finish(load_workload(scratch.write("w.yaml", text)), gpu, start_empty).elements<float>("cycles")[0];
}

std::string chase_launch(const std::string& kernel, const std::string& ring, u32 warm) {
  return fmt::format("{{kernel: chase_{}, grid: 1, block: 1, args: [{}{}, 1024, cycles]}}", kernel,
                     ring.empty() ? "" : ring + ", ", (warm / 64 + 1) * 64);
}

// Without `warm`, every line comes from DRAM.
double global_latency(const std::string& gpu, u32 kib, bool warm = true) {
  const u32 lines = kib * 8;
  return chase(gpu, fmt::format("ring: {{type: u8, count: {}}}", kib << 10),
               fmt::format("{{kernel: link, grid: {}, block: 256, args: [ring, {}]}}, {}", lines / 256 + 1, lines,
                           chase_launch("global", "ring", warm ? lines : 0)));
}

double texture_latency(const std::string& gpu, u32 kib) {
  return chase(gpu, fmt::format("next: {{type: s32, count: {0}, iota: {{start: 32, mod: {0}}}}}", kib * 256),
               chase_launch("texture", "ring", kib * 8), "ring: {buffer: next}");
}

double constant_latency(const std::string& gpu, u32 kib) {
  return chase(gpu,
               fmt::format("next: {{type: u32, count: 16384, symbol: offsets, iota: {{start: 640, step: 4, mod: {}}}}}",
                           kib << 10),
               chase_launch("constant", "", kib * 2));
}

TEST_CASE("each preset's latencies are within 10% of the chip's") {
  struct Known {
    const char* gpu;
    const char* path;
    double cycles;
    u32 kib = 0;  // a footprint that this level holds, and those before it do not
  };
  // clang-format off
  const Known all[]{
      {"gtx280", "arithmetic", 24}, {"gtx280", "shared", 38}, {"gtx280", "global", 440, 1024},
      {"gtx280", "texture", 261, 2}, {"gtx280", "texture", 371, 128}, {"gtx280", "texture", 499, 1024},
      {"gtx280", "constant", 8, 1}, {"gtx280", "constant", 81, 6}, {"gtx280", "constant", 220, 24},
      {"gtx580", "arithmetic", 22}, {"gtx580", "shared", 26}, {"gtx580", "texture", 220, 2},
      {"gtx580", "global", 35, 4}, {"gtx580", "global", 300, 256}, {"gtx580", "global", 520, 2048},
      {"k40", "arithmetic", 9}, {"k40", "shared", 26}, {"k40", "texture", 110, 2},
      {"k40", "global", 35, 4}, {"k40", "global", 200, 256}, {"k40", "global", 340, 3072},
      {"k40", "constant", 30, 1}, {"k40", "constant", 92, 16}, {"k40", "constant", 220, 64},
      {"p100", "arithmetic", 6}, {"p100", "shared", 24}, {"p100", "global", 82, 4}, {"p100", "global", 234, 256},
      {"p100", "constant", 24, 1}, {"p100", "constant", 96, 16},
      {"v100", "arithmetic", 4}, {"v100", "shared", 23}, {"v100", "texture", 65, 2},
      {"v100", "global", 28, 4}, {"v100", "global", 212, 512}, {"v100", "global", 425, 8192},
      {"v100", "constant", 42, 1}, {"v100", "constant", 113, 16},
      {"a100", "arithmetic", 4}, {"a100", "shared", 29}, {"a100", "texture", 39, 2},
      {"a100", "global", 33, 4}, {"a100", "global", 205, 512}, {"a100", "cold", 550, 1024},
      {"a100", "constant", 75, 1}, {"a100", "constant", 121, 16},
      {"rx580", "global", 73, 4}, {"rx580", "global", 221, 256}, {"rx580", "cold", 600, 1024},
      {"rx5700xt", "arithmetic", 5}, {"rx5700xt", "global", 73, 4}, {"rx5700xt", "global", 123, 64},
      {"rx5700xt", "global", 221, 512}, {"rx5700xt", "cold", 600, 1024},
      {"rx6900xt", "arithmetic", 5}, {"rx6900xt", "global", 73, 4}, {"rx6900xt", "global", 123, 64},
      {"rx6900xt", "global", 221, 512}, {"rx6900xt", "global", 423, 6144}, {"rx6900xt", "cold", 600, 1024},
      {"hd530", "global", 145, 64}, {"hd530", "global", 245, 2048}, {"hd530", "cold", 410, 2048}};
  // clang-format on
  for (const auto& [gpu, name, cycles, kib] : all) {
    const std::string path = name;
    const double simulated = path == "global" || path == "cold" ? global_latency(gpu, kib, path == "global")
                             : path == "texture"                ? texture_latency(gpu, kib)
                             : path == "constant"               ? constant_latency(gpu, kib)
                                                                : chase(gpu, "", chase_launch(path, "", 0));
    INFO(gpu << ", " << path << ", " << kib << " KiB");
    CHECK(simulated == Approx(cycles).epsilon(0.1));
  }
}

TEST_CASE("`gpus NAME` gives each level's bytes for a thread, with four waves on a core and with all") {
  const auto row = [](const std::string& gpu, const std::string& title) {
    const std::string out = run_warpline({"gpus", gpu}).out;
    std::istringstream figures(out.substr(out.find("\n  " + title + "  ") + title.size() + 3));
    std::pair<double, double> bytes;
    figures >> bytes.first >> bytes.second;
    return bytes;
  };
  CHECK(row("p100", "L1") == std::pair{192.0, 12.0});
  CHECK(row("p100", "L2") == std::pair{585.14, 36.57});
  CHECK(row("v100", "registers") == std::pair{2048.0, 128.0});
  CHECK(row("v100", "L1 of 32 KiB (96 shared)") == std::pair{256.0, 16.0});
  CHECK(row("v100", "L1 of 64 KiB (64 shared)") == std::pair{512.0, 32.0});
  CHECK(row("v100", "L1 of 96 KiB (32 shared)") == std::pair{768.0, 48.0});
  CHECK(row("v100", "L2") == std::pair{614.4, 38.4});
  CHECK(row("rx580", "L1") == std::pair{64.0, 8.0});
  CHECK(row("rx580", "L2") == std::pair{227.56, 28.44});
  CHECK(row("rx5700xt", "L1").second == 12.8);
  CHECK(row("rx5700xt", "L2") == std::pair{819.2, 81.92});
}

TEST_CASE("every number in a preset says where it comes from") {
  for (const std::string& name : preset_names()) {
    std::istringstream text(read_file(kSourceFolder / "configs" / (name + ".yaml")));
    for (std::string line; std::getline(text, line);) {
      const std::string setting = line.substr(0, line.find('#'));
      const size_t colon = setting.find(':');
      if (colon == std::string::npos || setting.find_first_not_of(' ', colon + 1) == std::string::npos) continue;
      if (line.starts_with("name:") || line.starts_with("description:") || line.starts_with("extends:")) continue;
      CHECK_THAT(
          line, Catch::Contains("# [measured]") || Catch::Contains("# [published: ") || Catch::Contains("# [assumed]"));
    }
  }
}

Workload silicon_app(const std::string& name) {
  return load_workload(kSourceFolder / "test/silicon/apps" / (name + ".yaml"));
}

TEST_CASE("gtx580 fetches whole lines, so a wide gather gains by going around its L1") {
  Workload gather = silicon_app("gather_wide_carveout_228");
  gather.launches[0].grid.x = 16;  // one block for each core is as telling as all 132
  const Finished cached = finish(gather, "gtx580");
  gather.load_cache = isa::LoadCache::Cg;
  const Finished bypassed = finish(gather, "gtx580");
  CHECK(2 * cached["l2.read_sectors"] >= 5 * bypassed["l2.read_sectors"]);
  CHECK(cached.cycles() > bypassed.cycles());
}

TEST_CASE("on gtx580 a convolution is faster through the L1") {
  const auto cycles = [](const std::string& name) {
    Workload convolve = silicon_app(name);
    convolve.launches[0].grid.y = 12;  // of 96
    return finish(convolve, "gtx580").cycles();
  };
  CHECK(cycles("convolve") < cycles("convolve_cg"));
}

}  // namespace
}  // namespace warpline::test
