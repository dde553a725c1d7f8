// Results as JSON (what --json writes) and as a short text.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "sim/device.h"

namespace warpline {

class Yaml;
struct Workload;

// Keeps its keys in the order they were added.
using Json = nlohmann::ordered_json;

constexpr int kStatisticsSchema = 1;

// All launches so far, with Warpline's version, the resolved configuration and the workload, if there is one.
Json statistics_json(const Device& device, double host_seconds, const Workload* workload = nullptr);

// Warp instructions issued by the whole GPU in each of the kernel's cycles; 0 if the launch was not timed.
double ipc_of(const LaunchResult& launch);

// Half the width of the confidence interval of their cycles in all; nothing if none of them is an estimate.
std::optional<u64> margin_of_cycles(std::span<const LaunchResult> launches);

// With its energy, if `gpu` has figures.
Json launch_json(const LaunchResult& launch, const GpuDescription& gpu = {});
// Every setting. Saved as a file, it is a GPU that --gpu takes.
Json gpu_json(const GpuDescription& gpu);
// As it was written. Saved as a file beside the original, it is the same workload.
Json workload_json(const Workload& workload);
// A scalar becomes a number only if it will be written back as the same text, so that the file means the same.
Json yaml_json(const Yaml& value);
// Indented, with bytes that are not UTF-8 replaced.
std::string json_text(const Json& json);

std::string summary_text(const Device& device, double host_seconds);

}  // namespace warpline
