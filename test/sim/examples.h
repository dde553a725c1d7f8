// Runs workloads inside the test's own process, and keeps what they leave.
#pragma once

#include <catch2/catch.hpp>

#include "sim/workload/runner.h"
#include "test/sim/harness.h"

namespace warpline::test {

struct Finished {
  std::vector<LaunchResult> launches;
  std::map<std::string, std::vector<u8>> buffers;  // but for large ones

  // Of the last launch.
  u64 operator[](const std::string& counter) const { return launches.back().counters.at(counter); }
  double cycles() const { return static_cast<double>(launches.back().kernel_cycles); }
  double hit_rate(const std::string& level) const {
    return static_cast<double>((*this)[level + ".read_sector_hits"]) /
           static_cast<double>((*this)[level + ".read_sectors"]);
  }

  std::vector<u64> of_each_launch(const std::string& counter) const {
    std::vector<u64> counts;
    counts.reserve(launches.size());
    for (const LaunchResult& launch : launches) counts.push_back(launch.counters.at(counter));
    return counts;
  }

  template <class Element>
  std::vector<Element> elements(const std::string& buffer) const {
    const std::vector<u8>& bytes = buffers.at(buffer);
    std::vector<Element> values(bytes.size() / sizeof(Element));
    std::memcpy(values.data(), bytes.data(), bytes.size());
    return values;
  }
};

inline Finished finish(const Workload& workload, const std::string& gpu,
                       const std::vector<std::string>& settings = {}) {
  constexpr u64 kMostKeptBytes = 1 << 20, kMostCycles = 2'000'000'000;
  Device device(load_gpu(gpu, settings), {.max_cycles = kMostCycles, .print = [](std::string_view) {}});
  WorkloadRunner runner(device, workload);
  runner.run();
  Finished finished{device.results()};
  for (size_t i = 0; i < workload.buffers.size(); ++i) {
    if (runner.buffers()[i].bytes > kMostKeptBytes) continue;
    const std::span<const u8> bytes = runner.contents(workload.buffers[i].name);
    finished.buffers[workload.buffers[i].name].assign(bytes.begin(), bytes.end());
  }
  return finished;
}

inline Workload example(const std::string& name) { return load_workload(kSourceFolder / "kernels" / (name + ".yaml")); }

}  // namespace warpline::test
