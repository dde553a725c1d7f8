// What must hold of the whole timed model, whatever the kernel and the GPU.
#include <catch2/catch.hpp>

#include "arch/observer.h"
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
  launch.grid = {kernel.blocks};
  launch.block = {kernel.threads};
  LaunchResult result = device.launch(find_kernel(device.load_module("random.ptx", kernel.ptx), "k"),
                                      {reinterpret_cast<const u8*>(buffers.data()), sizeof buffers}, launch);
  device.copy_from_device(out.data(), buffers[1], 4 * out.size());
  return {out, result};
}

// Each is taken or left at random. Most make queues and caches tiny, so that every kind of refusal happens.
std::vector<std::string> random_settings(u64 seed) {
  const std::vector<std::vector<std::string>> choices{
      {"core.scheduler=loose_round_robin", "core.scheduler=two_level", "core.scheduler=greedy_then_youngest"},
      {"core.warps_per_wave=1", "core.warps_per_wave=2"},
      {"core.issue_width=2"},
      {"core.max_blocks=1"},
      {"registers.collectors=1", "registers.collectors=3"},
      {"load_store.queue=1"},
      {"load_store.max_outstanding=1", "load_store.max_outstanding=5"},
      {"load_store.coalescing=line", "load_store.coalescing=half_warp", "load_store.coalescing=split_warp"},
      {"l1.ways=1", "l1.ways=2"},
      {"l1.reserved_kib=15", "l1.reserved_kib=216", "l1.reserved_kib=16000"},
      {"l1.miss_registers=1"},
      {"l1.prefetch_lines=2"},
      {"l1.replacement=random", "l1.replacement=rrip"},
      {"l1.write_policy=evict", "l1.write_policy=through"},
      {"l1.write_allocate=true", "l1.write_allocate=false"},
      {"l1.local_write_back=true", "l1.local_write_back=false"},
      {"mid.size_kib=2"},
      {"mid.write_allocate=true", "mid.merges_misses=false"},
      {"core_link.max_outstanding=1", "core_link.latency=1"},
      {"crossbar.latency=1", "crossbar.arbitration=round_robin", "crossbar.merge_limit=4"},
      {"l2.ways=1", "l2.miss_registers=1"},
      {"l2.write_policy=through", "l2.write_allocate=false", "l2.fill_on_write=true"},
      {"l2.partitions=2"},
      {"dram.queue=1"},
      {"dispatch.latency=1"}};
  std::vector<std::string> settings{"cores=8",         "clusters=2",     "l2.slices=4",
                                    "dram.channels=2", "l2.size_kib=16", "l2.line_bytes=128"};
  for (size_t i = 0; i < choices.size(); ++i) {
    const u64 draw = split_mix(seed, i) % (2 * choices[i].size());
    if (draw < choices[i].size()) settings.push_back(choices[i][draw]);
  }
  return settings;
}

// Threads read a table in several ways, and from some turn on a few of them change it under the others.
constexpr std::string_view kRacingReaders = R"(.version 7.0
.target sm_70
.address_size 64
.entry k(.param .u64 table, .param .u64 out, .param .u64 first_store) {
  .reg .b32 %thread, %turn, %sum, %index, %value, %first; .reg .b64 %table, %at; .reg .pred %p;
  ld.param.u64 %table, [table]; ld.param.u32 %first, [first_store];
  mov.u32 %index, %ctaid.x; mov.u32 %thread, %tid.x; mad.lo.u32 %thread, %index, 64, %thread;
  mov.u32 %turn, 0; mov.u32 %sum, 0;
again:
  mad.lo.u32 %index, %turn, 72, %thread; and.b32 %index, %index, 1023; mad.wide.u32 %at, %index, 4, %table;
  ld.global.ca.u32 %value, [%at]; mad.lo.u32 %sum, %sum, 31, %value;
  ld.global.cg.u32 %value, [%at + 128]; mad.lo.u32 %sum, %sum, 31, %value;
  mul.lo.u32 %index, %index, 37; and.b32 %index, %index, 1023; mad.wide.u32 %at, %index, 4, %table;
  ld.global.nc.u8 %value, [%at + 1]; mad.lo.u32 %sum, %sum, 31, %value;
  ld.global.cg.u32 %value, [%at]; mad.lo.u32 %sum, %sum, 31, %value;
  setp.ge.u32 %p, %turn, %first; setp.lt.and.u32 %p, %thread, 96, %p;
  @%p st.global.u32 [%at], %turn;
  @%p red.global.add.u32 [%at + 64], 257;
  ld.global.ca.u32 %value, [%at]; mad.lo.u32 %sum, %sum, 31, %value;
  add.u32 %turn, %turn, 1; setp.lt.u32 %p, %turn, 5; @%p bra again;
  ld.param.u64 %at, [out]; mad.wide.u32 %at, %thread, 4, %at; st.global.u32 [%at], %sum;
  ret;
})";

// What each launch gave. The later ones start with the lines of those before.
auto race_readers(u64 seed, const GpuDescription& gpu, u32 threads, arch::Observer* observer) {
  constexpr u32 kBlocks = 12, kTableWords = 1100;
  Device device(gpu, {.threads = threads});
  if (observer) device.add_observer(*observer);
  const KernelHandle kernel = find_kernel(device.load_module("race.ptx", std::string(kRacingReaders)), "k");
  std::array<u64, 3> arguments{device.allocate(4 * kTableWords), device.allocate(4 * 64 * kBlocks)};
  std::vector<std::tuple<u64, decltype(LaunchResult::counters), std::vector<u32>>> endings;
  for (u64 launch = 0; launch < 3; ++launch) {
    const u64 draw = split_mix(seed, launch);
    std::vector<u32> words(kTableWords);
    for (size_t i = 0; i < words.size(); ++i) words[i] = split_mix(draw, i);
    if (launch == 0 || draw >> 8 & 1) device.copy_to_device(arguments[0], words.data(), 4 * words.size());
    arguments[2] = draw % 8;
    const LaunchResult result =
        device.launch(kernel, {reinterpret_cast<const u8*>(arguments.data()), sizeof arguments},
                      {.grid = {kBlocks}, .block = {64}, .cache_actions = (draw >> 9 & 1) != 0});
    device.copy_from_device(words.data(), arguments[1], 4 * 64 * kBlocks);
    endings.emplace_back(result.cycles, result.counters, words);
  }
  return endings;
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
    const RandomKernel kernel = RandomKernelWriter(seed).write(30);
    const std::vector<std::string> settings = random_settings(seed);
    const char* gpu = gpus[seed % gpus.size()];
    const LaunchOptions launch{.max_registers = std::array{0U, 16U, 24U, 40U}[seed / 5 % 4],
                               .load_cache = seed % 3 ? isa::LoadCache::Default : isa::LoadCache::Cg};
    INFO("seed " << seed << " on " << gpu << " with " << fmt::to_string(fmt::join(settings, " ")));
    const Ending functional = run_random(kernel, load_gpu(gpu), {.functional = true}, launch);
    const Ending timed = run_random(kernel, load_gpu(gpu, settings), {}, launch);
    REQUIRE(timed.out == functional.out);
  }
}

TEST_CASE("neither the order of the islands nor the number of threads changes anything, races included") {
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

TEST_CASE("borrowing memory's bytes changes no result: an observer, for whom nothing is borrowed, sees the same race") {
  const std::array gpus{"h100", "gtx580", "rx6900xt", "rx580", "k40"};
  for (u64 seed = 1; seed <= 40; ++seed) {
    const GpuDescription gpu = load_gpu(gpus[seed % gpus.size()], random_settings(seed));
    INFO("seed " << seed);
    arch::Observer observer;
    REQUIRE((race_readers(seed, gpu, 1 + seed % 2, nullptr) == race_readers(seed, gpu, 1, &observer)));
  }
}

TEST_CASE("a lock that the lanes of one warp all take is released in turn") {
  const auto timed = run_reference("isa/core_spin_lock", "h100", {.max_cycles = 10'000'000});
  CHECK(timed.second == run_reference("isa/core_spin_lock", "h100", {.functional = true}).second);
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
