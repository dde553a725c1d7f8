#include "sim/statistics.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "arch/settings.h"
#include "sim/energy.h"
#include "sim/version.h"
#include "sim/workload/workload.h"

namespace warpline {
namespace {

constexpr double kConfidence = 0.9;

Json shape_json(isa::Dim3 shape) { return Json::array({shape.x, shape.y, shape.z}); }

Json interval_json(u64 value, u64 margin) { return Json::array({value - std::min(value, margin), value + margin}); }

Json estimate_json(const LaunchResult& launch) {
  const Estimate& estimate = launch.estimate.value();
  Json json{{"confidence", kConfidence},
            {"timed_blocks", estimate.timed_blocks},
            {"cycles", interval_json(launch.cycles, estimate.cycles_margin)},
            {"counters", Json::object()}};
  for (const auto& [name, margin] : estimate.counter_margins)
    json["counters"][name] = interval_json(launch.counter(name), margin);
  return json;
}

}  // namespace

// The launches of a kernel share their samples, and so their errors do not cancel.
std::optional<u64> margin_of_cycles(std::span<const LaunchResult> launches) {
  std::optional<u64> margin;
  for (const LaunchResult& launch : launches) {
    if (launch.estimate) margin = margin.value_or(0) + launch.estimate->cycles_margin;
  }
  return margin;
}

Json yaml_json(const Yaml& value) {
  if (value.kind() == Yaml::Kind::Empty) return nullptr;
  if (value.kind() == Yaml::Kind::Scalar) {
    Json plain = Json::parse(value.text(), nullptr, false);
    return (plain.is_number() || plain.is_boolean()) && plain.dump() == value.text() ? plain : Json(value.text());
  }
  Json json = value.is_list() ? Json::array() : Json::object();
  if (value.is_list()) {
    for (const Yaml& item : value.items()) json.push_back(yaml_json(item));
  } else {
    for (const auto& [key, inner] : value.entries()) json[key.text()] = yaml_json(inner);
  }
  return json;
}

Json gpu_json(const GpuDescription& gpu) {
  arch::GpuConfig config = *gpu.config;
  Json json;
  for (arch::Setting& setting : arch::settings_of(config)) {
    std::ranges::replace(setting.path, '.', '/');
    std::visit([&](const auto* value) { json[Json::json_pointer("/" + setting.path)] = *value; }, setting.value);
  }
  return json;
}

double ipc_of(const LaunchResult& launch) {
  const auto instructions = static_cast<double>(launch.counter("core.warp_instructions"));
  return launch.kernel_cycles ? instructions / static_cast<double>(launch.kernel_cycles) : 0;
}

double mean_load_latency_of(const LaunchResult& launch) {
  const auto loads = static_cast<double>(launch.counter("l1.global_load_requests"));
  return loads > 0 ? static_cast<double>(launch.counter("l1.global_load_latency_cycles")) / loads : 0;
}

Json launch_json(const LaunchResult& launch, const GpuDescription& gpu) {
  Json json{{"kernel", launch.name},
            {"symbol", launch.kernel},
            {"grid", shape_json(launch.grid)},
            {"block", shape_json(launch.block)},
            {"functional", launch.functional},
            {"cycles", launch.cycles},
            {"kernel_cycles", launch.kernel_cycles},
            {"ipc", ipc_of(launch)},
            {"registers_per_thread", launch.registers_per_thread},
            {"shared_bytes", launch.shared_bytes}};
  if (!launch.functional) {
    json["mean_load_latency"] = mean_load_latency_of(launch);
    json["local_bytes"] = launch.program->local_bytes;
    json["spill_store_bytes"] = launch.program->spill_store_bytes;
    json["spill_load_bytes"] = launch.program->spill_load_bytes;
    json["occupancy"] = {{"blocks_per_core", launch.occupancy.blocks_per_core},
                         {"warps_per_core", launch.occupancy.warps_per_core},
                         {"limiter", launch.occupancy.limiter},
                         {"shared_carveout_bytes", launch.occupancy.shared_carveout_bytes}};
  }
  if (const auto energy = gpu.config ? energy_of(gpu, {&launch, 1}) : std::nullopt) {
    json["dynamic_joules"] = energy->dynamic_joules();
    json["static_joules"] = energy->static_joules;
    for (size_t unit = 0; unit < arch::kEnergyUnitCount; ++unit)
      json["dynamic_joules_by_unit"][arch::energy_units()[unit].name] = energy->by_unit[unit];
  }
  json["estimated"] = launch.estimate.has_value();
  if (launch.estimate) json["estimate"] = estimate_json(launch);
  json["counters"] = Json::object_t(launch.counters.begin(), launch.counters.end());
  return json;
}

Json workload_json(const Workload& workload) { return yaml_json(workload.document); }

Json statistics_json(const Device& device, double host_seconds, const Workload* workload) {
  Json json{{"schema", kStatisticsSchema},
            {"version", version()},
            {"gpu", device.gpu().name},
            {"host_seconds", host_seconds}};
  if (const std::optional<u64> margin = margin_of_cycles(device.results())) {
    u64 cycles = 0;
    for (const LaunchResult& launch : device.results()) cycles += launch.cycles;
    json["estimate"] = {{"confidence", kConfidence}, {"cycles", interval_json(cycles, *margin)}};
  }
  json["launches"] = Json::array();
  json["settings"] = gpu_json(device.gpu());
  if (workload) json["workload"] = {{"file", workload->file.string()}, {"contents", workload_json(*workload)}};
  // Last, since an ordered map copies all its values when it grows.
  Json& launches = json["launches"];
  for (const LaunchResult& launch : device.results()) launches.push_back(launch_json(launch, device.gpu()));
  return json;
}

std::string json_text(const Json& json) { return json.dump(1, ' ', false, Json::error_handler_t::replace) + '\n'; }

}  // namespace warpline
