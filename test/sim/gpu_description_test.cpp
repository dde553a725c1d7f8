#include <nlohmann/json.hpp>

#include "arch/config.h"
#include "sim/statistics.h"
#include "test/sim/small_workloads.h"

namespace warpline::test {
namespace {

TEST_CASE("a GPU file extends a preset or another file, and --set has the last word") {
  const Scratch scratch;
  scratch.write("base/small.yaml", "extends: H100\ncores: 16\nl1: {ways: 2, replacement: FIFO}");
  const std::string file = scratch.write("mine.yaml", "extends: base/small.yaml\nl1.ways: 8\nl2: {ways: 4}");
  const GpuDescription gpu = load_gpu(file, {"l2.ways=5", "shared.sizes_kib=[16, 32]"});
  CHECK(gpu.name == "mine");
  CHECK(gpu.config->cores == 16);
  CHECK(gpu.config->l1.ways == 8);
  CHECK(gpu.config->l1.replacement == "fifo");
  CHECK(gpu.config->l2.ways == 5);
  CHECK(gpu.config->shared.sizes_kib == std::vector<u32>{16, 32});
  CHECK(gpu.config->clock_mhz == load_gpu("h100").config->clock_mhz);
}

TEST_CASE("every preset's resolved settings read back as the same GPU, from YAML and from JSON") {
  const Scratch scratch;
  for (const std::string& name : preset_names()) {
    const GpuDescription gpu = load_gpu(name, {"description='a: #b'"});
    CHECK(gpu.name == name);
    CHECK(to_yaml(load_gpu(scratch.write("gpu.yaml", to_yaml(gpu)))) == to_yaml(gpu));
    CHECK(to_yaml(load_gpu(scratch.write("gpu.json", json_text(gpu_json(gpu))))) == to_yaml(gpu));
  }
}

TEST_CASE("a bad GPU is refused at the place where the user set it") {
  const Scratch scratch;
  const std::pair<const char*, const char*> cases[]{
      {"l1: {ways: 0}", "g.yaml:2:12: l1.ways must be from 1"},
      {"l1: {line_bytes: 32, sector_bytes: 64}", "g.yaml:2:36: l1.line_bytes is smaller than its sector"},
      {"l1: {wyas: 2}", "g.yaml:2:6: unknown setting 'l1.wyas'; did you mean 'l1.ways'?"},
      {"l1: {replacement: lur}", "did you mean 'lru'?"},
      {"l1: {ways: many}", "g.yaml:2:12: expected a whole number"},
      {"l1: {ways: 2}\nl1.ways: 4", "g.yaml:3:1: duplicate key 'l1.ways'"},
      {"l1: 4", "'l1' is a group of settings"},
      {"dram: {activate_ns: 4000}", "g.yaml:2:21: dram.activate_ns must be at least a cycle shorter"},
      {"dram: {turnaround_ns: 3800}", "no request would be served between two refreshes"},
      {"clock_mhz: .nan", "clock_mhz must be from"}};
  for (const auto& [text, message] : cases) {
    const std::string file = scratch.write("g.yaml", std::string("extends: h100\n") + text);
    CHECK_THAT(refusal_of([&] { load_gpu(file); }), Catch::Contains(message));
  }
  CHECK_THAT(refusal_of([&] { load_gpu(scratch.write("g.yaml", "extends: g.yaml")); }), Catch::Contains("circle"));
  CHECK_THAT(refusal_of([] { load_gpu("h1000"); }), Catch::Contains("did you mean 'h100'?"));
  CHECK_THAT(refusal_of([] { load_gpu("h100", {"l1.ways=0"}); }), Catch::StartsWith("--set l1.ways=0: l1.ways must"));
  CHECK_THAT(refusal_of([] { load_gpu("h100", {"l1.size=1"}); }), Catch::Contains("did you mean 'l1.size_kib'?"));
  CHECK_THAT(refusal_of([] { load_gpu("h100", {"cores"}); }), Catch::Contains("expected KEY=VALUE"));
}

}  // namespace
}  // namespace warpline::test
