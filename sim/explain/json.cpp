#include "sim/explain/json.h"

#include <nlohmann/json.hpp>

#include "sim/explain/profile/advice.h"
#include "sim/version.h"

namespace warpline::explain {
namespace {

void add_traffic(Json& json, const Traffic& traffic) {
  json["bytes_read"] = traffic.bytes_read;
  json["bytes_written"] = traffic.bytes_written;
  json["dram_read_bytes"] = traffic.dram_read_bytes;
  json["dram_write_bytes"] = traffic.dram_write_bytes;
  Json& caches = json["caches"] = Json::object();
  for (size_t i = 0; i < traffic.levels.size(); ++i) {
    const LevelProfile& level = traffic.levels[i];
    if (!level.reads && !level.writes) continue;
    Json& cache = caches[std::string(arch::kLevelNames[i])];
    cache["read_sectors"] = level.reads;
    cache["hits"] = level.hits;
    cache["bypassed"] = level.bypassed;
    cache["cold_misses"] = level.misses.cold;
    cache["capacity_misses"] = level.misses.capacity;
    cache["conflict_misses"] = level.misses.conflict;
    cache["write_sectors"] = level.writes;
  }
}

void add_line_profile(Json& json, const LineProfile& line) {
  json["executions"] = line.executions;
  json["active_lanes"] = line.lanes;
  Json& stalls = json["scheduler_cycles"] = Json::object();
  for (size_t i = 0; i < kStalls.size(); ++i) {
    if (line.stalls[i]) stalls[std::string(name_of(kStalls[i]))] = line.stalls[i];
  }
  json["awaited_cycles"] = line.awaited;
  json["global_requests"] = line.requests;
  json["global_sectors"] = line.sectors;
  json["shared_requests"] = line.shared_requests;
  json["shared_passes"] = line.shared_passes;
  json["bank_conflicts"] = line.bank_conflicts;
  json["spills"] = line.spills;
  add_traffic(json, line);
}

Json lines_json(const std::vector<ProfiledLine>& lines) {
  Json all = Json::array();
  for (const ProfiledLine& line : lines) {
    if (!line.profile.executions) continue;
    Json& json = all.emplace_back();
    if (!line.file.empty()) json["file"] = line.file;
    json["line"] = line.number;
    json["text"] = line.text;
    add_line_profile(json, line.profile);
  }
  return all;
}

Json reuse_json(const ReuseHistogram& histogram) {
  Json json;
  json["first_uses"] = histogram.first_uses;
  json["reuses_within_bytes"] = histogram.reuses;
  return json;
}

Json kernel_json(const KernelProfile& kernel, const arch::GpuConfig& config) {
  Json json;
  json["kernel"] = kernel.name();
  json["launches"] = kernel.totals.launches;
  json["kernel_cycles"] = kernel.totals.kernel_cycles;
  json["occupancy_limiter"] = kernel.occupancy.limiter;
  const std::vector<Resource> resources = resources_of(kernel, config);
  if (!resources.empty()) json["limiter"] = limiter_among(resources).name;
  for (const Resource& resource : resources) json["resources"][resource.name] = resource.share;
  json["advice"] = Json::array();
  for (const Advice& advice : advise(kernel, config)) {
    json["advice"].push_back({{"title", advice.title}, {"text", advice.text}, {"line", advice.line}});
  }
  add_line_profile(json["total"], kernel.sum());
  json["buffers"] = Json::array();
  for (const auto& [address, buffer] : kernel.buffers) {
    Json& entry = json["buffers"].emplace_back();
    entry["name"] = buffer.name;
    entry["bytes"] = buffer.bytes;
    add_traffic(entry, buffer);
    entry["reuse_in_core"] = reuse_json(buffer.in_core);
    entry["reuse_in_l2"] = reuse_json(buffer.in_l2);
  }
  json["source_lines"] = lines_json(kernel.source_lines());
  json["ptx_lines"] = lines_json(kernel.ptx_lines());
  return json;
}

Json finding_json(const Finding& finding) {
  Json json;
  json["kind"] = label_of(finding.kind);
  json["kernel"] = finding.kernel;
  json["launch"] = finding.launch;
  json["count"] = finding.count;
  json["summary"] = finding.summary;
  for (const Party& party : finding.parties) {
    Json& access = json["accesses"].emplace_back();
    access["role"] = party.role;
    access["by"] = party.who;
    access["place"] = party.place;
    access["line"] = party.line;
    access["statement"] = party.statement;
    if (!party.value.empty()) access["value"] = party.value;
  }
  json["cure"] = finding.cure;
  return json;
}

Json per_load_json(const PerLoadResult& result) {
  Json json;
  json["gain_over_as_written"] = ratio(result.as_written.totals.cycles, result.best.totals.cycles);
  json["gain_over_all_cached"] = ratio(result.all_on.totals.cycles, result.best.totals.cycles);
  json["gain_over_all_bypassed"] = ratio(result.all_off.totals.cycles, result.best.totals.cycles);
  json["simulations"] = result.simulations;
  json["loads"] = Json::array();
  for (const LoadChoice& load : result.loads) {
    Json& entry = json["loads"].emplace_back();
    entry["line"] = load.line;
    entry["statement"] = load.statement;
    entry["buffers"] = load.buffers;
    entry["requests"] = load.requests;
    entry["source"] = load.source;
    entry["cached"] = load.cached;
    entry["cached_as_written"] = load.is_cached_as_written;
    entry["races"] = load.races;
    if (const std::string edit = what_to_write(load); !edit.empty()) entry["write"] = edit;
    if (!load.pinned.empty()) entry["never_cached_because"] = load.pinned;
    if (load.cycles_otherwise) entry["cycles_otherwise"] = *load.cycles_otherwise;
  }
  return json;
}

}  // namespace

void add_to_statistics(Json& statistics, const Profiler* profiler, const arch::GpuConfig& config,
                       const Findings* findings) {
  if (profiler) {
    Json& kernels = statistics["profile"] = Json::array();
    for (const KernelProfile& kernel : profiler->kernels()) kernels.push_back(kernel_json(kernel, config));
  }
  if (findings) {
    Json& all = statistics["findings"] = Json::array();
    for (const Finding& finding : findings->groups()) all.push_back(finding_json(finding));
  }
}

void add_to_statistics(Json& statistics, const std::vector<Trial>& trials) {
  Json& all = statistics["trials"] = Json::array();
  for (const Trial& trial : trials) {
    all.push_back({{"change", trial.change},
                   {"for", trial.is_for_architect ? "architect" : "programmer"},
                   {"settings", trial.settings},
                   {"kernel_cycles", trial.kernel_cycles},
                   {"gain", trial.gain},
                   {"changes_values", trial.changes_values}});
  }
}

std::string comparison_json_text(const std::vector<Measurement>& measurements, const Verdict& verdict,
                                 const PerLoadResult* per_load) {
  constexpr int kComparisonSchema = 1;
  Json json;
  json["schema"] = kComparisonSchema;
  json["version"] = version();
  Json& said = json["verdict"];
  said["fastest"] = measurements[verdict.fastest].name;
  said["against"] = measurements[verdict.rival].name;
  said["speedup"] = verdict.speedup;
  said["tie"] = verdict.is_tie;
  said["headline"] = verdict.headline;
  said["reasons"] = verdict.reasons;
  said["warnings"] = verdict.warnings;
  if (per_load) json["per_load"] = per_load_json(*per_load);
  for (const Measurement& each : measurements) {
    Json& variant = json["variants"].emplace_back();
    variant["name"] = each.name;
    variant["workload"] = each.workload->file.string();
    variant["gpu"] = each.gpu.name;
    variant["cycles"] = each.totals.cycles;
    variant["kernel_cycles"] = each.totals.kernel_cycles;
    variant["estimated"] = margin_of_cycles(each.launches).has_value();
    variant["microseconds"] = each.microseconds();
    for (const LaunchResult& launch : each.launches) variant["launches"].push_back(launch_json(launch, each.gpu));
    variant["settings"] = gpu_json(each.gpu);
  }
  return json_text(json);
}

}  // namespace warpline::explain
