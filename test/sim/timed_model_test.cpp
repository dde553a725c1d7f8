// What must hold of the whole timed model, whatever the kernel and the GPU.
#include <catch2/catch.hpp>

#include "test/sim/random_settings.h"
#include "test/sim/small_workloads.h"
#include "test/support/random_kernel.h"

namespace warpline::test {
namespace {

struct Ending {
  std::vector<u32> out;
  LaunchResult result;
};

Ending run_random(const RandomKernel& kernel, GpuDescription gpu, DeviceOptions options, LaunchOptions launch) {
  options.max_cycles = 50'000'000;
  Device device(std::move(gpu), options);
  std::vector<u32> in(kernel.in_words), out(kernel.out_words);
  for (size_t i = 0; i < in.size(); ++i) in[i] = split_mix(7, i);
  const std::array<u64, 2> buffers{device.allocate(4 * in.size()), device.allocate(4 * out.size())};
  device.copy_to_device(buffers[0], in.data(), 4 * in.size());
  device.create_texture({.address = buffers[0], .type = isa::Type::U32, .width = kernel.in_words});
  launch.grid = {kernel.blocks};
  launch.block = {kernel.threads};
  LaunchResult result = device.launch(find_kernel(device.load_module("random.ptx", kernel.ptx), "k"),
                                      {reinterpret_cast<const u8*>(buffers.data()), sizeof buffers}, launch);
  device.copy_from_device(out.data(), buffers[1], 4 * out.size());
  return {out, result};
}

std::pair<std::vector<LaunchResult>, std::vector<u8>> run_reference(const std::string& name, const std::string& gpu,
                                                                    const DeviceOptions& options) {
  const Workload workload = load_workload(kSourceFolder / "test/silicon" / (name + ".yaml"));
  Device device(load_gpu(gpu), options);
  WorkloadRunner runner(device, workload);
  runner.run();
  const auto last = runner.contents(workload.buffers.back().name);
  return {device.results(), {last.begin(), last.end()}};
}

}  // namespace

TEST_CASE("random kernels without races give the functional result under random settings and register limits") {
  const std::array gpus{"h100", "gtx580", "rx6900xt", "rx580", "k40"};
  for (u64 seed = 1; seed <= 150; ++seed) {
    const std::vector<std::string> settings = random_settings(seed);
    const char* gpu = gpus[seed % gpus.size()];
    const bool has_hopper_units = gpu == gpus[0] && !std::ranges::count(settings, "core.warps_per_wave=2");
    const RandomKernel kernel =
        RandomKernelWriter(seed, {.independent_threads = gpu == gpus[0], .hopper_units = has_hopper_units}).write(30);
    const LaunchOptions launch{.max_registers = std::array{0U, 16U, 24U, 40U}[seed / 5 % 4],
                               .load_cache = seed % 3 ? isa::LoadCache::Default : isa::LoadCache::Cg};
    INFO("seed " << seed << " on " << gpu << " with " << fmt::to_string(fmt::join(settings, " ")));
    const Ending functional = run_random(kernel, load_gpu(gpu), {.functional = true}, launch);
    const Ending timed = run_random(kernel, load_gpu(gpu, settings), {}, launch);
    REQUIRE(timed.out == functional.out);
  }
}

TEST_CASE("neither the order of the partitions nor the number of threads changes anything, races included") {
  const auto [name, gpu] = GENERATE(std::pair("apps/bfs_step", "h100"), std::pair("apps/bfs_step", "rx6900xt"),
                                    std::pair("apps/histogram_global_256", "gtx580"));
  const auto [plain, plain_bytes] = run_reference(name, gpu, {});
  for (const DeviceOptions& options : {DeviceOptions{.reverse_order = true}, DeviceOptions{.threads = 3}}) {
    const auto [other, other_bytes] = run_reference(name, gpu, options);
    CHECK(other.back().cycles == plain.back().cycles);
    CHECK(other.back().counters == plain.back().counters);
    CHECK(other_bytes == plain_bytes);
  }
}

TEST_CASE("an L1 gets its MSHRs back from fills that bypass both partitions of the L2") {
  const Workload workload = load_workload(kSourceFolder / "test/silicon/apps/saxpy_small.yaml");
  Device device(load_gpu("h100", {"l2.texture_only=true", "l1.miss_registers=1"}));
  WorkloadRunner(device, workload).run();
  CHECK(device.results().back().counter("l1.global_load_sectors") == 2 * 10'000 * 4 / 32);
}

TEST_CASE("a lock that the lanes of one warp all take is released in turn") {
  const auto timed = run_reference("isa/core_spin_lock", "h100", {.max_cycles = 10'000'000});
  CHECK(timed.second == run_reference("isa/core_spin_lock", "h100", {.functional = true}).second);
}

TEST_CASE("the timed model says why a launch hangs, on any number of threads") {
  const auto [gpu, blocks, loop, cause] = GENERATE(table<std::string, u32, std::string, std::string>({
      {"gtx580", 129,
       "red.add.u32 [%a], 1; A: add.u32 %n, %n, 1; ld.volatile.u32 %v, [%a]; setp.lt.u32 %p, %v, 4128; @%p bra A;",
       "Only 128 of the 129 unfinished blocks fit"},
      {"gtx580", 1, "A: atom.cas.b32 %v, [%a], 0, 1; setp.ne.u32 %p, %v, 0; @%p bra A; st.volatile.u32 [%a], 0;",
       "no independent thread scheduling"},
      {"h100", 1, "A: nanosleep.u32 500; ld.global.ca.u32 %v, [%a]; setp.eq.u32 %p, %v, 0; @%p bra A;", "deadlock"},
  }));
  const RandomKernel kernel{
      ".version 8.0 .target sm_80 .address_size 64 .entry k(.param .u64 in, .param .u64 out) {"
      ".reg .b64 %a; .reg .b32 %v, %n; .reg .pred %p; ld.param.u64 %a, [out]; mov.u32 %n, 0;\n" +
          loop + "\nst.u32 [%a+4], %n; }",
      blocks, 32, 1, 2};
  CHECK_THROWS_WITH(run_random(kernel, load_gpu(gpu), {.threads = GENERATE(1U, 2U)}, {}),
                    Catch::Contains("at random.ptx:2") && Catch::Contains(cause));
}

TEST_CASE("a timed matrix instruction gathers a warp that a spin loop has split") {
  const RandomKernel kernel{
      ".version 8.0 .target sm_80 .address_size 64 .entry k(.param .u64 in, .param .u64 out) {"
      ".reg .b64 %a; .reg .b32 %v, %w; .reg .pred %p; ld.param.u64 %a, [out];"
      "A: ld.volatile.u32 %v, [%a+128]; add.u32 %w, %v, 1; atom.cas.b32 %w, [%a+128], %v, %w; setp.ne.u32 %p, %v, %w;"
      "@%p bra A; shr.u32 %v, %v, 8; add.u32 %v, %v, 0x3c003c00;"
      "mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%v, %w}, {%v, %v}, {%v}, {0, 0};"
      "mad.wide.u32 %a, %tid.x, 4, %a; st.u32 [%a], %v; }",
      1, 32, 1, 33};
  CHECK(std::ranges::count(run_random(kernel, load_gpu("h100"), {}, {}).out, 0x48004800) == 32);
}

TEST_CASE("spills and bank conflicts show in the counters") {
  const auto counter = [](const std::string& name, std::string_view key) {
    return run_reference("apps/" + name, "h100", {}).first.back().counter(key);
  };
  CHECK(counter("spill_56", "l1.local_store_sectors") > 0);
  CHECK(counter("spill_255", "l1.local_store_sectors") == 0);
  CHECK(counter("transpose_padded", "shared.bank_conflicts") == 0);
  constexpr u64 kTileRows = 1536 * 1536 / 32;
  CHECK(counter("transpose_tiled", "shared.load_wavefronts") == 32 * kTileRows);
}

}  // namespace warpline::test
