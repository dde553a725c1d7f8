// Results as JSON (what --json writes) and as a short text.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "sim/device.h"

namespace warpline {

struct Workload;

// Keeps its keys in the order they were added.
using Json = nlohmann::ordered_json;

constexpr int kStatisticsSchema = 1;

// All launches so far, with Warpline's version, the resolved configuration and the workload, if there is one.
Json statistics_json(const Device& device, double host_seconds, const Workload* workload = nullptr);

Json launch_json(const LaunchResult& launch);
// Every setting. Saved as a file, it is a GPU that --gpu takes.
Json gpu_json(const GpuDescription& gpu);
// As it was written. Saved as a file beside the original, it is the same workload.
Json workload_json(const Workload& workload);
// Indented, with bytes that are not UTF-8 replaced.
std::string json_text(const Json& json);

std::string summary_text(const Device& device, double host_seconds);

}  // namespace warpline
