// A racy kernel races in the same way whether or not it is watched, and on any number of threads.
#include <fmt/format.h>

#include <catch2/catch.hpp>

#include "arch/observer.h"
#include "test/sim/random_settings.h"
#include "test/sim/small_workloads.h"

namespace warpline::test {
namespace {

constexpr u32 kBlocks = 12, kThreads = 64, kTableBytes = 4096;

// Threads read two tables in random ways, with many loads in flight. From some turn on, a few of them change the first
// under the others. If those do not read, their stores overtake reads. If none reads, lines of the
// L2 are left partly written.
class RaceWriter {
 public:
  explicit RaceWriter(u64 seed) : seed_(seed) {}

  std::string write() {
    constexpr u32 kLoads = 6;
    std::string body, sums;
    for (u32 load = 0; load < kLoads; ++load) {
      body += load_into(load);
      if (draw(2)) body += change();
      sums += fmt::format("mad.lo.u32 %sum, %sum, 31, %first{0}; mad.lo.u32 %sum, %sum, 31, %last{0};\n", load);
    }
    return fmt::format(R"(.version 7.4
.target sm_80
.address_size 64
.entry k(.param .u64 raced, .param .u64 constant, .param .u64 out, .param .u64 first_store, .param .u64 first_reader) {{
  .reg .b32 %thread, %turn, %sum, %index, %limit, %first<8>, %last<8>, %middle<2>;
  .reg .b64 %table<2>, %at; .reg .pred %p, %stores, %reads;
  ld.param.u64 %table0, [raced]; ld.param.u64 %table1, [constant];
  mov.u32 %index, %ctaid.x; mov.u32 %thread, %tid.x; mad.lo.u32 %thread, %index, 64, %thread;
  ld.param.u32 %limit, [first_reader]; setp.ge.u32 %reads, %thread, %limit; ld.param.u32 %limit, [first_store];
  mov.u32 %turn, 0; mov.u32 %sum, 0;
again:
  setp.ge.u32 %stores, %turn, %limit; setp.lt.and.u32 %stores, %thread, 256, %stores;
{}{}{}
  add.u32 %turn, %turn, 1; setp.lt.u32 %p, %turn, 4; @%p bra again;
  ld.param.u64 %at, [out]; mad.wide.u32 %at, %thread, 4, %at; st.global.u32 [%at], %sum;
  ret;
}})",
                       body, change(), sums);
  }

 private:
  u64 draw(u64 choices) { return split_mix(seed_, ++draws_) % choices; }
  template <class Choice>
  Choice pick(std::initializer_list<Choice> choices) {
    return choices.begin()[draw(choices.size())];
  }

  std::string address(u32 table, u32 bytes) {
    const u32 stride = pick({1, 1, 2, 37});
    const u32 offset = pick({0, 0, 5});
    return fmt::format(
        "mad.lo.u32 %index, %turn, 96, %thread; mad.lo.u32 %index, %index, {}, {}; and.b32 %index, %index, {};\n"
        "mad.wide.u32 %at, %index, {}, %table{};\n",
        stride, offset, kTableBytes / bytes - 1, bytes, table);
  }

  std::string load_into(u32 number) {
    const u32 bytes = pick({1, 4, 4, 4, 16});
    const std::string place = address(draw(4) == 0, bytes);
    const char* cache = pick({".ca", ".ca", ".cg", ".cg", ".nc", ".cs", ".L1::no_allocate", ".L2::128B"});
    const std::string result = bytes == 16 ? fmt::format("v4.u32 {{%first{0}, %middle0, %middle1, %last{0}}}", number)
                                           : fmt::format("u{} %first{}", 8 * bytes, number);
    return fmt::format("{0}mov.u32 %first{1}, 0; mov.u32 %last{1}, 0; @%reads ld.global{2}.{3}, [%at];\n", place,
                       number, cache, result);
  }

  std::string change() {
    const auto [bytes, instruction] = pick<std::pair<u32, const char*>>(
        {{1, "st.global.u8"}, {4, "st.global.u32"}, {4, "st.global.u32"}, {4, "red.global.add.u32"}});
    return fmt::format("{}@%stores {} [%at], %thread;\n", address(0, bytes), instruction);
  }

  u64 seed_, draws_ = 0;
};

// What each launch gave. The later ones start with the lines of those before.
auto race(u64 seed, const GpuDescription& gpu, u32 threads, arch::Observer* observer) {
  Device device(gpu, {.threads = threads});
  if (observer) device.add_observer(*observer);
  const KernelHandle kernel = find_kernel(device.load_module("race.ptx", RaceWriter(seed).write()), "k");
  std::array<u64, 5> arguments{device.allocate(kTableBytes), device.allocate(kTableBytes),
                               device.allocate(4 * kThreads * kBlocks)};
  std::vector<std::tuple<u64, decltype(LaunchResult::counters), std::vector<u32>>> endings;
  for (u64 launch = 0; launch < 4; ++launch) {
    const u64 draw = split_mix(~seed, launch);
    std::vector<u32> words(kTableBytes / 4);
    for (size_t i = 0; i < words.size(); ++i) words[i] = split_mix(draw, i);
    if (launch == 0) device.copy_to_device(arguments[1], words.data(), kTableBytes);
    if (launch == 0 || (draw >> 8 & 3) == 0) device.copy_to_device(arguments[0], words.data(), kTableBytes);
    const bool reads = launch > 0 || seed % 2;
    arguments[3] = reads && draw % 2 ? (draw >> 16) % 5 : 0;
    arguments[4] = !reads ? kBlocks * kThreads : draw >> 11 & 3 ? 256 : 0;
    const LaunchResult result =
        device.launch(kernel, {reinterpret_cast<const u8*>(arguments.data()), sizeof arguments},
                      {.grid = {kBlocks}, .block = {kThreads}, .cache_actions = (draw >> 10 & 1) != 0});
    device.copy_from_device(words.data(), arguments[2], 4 * kThreads * kBlocks);
    endings.emplace_back(result.cycles, result.counters, words);
  }
  return endings;
}

}  // namespace

TEST_CASE("neither an observer nor a second thread changes a value, cycle or counter of a racy kernel") {
  const std::array gpus{"h100", "gtx580", "h100", "rx6900xt", "h100", "rx580", "k40"};
  for (u64 seed = 1; seed <= 150; ++seed) {
    const GpuDescription gpu = load_gpu(gpus[seed % gpus.size()], random_settings(seed));
    INFO("seed " << seed);
    arch::Observer observer;
    REQUIRE((race(seed, gpu, 2, nullptr) == race(seed, gpu, 1, &observer)));
  }
}

}  // namespace warpline::test
