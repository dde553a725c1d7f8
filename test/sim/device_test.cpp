#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <systemc>

#include "arch/config.h"
#include "test/sim/small_workloads.h"

namespace warpline::test {
namespace {

struct LoadedDevice {
  explicit LoadedDevice(DeviceOptions options = {}) : device(load_gpu("h100"), std::move(options)) {}

  LaunchResult increment(DeviceAddress address, bool functional = false) {
    return device.launch(find_kernel(module, "increment"), std::bit_cast<std::array<u8, 8>>(address),
                         {.block = {32}, .functional = functional});
  }
  u32 word_at(DeviceAddress address) {
    u32 word = 0;
    device.copy_from_device(&word, address, sizeof word);
    return word;
  }

  Device device;
  ModuleHandle module = device.load_module("k.ptx", std::string(kSmallKernels));
  DeviceAddress data = device.allocate(128, "data");
};

TEST_CASE("the host, timed launches and functional launches all see each other's writes") {
  LoadedDevice gpu;
  CHECK(gpu.increment(gpu.data).counter("dram.write_bytes") == 0);
  CHECK(gpu.word_at(gpu.data) == 1);
  gpu.device.fill(gpu.data, 7, 1);
  gpu.increment(gpu.data);
  gpu.increment(gpu.data, true);
  gpu.increment(gpu.data);
  const DeviceAddress copy = gpu.device.allocate(8);
  gpu.device.copy_on_device(copy, gpu.data, 8);
  CHECK(gpu.word_at(copy) == 10);
  CHECK(gpu.word_at(copy + 4) == 4);
}

TEST_CASE("copies and sets leave their bytes in the L2, and editing leaves them cold") {
  const auto bytes_from_dram = [](auto prepare) {
    LoadedDevice gpu;
    const DeviceAddress other = gpu.device.allocate(64 << 20);
    gpu.increment(other);  // which fetches the code
    prepare(gpu.device, gpu.data, other);
    return gpu.increment(gpu.data).counter("dram.read_bytes") / 128;
  };
  std::array<u8, 128> host{};
  const auto cold = bytes_from_dram([](Device& device, auto data, auto) { device.edit(data, 128); });
  CHECK(bytes_from_dram([](Device& device, auto data, auto) { device.fill(data, 0, 128); }) == cold - 1);
  CHECK(bytes_from_dram([&](Device& device, auto data, auto) { device.copy_to_device(data, &host, 128); }) == cold - 1);
  CHECK(bytes_from_dram([&](Device& device, auto data, auto) { device.copy_from_device(&host, data, 128); }) ==
        cold - 1);
  CHECK(bytes_from_dram([](Device& device, auto data, auto other) { device.copy_on_device(other, data, 128); }) ==
        cold - 1);
  CHECK(bytes_from_dram([](Device& device, auto data, auto other) {
          device.fill(data, 0, 128);
          device.fill(other, 0, 64 << 20);
        }) >= cold);
}

TEST_CASE("only a launch that finds the L2 empty pays the cold overhead") {
  LoadedDevice gpu;
  const arch::DispatchConfig& dispatch = gpu.device.gpu().config->dispatch;
  const auto overhead = [&] {
    const LaunchResult result = gpu.increment(gpu.data);
    return result.cycles - result.kernel_cycles;
  };
  const bool after_a_set = GENERATE(false, true);
  if (after_a_set) gpu.device.fill(gpu.data, 0, 128);
  CHECK(overhead() == dispatch.launch_overhead + (after_a_set ? 0 : dispatch.cold_launch_overhead));
  CHECK(overhead() == dispatch.launch_overhead);
}

TEST_CASE("the L2's fetch size can be changed between launches, and is rounded to one that it has") {
  const auto [asked, got] = GENERATE(table<u64, u32>({{0, 32}, {100, 64}, {4096, 128}}));
  LoadedDevice gpu;
  gpu.increment(gpu.data);
  gpu.device.edit(gpu.data, 128);
  gpu.device.set_l2_fetch_bytes(asked);
  CHECK(gpu.device.l2_fetch_bytes() == got);
  const LaunchResult result = gpu.device.launch(find_kernel(gpu.module, "increment"),
                                                std::bit_cast<std::array<u8, 8>>(gpu.data), {.block = {1}});
  CHECK(result.counter("dram.read_bytes") % 128 == got % 128);
}

TEST_CASE("memory that was freed while dirty in the L2 comes back zeroed") {
  LoadedDevice gpu;
  const DeviceAddress data = gpu.device.allocate(128);
  gpu.increment(data);
  gpu.device.free(data);
  REQUIRE(gpu.device.allocate(128) == data);
  CHECK(gpu.word_at(data) == 0);
}

TEST_CASE("a copy past the end of a buffer is refused, and names the buffer") {
  LoadedDevice gpu;
  CHECK_THAT(refusal_of([&] { gpu.device.fill(gpu.data + 100, 0, 29); }), Catch::Contains("buffer 'data'"));
  CHECK_THROWS_AS(gpu.device.free(gpu.data + 4), InputError);
}

TEST_CASE("a vast buffer takes the host's memory only where it has been written") {
  constexpr u64 kMiB = 1 << 20, kBytes = 1024 * kMiB, kFirst = 301 * kMiB + 5, kFilled = 7 * kMiB;
  Device device(load_gpu("h100"));
  const DeviceAddress address = device.allocate(kBytes);
  device.fill(address + kFirst, 9, kFilled);
  const std::span<u8> bytes = device.edit(address, kBytes);
  std::vector<u8> pages(kBytes / getpagesize());
  REQUIRE(mincore(bytes.data(), kBytes, pages.data()) == 0);
  const u64 resident = std::ranges::count_if(pages, [](u8 page) { return page & 1; });
  CHECK(resident * getpagesize() <= kFilled + 4 * kMiB);  // a host may give huge pages unasked
  const std::array edges{bytes[kFirst - 1], bytes[kFirst], bytes[kFirst + kFilled - 1], bytes[kFirst + kFilled]};
  CHECK(edges == std::array<u8, 4>{0, 9, 9, 0});
}

TEST_CASE("a device can be used again after a fault") {
  LoadedDevice gpu;
  CHECK_THROWS_AS(gpu.increment(0), Fault);
  gpu.increment(gpu.data);
  CHECK(gpu.word_at(gpu.data) == 1);
}

TEST_CASE("two devices in one process take the same cycles") {
  LoadedDevice first, second;
  const LaunchResult a = first.increment(first.data), b = second.increment(second.data);
  CHECK(a.kernel_cycles > 0);
  CHECK(a.cycles == b.cycles);
  CHECK(a.counters == b.counters);
}

TEST_CASE("a launch uses every core, however few the launches before it needed") {
  Device device(load_gpu(GENERATE("h100", "rx6900xt", "gtx280")));
  const ModuleHandle module = device.load_module("k.ptx", R"(.version 7.0
    .target sm_80
    .address_size 64
    .entry mark_core(.param .u64 marks) {
      .reg .b32 %core; .reg .b64 %place;
      ld.param.u64 %place, [marks]; mov.u32 %core, %smid; mad.wide.u32 %place, %core, 4, %place;
      st.global.u32 [%place], 1; ret;
    })");
  std::vector<u32> marks(device.gpu().config->cores);
  const u32 cores = marks.size();
  const int warnings = sc_core::sc_report_handler::get_count(sc_core::SC_WARNING);
  for (const u32 blocks : {2U, 1U, 5U, cores, 3U}) {
    const DeviceAddress address = device.allocate(sizeof(u32) * cores);
    device.launch(find_kernel(module, "mark_core"), std::bit_cast<std::array<u8, 8>>(address), {.grid = {blocks}});
    device.copy_from_device(marks.data(), address, sizeof(u32) * cores);
    CHECK(std::ranges::count(marks, 1U) == blocks);
  }
  CHECK(sc_core::sc_report_handler::get_count(sc_core::SC_WARNING) == warnings);
}

TEST_CASE("skipped launches give values but no cycles") {
  LoadedDevice gpu({.skip = 2});
  for (int launch = 0; launch < 3; ++launch) CHECK((gpu.increment(gpu.data).cycles > 0) == (launch == 2));
  CHECK(gpu.word_at(gpu.data) == 3);
}

TEST_CASE("occupancy names its limiter, and is zero for a block that does not fit") {
  LoadedDevice gpu;
  const KernelHandle kernel = find_kernel(gpu.module, "nothing");
  const Occupancy occupancy = gpu.device.occupancy(kernel, {.block = {128}, .shared_bytes = 100 << 10});
  CHECK(occupancy.blocks_per_core == 2);
  CHECK(occupancy.limiter == "shared memory");
  CHECK(gpu.device.occupancy(kernel, {.block = {2048}}).blocks_per_core == 0);
}

TEST_CASE("each preset has its card's memory, which is a setting") {
  const auto holds = [](const GpuDescription& gpu, u64 gib) {
    return refusal_of([&] { Device(gpu).allocate(gib << 30); }) == "it was accepted";
  };
  CHECK((holds(load_gpu("gtx280"), 1) && !holds(load_gpu("gtx280"), 2)));
  CHECK((holds(load_gpu("h100"), 80) && !holds(load_gpu("h100"), 81)));
  CHECK(holds(load_gpu("gtx280", {"dram.size_mib=4096"}), 4));
}

// Keeps `registers` words live at once.
std::string hungry_kernel(u32 registers, u32 shared_bytes = 4) {
  std::string loads, stores;
  for (u32 i = 0; i < registers; ++i) {
    loads += fmt::format("ld.volatile.global.u32 %r{}, [%a + {}];", i, 4 * i);
    stores += fmt::format("st.volatile.global.u32 [%a], %r{};", i);
  }
  return fmt::format(R"(.version 7.0 .target sm_80 .address_size 64
    .entry k(.param .u64 data) {{
      .reg .b32 %r<{}>; .reg .b64 %a; .shared .b8 tile[{}];
      ld.param.u64 %a, [data]; mov.u32 %r0, %tid.x; mad.wide.u32 %a, %r0, 4, %a; st.shared.u8 [tile], %r0; {} {}
    }})",
                     registers, shared_bytes, loads, stores);
}

std::optional<LaunchRefused::Cause> cause_of_refusal(Device& device, const KernelHandle& kernel, isa::Dim3 block) {
  try {
    device.check_launch(kernel, {.block = block});
  } catch (const LaunchRefused& refusal) {
    return refusal.cause;
  }
  return std::nullopt;
}

TEST_CASE("a binary's kernel keeps its registers whatever the block, while source is compiled to fit") {
  Device device(load_gpu("h100"));
  const auto load = [&](const std::optional<BinaryOptions>& binary) {
    return find_kernel(device.load_module("k.ptx", hungry_kernel(110), binary), "k");
  };
  const KernelHandle built = load(BinaryOptions{});
  CHECK(device.largest_block(built, {}) == 512);
  CHECK(!cause_of_refusal(device, built, {512}));
  CHECK(cause_of_refusal(device, built, {513}) == LaunchRefused::Cause::Resources);
  CHECK(device.occupancy(built, {.block = {513}}).blocks_per_core == 0);
  CHECK(device.largest_block(load(BinaryOptions{.registers = {{"k", 168}}}), {.functional = true}) == 384);
  CHECK(device.largest_block(load(BinaryOptions{.max_threads = 768}), {}) == 768);
  CHECK(device.compile(load({}), {.block = {1024}})->registers_per_thread <= 64);
}

TEST_CASE("a block's depth and its static shared memory are held to the GPU's limits") {
  for (const std::string name : {"h100", "rx580"}) {
    Device device(load_gpu(name));
    const auto load = [&](u32 bytes) { return find_kernel(device.load_module("k.ptx", hungry_kernel(1, bytes)), "k"); };
    CHECK(!cause_of_refusal(device, load(48 << 10), {1, 1, 64}));
    CHECK(cause_of_refusal(device, load(4), {1, 1, 65}).has_value() == (name == "h100"));
    CHECK(cause_of_refusal(device, load(49 << 10), {1}).has_value() == (name == "h100"));
  }
}

TEST_CASE("%globaltimer counts nanoseconds") {
  Device device(load_gpu("k40"));
  const ModuleHandle module = device.load_module("k.ptx", R"(.version 7.0 .target sm_80 .address_size 64
    .entry wait(.param .u64 out) {
      .reg .b64 %a, %time; .reg .pred %early;
      again: mov.u64 %time, %globaltimer; setp.lt.u64 %early, %time, 100000; @%early bra again;
    })");
  const u64 cycles = device.launch(find_kernel(module, "wait"), std::array<u8, 8>{}, {}).kernel_cycles;
  CHECK(static_cast<double>(cycles) == Approx(74500).epsilon(0.02));
}

TEST_CASE("without the cache actions, a launch finds the last one's lines in the L1") {
  const auto hits_of_second_launch = [](const std::string& for_all, const std::string& for_second) {
    const Scratch scratch;
    scratch.write("k.ptx", kSmallKernels);
    const std::string launch = "\n- {kernel: increment, grid: 1, block: 32, args: [a]";
    const Workload workload = load_workload(
        scratch.write("w.yaml", for_all + "\nsource: k.ptx\nbuffers: {a: {type: u32, count: 32}}\nlaunches:" + launch +
                                    "}" + launch + for_second + "}"));
    return run_workload(workload, load_gpu("h100", {"cores=1", "clusters=1"}))
        .at(1)
        .counter("l1.global_load_sector_hits");
  };
  CHECK(hits_of_second_launch("", "") == 0);
  CHECK(hits_of_second_launch("cache_actions: false", "") == 4);
  CHECK(hits_of_second_launch("", ", cache_actions: false") == 4);
}

}  // namespace
}  // namespace warpline::test
