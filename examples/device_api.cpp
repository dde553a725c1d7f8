// Allocates, launches and reads counters from C++, on two GPUs in one process:  device_api sum_passes.ptx
#include <iostream>
#include <numeric>

#include "isa/base/errors.h"
#include "sim/device.h"
#include "sim/source/front_end.h"

using namespace warpline;

namespace {

constexpr u32 kCount = 1 << 14, kPasses = 3, kThreads = 256;

// As the kernel's .param list lays them out.
struct Parameters {
  DeviceAddress data;
  u32 count, passes;
  DeviceAddress sums;
};

void simulate(const char* source, const GpuDescription& gpu) {
  Device device(gpu);
  const PtxText ptx = read_source(source);
  const KernelHandle kernel = find_kernel(device.load_module(ptx.name, ptx.text), "sum_passes");

  std::vector<u32> data(kCount, 2), sums(kThreads);
  const Parameters parameters{device.allocate(kCount * sizeof(u32), "data"), kCount, kPasses,
                              device.allocate(kThreads * sizeof(u32), "sums")};
  device.copy_to_device(parameters.data, data.data(), kCount * sizeof(u32));
  const LaunchResult result = device.launch(kernel, {reinterpret_cast<const u8*>(&parameters), sizeof parameters},
                                            {.grid = {1}, .block = {kThreads}});
  device.copy_from_device(sums.data(), parameters.sums, kThreads * sizeof(u32));

  std::cout << "total " << std::reduce(sums.begin(), sums.end()) << ", L1 hits "
            << result.counter("l1.global_load_sector_hits") << " of " << result.counter("l1.global_load_sectors")
            << ", cycles " << result.cycles << '\n';
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw InputError("usage: device_api sum_passes.ptx");
  simulate(argv[1], load_gpu("h100"));
  simulate(argv[1], load_gpu("h100", {"l1.caches_global_loads=false"}));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
