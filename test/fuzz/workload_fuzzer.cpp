// Mutates workloads, .npy files and GPU files. Each must run or be refused with a message: anything else is a failure.
#include <fmt/format.h>
#include <unistd.h>

#include "arch/config.h"
#include "sim/workload/runner.h"

namespace {

using namespace warpline;
using namespace std::string_literals;

constexpr std::string_view kKernel = R"(.version 7.0
.target sm_80
.address_size 64
.const .align 4 .f32 taps[4];
.entry k(.param .u64 a, .param .u64 t, .param .f32 x, .param .align 8 .b8 s[16], .param .u64 .ptr .shared .align 4 l) {
  .reg .b64 %a, %i; .reg .b32 %r;
  ld.param.u64 %a, [a]; mov.u32 %r, %tid.x; mad.wide.u32 %a, %r, 4, %a;
  ld.global.u32 %r, [%a]; st.global.u32 [%a], %r; atom.global.add.u32 %r, [%a], 1;
  ret;
})";

constexpr std::string_view kWorkload = R"(source: k.ptx
max_registers: 32
load_cache: cg
shared_carveout_kib: 64
buffers:
  a: &base {type: f32, count: 64, random: {seed: 1, min: -1, max: 1}}
  b: {<<: *base, coherent: true}
  c: {type: u16, count: 99, iota: {start: 32, step: 3, mod: 40}}
  d: {type: s32, file: data.npy}
  e: {type: f32, values: [0.25, 0.5, 1e-3], symbol: taps}
  f:
    type: s64
    count: 8
    random: {seed: 2, min: -5, max: 0x7F}
  g: {type: f16, count: 8, iota: {step: 0.5, mod: 3}}
textures:
  image: {buffer: a, width: 8, height: 8, filter: linear, address: border}
launches:
  - kernel: k
    grid: [2, 1]
    block: 32
    shared_bytes: 16
    args: [a, image, 0.5, [b, {u16: 7}, 2], {local: 64}]
)";

constexpr std::string_view kGpu = R"(extends: h100
cores: 2
clusters: 2
core: {schedulers: 2, max_warps: 16, warps_per_wave: 1, scheduler: greedy_then_oldest}
pipes: {single: {lanes: 32, latency: 4}}
registers: {count: 16384, banks: 2, allocation_unit: 256}
shared:
  sizes_kib: [0, 16, 48]
  unified_with_l1: true
l1: {size_kib: 64, ways: 4, line_bytes: 128, sector_bytes: 32, miss_registers: 8}
l2: {size_kib: 256, slices: 4, partitions: 2, ways: 8, fetch_bytes: 64}
dram.channels: 2
dram: {queue: 4, banks: 8, row_bytes: 1024}
)";

const std::string kArray = "\x93NUMPY\x01\0\x38\0{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3)}abcdefghijkl"s;

// clang-format off
constexpr std::array kFragments{"0", "1", "2", "3", "-1", "64", "255", "65536", "4294967296", "18446744073709551615", "1e308",
    "-1e308", "1e19", ".nan", ".inf", "0x", "0.5", "~", "[]", "{}", "[", "{", "]", "}", ",", ": ", "- ", "? ", "\n", "\n---\n", "\t",
    "*base", "&base ", "<<", "\"", "'", "|", "#", "!!", "%", "\xFF", "true", "u8", "s64", "u64", "f16", "f64", "gpu.yaml", "."};
// clang-format on

class Mutator {
 public:
  explicit Mutator(u64 seed) : seed_(seed) {}

  u64 below(u64 bound) { return split_mix(seed_, drawn_++) % bound; }

  std::string mutate(std::string text) {
    for (u64 edits = 1 + below(2) * below(4); edits > 0 && !text.empty(); --edits) {
      const size_t at = below(text.size());
      const char* fragment = kFragments[below(kFragments.size())];
      switch (below(10)) {
        case 0: text[at] = static_cast<char>(below(256)); break;
        case 1: text.erase(at, below(20)); break;
        case 2: text.insert(at, fragment); break;
        case 3: text.insert(at, text.substr(below(text.size()), below(60))); break;
        case 4: text.resize(at); break;
        default: replace_value(text, at, fragment);
      }
    }
    return text;
  }

 private:
  // Most edits keep the syntax, so as to reach what lies behind it.
  static void replace_value(std::string& text, size_t at, const char* value) {
    const size_t colon = text.find(": ", at);
    if (colon != std::string::npos) text.replace(colon + 2, text.find_first_of(",}\n", colon + 2) - colon - 2, value);
  }

  u64 seed_, drawn_ = 0;
};

// Returns whether the input was accepted. What is valid but large is not run.
bool try_input(const std::filesystem::path& folder, bool timed) try {
  static const GpuDescription unchanged = load_gpu(folder / "unchanged.yaml");
  const Workload workload = load_workload(folder / "workload.yaml");
  const GpuDescription gpu = timed ? load_gpu(folder / "gpu.yaml") : unchanged;
  bool is_small = gpu.config->cores <= 8 && gpu.config->l2.slices <= 8;
  for (const BufferSpec& buffer : workload.buffers) is_small &= buffer.bytes() <= 1 << 20;
  for (const LaunchSpec& launch : workload.launches) is_small &= launch.grid.volume() <= 256;
  if (is_small) run_workload(workload, gpu, {.functional = !timed, .max_cycles = 1'000'000});
  return true;
} catch (const InputError&) {
  return false;
} catch (const Fault&) {
  return true;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw InputError("usage: workload_fuzzer SEED ROUNDS");
  constexpr unsigned kSecondsUntilHang = 30;
  const TemporaryFolder folder;
  fmt::print(stderr, "if this fails, the input is left in {}\n", folder.path().string());
  const std::vector<std::pair<std::string, std::string>> originals{{"workload.yaml", std::string(kWorkload)},
                                                                   {"workload.yaml", std::string(kWorkload)},
                                                                   {"data.npy", kArray},
                                                                   {"gpu.yaml", std::string(kGpu)}};
  write_file(folder.path() / "k.ptx", kKernel);
  write_file(folder.path() / "unchanged.yaml", kGpu);
  for (const auto& [name, text] : originals) write_file(folder.path() / name, text);
  run_workload(load_workload(folder.path() / "workload.yaml"), load_gpu(folder.path() / "gpu.yaml"));

  Mutator mutator(std::stoull(argv[1]));
  const u64 rounds = std::stoull(argv[2]);
  u64 accepted = 0;
  for (u64 round = 0; round < rounds; ++round) {
    const auto& [name, text] = originals[mutator.below(originals.size())];
    write_file(folder.path() / name, mutator.mutate(text));
    alarm(kSecondsUntilHang);
    try {
      accepted += try_input(folder.path(), name == "gpu.yaml");
    } catch (const std::exception& error) {
      fmt::print(stderr, "round {}: unexpected exception: {}\n", round, error.what());
      std::abort();
    }
    write_file(folder.path() / name, text);
  }
  fmt::print("{} inputs: {} accepted, {} refused\n", rounds, accepted, rounds - accepted);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
