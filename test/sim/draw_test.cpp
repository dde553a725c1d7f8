// Passes and draws. test/pictures compares their pictures with Mesa's.
#include <fmt/format.h>

#include "test/sim/examples.h"
#include "test/sim/explain/kernels.h"
#include "test/sim/random_settings.h"

namespace warpline::test {
namespace {

using Catch::Contains;
using Settings = std::vector<std::string>;

// Full-screen layers, each nearer than the last, in targets of 96 x 64; or triangles at random.
constexpr u64 kScreenPixels = u64{96} * 64;
const std::string kLayers = "count: 12, vertex_shader: screen.vert, fragment_shader: haze.frag";
const std::string kScattered =
    "indices: indices, attributes: [{buffer: points, components: 3}, {buffer: points, components: 3, offset: 1}], "
    "vertex_shader: mesh.vert, vertex_args: [0.5, 1, 0.8, 0.6]";

class Scene : public Scratch {
 public:
  Scene() {
    std::filesystem::copy(kSourceFolder / "kernels/draw", path());
    add_shader("holes", "if (int(gl_FragCoord.x) % 3 == 0) discard;");
    add_shader("own_depth", "gl_FragDepth = 1.0 - gl_FragCoord.z;");
  }

  void add_shader(const std::string& name, const std::string& code, const std::string& declarations = "") const {
    write(name + ".frag", fmt::format("#version 450\nlayout(location = 0) out vec4 result;\n{}\n"
                                      "void main() {{ result = vec4(fract(gl_FragCoord.zzz * 9.0), 0.5); {} }}\n",
                                      declarations, code));
  }
  std::string file_of(const std::string& launches) const {
    return write("w.yaml", R"(buffers:
  points: {type: f32, count: 301, random: {seed: 1, min: -0.9, max: 0.9}}
  indices: {type: u16, count: 150, random: {seed: 2, min: 0, max: 99}}
  total: {type: u32, count: 1}
targets:
  frame: &size {width: 96, height: 64}
  other: *size
  wide: {<<: *size, format: rgba32f}
  wider: {<<: *size, format: rgba32f}
  z: {<<: *size, format: depth32f}
launches: [)" + launches + "]\n");
  }
  Workload pass(const std::string& draws, const std::string& targets = "colour: frame, depth: z") const {
    return load_workload(file_of(fmt::format("{{pass: p, {}, draws: [{}]}}", targets, draws)));
  }
};

Finished finish_with(const Workload& workload, const std::string& gpu, const DeviceOptions& options) {
  Device device(load_gpu(gpu), options);
  WorkloadRunner runner(device, workload);
  runner.run();
  Finished finished{device.results()};
  for (const BufferSpec& buffer : workload.buffers) {
    const std::span<const u8> bytes = runner.contents(buffer.name);
    finished.buffers[buffer.name].assign(bytes.begin(), bytes.end());
  }
  return finished;
}

TEST_CASE("a pass draws the same picture on any GPU, however starved, and without time") {
  const Scene scene;
  const std::string draws = fmt::format(
      "[{{{0}, fragment_shader: holes.frag}}, {{{0}, fragment_shader: colour.frag, blend: add, first: 60}}, "
      "{{{0}, fragment_shader: own_depth.frag, blend: alpha}}, {{{0}, count: 30, depth_test: greater}}, "
      "{{{1}, blend: alpha}}]",
      kScattered, kLayers);
  const Workload workload = load_workload(scene.file_of(fmt::format(
      "{{pass: a, colour: frame, depth: z, draws: {0}}}, {{pass: b, colour: {{target: frame, load: load}}, depth: "
      "{{target: z, load: load}}, draws: {0}}}, {{pass: c, colour: other, draws: [{{count: 3, vertex_shader: "
      "screen.vert, fragment_shader: sample.frag, fragment_args: [frame]}}]}}",
      draws)));
  const Finished expected = finish_with(workload, "rx580", {.functional = true});
  CHECK(expected.buffers.at("other") == expected.buffers.at("frame"));
  for (const char* gpu : {"gtx580", "rx580", "rx5700xt", "rx6900xt", "mali_g76"}) {
    CAPTURE(gpu);
    const Finished alone = finish(workload, gpu), threaded = finish_with(workload, gpu, {.threads = 3});
    CHECK((alone.buffers == expected.buffers));
    for (size_t i = 0; i < alone.launches.size(); ++i)
      CHECK((alone.launches[i].counters == threaded.launches[i].counters));
  }
  const Settings starving{"rop.queue=1",
                          "vertex.queue=1",
                          "colour.size_kib=1",
                          "depth.size_kib=0",
                          "colour.ways=1",
                          "raster.units=3",
                          "depth.miss_registers=1",
                          "attribute.size_kib=0",
                          "renderer=tiled",
                          "tile.memory_kib=1",
                          "raster.early_depth=false",
                          "vertex.batch_triangles=0",
                          "vertex.batch_vertices=0",
                          "tile.side=8"};
  for (u64 seed = 0; seed < 12; ++seed) {
    Settings settings = random_settings(seed);
    std::erase_if(settings, [](const std::string& setting) { return setting.starts_with("l1.reserved_kib"); });
    for (size_t i = 0; i < starving.size(); ++i) {
      if (split_mix(seed + 100, i) % 3 == 0) settings.push_back(starving[i]);
    }
    if (seed % 2 && !std::ranges::count(settings, "l2.partitions=2")) settings.emplace_back("rop.around_l2=true");
    CAPTURE(settings);
    CHECK((finish(workload, "gtx580", settings).buffers == expected.buffers));
  }
}

TEST_CASE("attributes come through the attribute cache, or else the shader loads them") {
  const Workload workload = Scene().pass("{" + kScattered + ", fragment_shader: colour.frag}");
  const Finished cached = finish(workload, "gtx580"), loaded = finish(workload, "gtx580", {"attribute.size_kib=0"});
  CHECK(cached.hit_rate("attribute") > 0.5);
  CHECK(cached["l1.global_load_requests"] == 0);
  CHECK(loaded["l1.global_load_requests"] >= 2 * loaded["vertex.waves"]);
  CHECK(loaded["vertex.triangles"] == 50);
  CHECK(finish(workload, "gtx580", {"vertex.fifo=0"})["vertex.shaded"] == 150);
}

TEST_CASE("each fixed unit's rate limits a pass") {
  const Scene scene;
  const Workload layers = scene.pass("{" + kLayers + "}");
  const double fragments = 4 * kScreenPixels;
  CHECK(finish(layers, "rx580").cycles() < fragments / 2);
  CHECK(finish(layers, "rx580", {"raster.units=2", "raster.pixels_per_cycle=0.25"}).cycles() ==
        Approx(2 * fragments).epsilon(0.1));
  CHECK(finish(layers, "rx580", {"rop.units=2", "rop.pixels_per_cycle=0.25"}).cycles() ==
        Approx(2 * fragments).epsilon(0.1));
  const Workload culled = scene.pass("{count: 3000, vertex_shader: screen.vert, cull: back}");
  CHECK(finish(culled, "rx580")["raster.culled_triangles"] == 1000);
  CHECK(finish(culled, "rx580", {"raster.triangles_per_cycle=0.015625"}).cycles() == Approx(16'000).epsilon(0.2));
  CHECK(finish(culled, "mali_g76", {"tile.triangles_per_cycle=0.03125"}).cycles() == Approx(32'000).epsilon(0.2));
}

TEST_CASE("hidden fragments are rejected before the shader, unless it could tell") {
  const Scene scene;
  scene.add_shader("counts", "atomicAdd(total, 1);", "layout(binding = 0) buffer B { uint total; };");
  scene.add_shader("counts_early", "atomicAdd(total, 1);",
                   "layout(binding = 0) buffer B { uint total; }; layout(early_fragment_tests) in;");
  const auto behind_a_wall = [&](const std::string& shader) {
    return scene.pass(
        "{first: 9, count: 3, vertex_shader: screen.vert}, "
        "{count: 3, vertex_shader: screen.vert, fragment_shader: " +
        shader + "}");
  };
  const Workload plain = behind_a_wall("haze.frag");
  CHECK(finish(plain, "rx580")["raster.coarse_rejected"] == kScreenPixels);
  CHECK(finish(plain, "rx580", {"raster.coarse_depth=false"})["rop.early_rejected"] == kScreenPixels);
  CHECK(finish(plain, "rx580", {"raster.early_depth=false"})["rop.late_rejected"] == kScreenPixels);
  CHECK(finish(behind_a_wall("holes.frag"), "rx580")["raster.shaded_fragments"] == 0);
  CHECK(finish(behind_a_wall("own_depth.frag"), "rx580")["raster.shaded_fragments"] == kScreenPixels);
  for (const char* gpu : {"rx580", "mali_g76"}) {
    CHECK(finish(behind_a_wall("counts.frag, fragment_args: [total]"), gpu).elements<u32>("total")[0] == kScreenPixels);
    CHECK(finish(behind_a_wall("counts_early.frag, fragment_args: [total]"), gpu).elements<u32>("total")[0] == 0);
  }
}

TEST_CASE("the back ends' caches absorb overdraw, and their misses go to the L2 or around it") {
  const Workload workload = Scene().pass("{" + kLayers + ", blend: alpha}");
  const u64 both_targets = 2 * 4 * kScreenPixels;
  const Finished around = finish(workload, "rx580", {"depth.size_kib=16"});
  CHECK(around["dram.write_bytes"] == both_targets);
  CHECK(around["colour.fill_sectors"] == 0);
  CHECK(finish(workload, "rx580", {"rop.around_l2=false"})["dram.write_bytes"] == 0);
  for (const std::string level : {"colour", "depth"}) {
    const Finished small = finish(workload, "rx580", {level + ".size_kib=1", "rop.units=1", "rop.queue=16"});
    CHECK(32 * small[level + ".fill_sectors"] > both_targets);
    CHECK(small["dram.write_bytes"] > 2 * both_targets);
  }
}

TEST_CASE("a tile is read only to be loaded and written only to be stored, and is halved for wide pixels") {
  const Scene scene;
  const std::string draw = "{" + kLayers + ", blend: alpha}";
  const Finished frugal = finish(scene.pass(draw, "colour: frame, depth: {target: z, store: dont_care}"), "mali_g76");
  CHECK(frugal["tile.tiles"] == 24);
  CHECK(frugal["tile.load_bytes"] == 0);
  CHECK(frugal["tile.store_bytes"] == 4 * kScreenPixels);
  CHECK(frugal["tile.bin_write_bytes"] >= 4 * (3 * 28 + 8));
  CHECK(frugal["tile.bin_read_bytes"] > 8 * frugal["tile.bin_write_bytes"]);
  const Finished lavish = finish(scene.pass(draw, "colour: {target: frame, load: load}, depth: z"), "mali_g76");
  CHECK(lavish["tile.load_bytes"] == 4 * kScreenPixels);
  CHECK(lavish["tile.store_bytes"] == 8 * kScreenPixels);
  CHECK(lavish["dram.read_bytes"] >= frugal["dram.read_bytes"] + 4 * kScreenPixels);
  CHECK(finish(scene.pass(draw, "colour: [frame, wide, wider]"), "mali_g76")["tile.tiles"] == 48);
  CHECK(finish(scene.pass(draw), "mali_g76", {"tile.memory_kib=1"}).cycles() > frugal.cycles());
}

TEST_CASE("leaving out a step of the barrier that the GPU needs gives a stale picture, and --check names the step") {
  const Scene scene;
  const Settings steps{"flush_rops", "invalidate_l1", "invalidate_l2"};
  for (size_t missing = 0; missing < steps.size(); ++missing) {
    const std::string sample =
        "colour: other, draws: [{count: 3, vertex_shader: screen.vert, fragment_shader: sample.frag, fragment_args: "
        "[frame]}]";
    const std::string file =
        scene.file_of(fmt::format("{{pass: before, {0}, barrier: flush_rops}}, {{pass: paint, colour: frame, draws: "
                                  "[{{{1}}}], barrier: [{2}, {3}]}}, "
                                  "{{pass: after, {0}}}",
                                  sample, kLayers, steps[(missing + 1) % 3], steps[(missing + 2) % 3]));
    for (const auto& [gpu, needs] :
         {std::pair{"rx580", 0b111}, {"rx5700xt", 0b011}, {"gtx580", 0b010}, {"mali_g76", 0b010}}) {
      CAPTURE(gpu, steps[missing]);
      const bool is_stale = needs >> missing & 1;
      const Outcome outcome = run_warpline({"run", file, "--gpu", gpu, "--check", "-q", "--dump-dir", scene / "out"});
      CHECK(outcome.status == int{is_stale});
      CHECK((read_file(scene / "out/frame.bin") != read_file(scene / "out/other.bin")) == is_stale);
      if (is_stale)
        CHECK_THAT(outcome.out, Contains("cure: add " + steps[missing] + " to the barrier of pass 'paint'"));
    }
  }
}

TEST_CASE("a mesh is drawn from an OBJ file, and its picture is written as rows and as a PNG") {
  const Scene scene;
  scene.write("square.obj",
              "v -1 -1 0\r\nv 0 -1 0\r\nv 0 0 0\r\nv -1 0 0\r\nvn -0.48 -0.6 -0.64\r\nf 1//1 2//1 3//1 4//1\r\n");
  const std::string file = scene.file_of(
      "{pass: p, colour: {target: frame, clear: [0, 0, 1, 1]}, draws: [{mesh: square.obj, vertex_shader: mesh.vert, "
      "vertex_args: [0, [1, 0.2, 0]], fragment_shader: colour.frag}]}");
  const Outcome outcome =
      run_warpline({"run", file, "--gpu", "rx580", "--dump-dir", scene / "out", "--html", scene / "p.html"});
  CHECK_THAT(outcome.out, Contains("2, of which 0 culled; 2.00 vertices shaded for each"));
  CHECK_THAT(read_file(scene / "p.html"), Contains("Colour cache"));
  std::vector<u32> expected(kScreenPixels);
  for (u32 i = 0; i < expected.size(); ++i) expected[i] = i % 96 < 48 && i / 96 < 32 ? 0xFF0033FF : 0xFFFF0000;
  CHECK((read_elements<u32>(scene / "out/frame.bin") == expected));
  CHECK(read_file(scene / "out/frame.png").substr(12, 12) == std::string("IHDR\0\0\0\x60\0\0\0\x40", 12));

  const std::string study = scene.write("study.yaml", "workloads: [w.yaml]\ngpus: [mali_g76]\n");
  CHECK(run_warpline({"sweep", study, "--output", scene / "swept"}).status == 0);
  CHECK_THAT(run_warpline({"gpus", "mali_g76"}).out, Contains("tile memory") && Contains("tiler"));
  CHECK_THAT(run_warpline({"gpus", "rx580"}).out, Contains("depth cache") && Contains("around the L2"));
}

TEST_CASE("a pass that cannot be drawn is refused with its place and cause") {
  const Scene scene;
  scene.write("bad.obj", "v 0 0 0\nf 1 1 2\n");
  const std::string shaded = ", fragment_shader: colour.frag}";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"{count: 4, vertex_shader: screen.vert}", "do not make whole triangles"},
      {"{count: 3, vertex_shader: haze.frag}", "this is a fragment shader"},
      {"{count: 3, vertex_shader: mesh.vert}", "needs 4 values"},
      {"{count: 3, vertex_shader: mesh.vert, vertex_args: [0, 0, 0, 0]}", "which has no attribute"},
      {"{count: 3, vertex_shader: screen.vert" + shaded, "no output like component 2"},
      {"{count: 3, vertex_shader: screen.vert, fragment_shader: sample.frag, fragment_args: [frame]}", "cannot sample"},
      {"{mesh: bad.obj}", "uses vertex 2, but there are 1"},
      {"{indices: points}", "indices are u16 or u32"}};
  for (const auto& [draw, cause] : cases) CHECK_THROWS_WITH(scene.pass(draw), Contains("w.yaml:11") && Contains(cause));
  CHECK_THROWS_WITH(scene.pass("", "colour: z"), Contains("cannot take colour"));
  CHECK_THROWS_WITH(finish(scene.pass(""), "h100"), Contains("h100 cannot draw"));
  CHECK_THROWS_WITH(finish(scene.pass(""), "rx580", {"l2.partitions=2"}), Contains("needs an L2 of one partition"));
  const Workload beyond = scene.pass(
      "{indices: indices, attributes: [{buffer: points, components: 3, stride: 9}, {buffer: points, components: 3}], "
      "vertex_shader: mesh.vert, vertex_args: [0, 0, 0, 0]}");
  CHECK_THROWS_WITH(finish(beyond, "rx580"), Contains("but the attributes have only 34"));
}

}  // namespace
}  // namespace warpline::test
