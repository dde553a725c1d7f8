#include "sim/explain/step/stepper.h"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <nlohmann/json.hpp>

#include "sim/explain/page/model.h"
#include "sim/explain/page/template.h"
#include "sim/explain/profile/profile.h"
#include "sim/explain/text.h"
#include "sim/io/warning.h"
#include "sim/version.h"

namespace warpline::explain {
namespace {

// Gives each distinct value a number, so that the page holds it once.
template <class Value>
class Numbering {
 public:
  size_t operator()(const Value& value) {
    const auto [entry, is_new] = numbers_.try_emplace(value, values_.size());
    if (is_new) values_.push_back(value);
    return entry->second;
  }
  bool has(const Value& value) const { return numbers_.contains(value); }
  const std::vector<Value>& values() const { return values_; }

 private:
  std::map<Value, size_t> numbers_;
  std::vector<Value> values_;
};

std::string omissions_of(const Recording& recording) {
  std::vector<std::string> sentences;
  if (recording.warps.empty()) sentences.emplace_back("No warp ran on the chosen cores in the chosen cycles.");
  if (recording.omits_cores) {
    sentences.push_back(
        fmt::format("The page has only cores {}; --cores chooses others.", fmt::join(recording.cores, ", ")));
  }
  if (recording.is_cut_short) {
    sentences.push_back(fmt::format("The page ends at cycle {}, after {}; --cycles {}- goes on from there.",
                                    recording.last, counted(Recording::kMostEvents, "event"), recording.last + 1));
  }
  return fmt::format("{}", fmt::join(sentences, " "));
}

// What stepper_run.js reads. Enumerations go by number.
class RunWriter {
 public:
  explicit RunWriter(const SteppedRun& run) : recording_(run.recording), config_(*run.gpu.config) {}

  Json write() {
    Json run{{"first", recording_.first},
             {"last", recording_.last},
             {"policy", config_.core.scheduler},
             {"banks", config_.shared.banks},
             {"bankBytes", config_.shared.bank_bytes}};
    for (const char* list : {"launches", "warps", "requests", "caches", "lines", "l2", "programs", "segments"})
      run[list] = Json::array();
    for (const Recording::Launch& launch : recording_.launches)
      run["launches"].push_back({{"program", launch.program}, {"began", launch.began}});
    for (const Recording::Warp& warp : recording_.warps) run["warps"].push_back(warp_json(warp));
    for (const RequestPath& path : recording_.requests) run["requests"].push_back(request_json(path));
    for (const Recording::Line& line : recording_.lines) run["lines"].push_back(line_json(line));
    for (const Recording::L2Bytes& held : recording_.l2) {
      if (!segments_.has(held.address)) continue;
      run["l2"].push_back({{"cycle", held.cycle}, {"segment", segments_(held.address)}, {"bytes", bytes(held.bytes)}});
    }
    for (const auto& [level, instance] : caches_.values()) run["caches"].push_back(cache_json(level, instance));
    for (size_t i = 0; i < recording_.programs.size(); ++i) run["programs"].push_back(program_json(i));
    for (const u64 address : segments_.values()) run["segments"].push_back(recording_.names.at(address));
    run["texts"] = texts_.values();
    return run;
  }

 private:
  size_t bytes(const Recording::Segment& segment) { return texts_(fmt::format("{:02x}", fmt::join(segment, ""))); }

  Json warp_json(const Recording::Warp& warp) {
    Json json{{"launch", warp.launch}, {"core", warp.core},       {"scheduler", warp.scheduler},
              {"slot", warp.slot},     {"block", warp.block},     {"index", warp.index},
              {"began", warp.began},   {"exits", warp.has_exited}};
    Json& issues = json["issues"] = Json::array();
    for (const Recording::Instruction& instruction : warp.instructions)
      issues.push_back(issue_json(instruction, recording_.launches[warp.launch].program));
    return json;
  }

  Json issue_json(const Recording::Instruction& issue, size_t program) {
    const isa::Instruction& in = recording_.programs[program].code[issue.pc];
    const auto use = [&](u32 pc) { return *used_code_[program].insert(pc).first; };
    Json json{{"cycle", issue.cycle}, {"pc", use(issue.pc)}, {"active", issue.active}};
    if (issue.lanes != issue.active) json["lanes"] = issue.lanes;
    if (issue.done) json["done"] = *issue.done;
    for (const Delay& delay : issue.delays)
      json["delays"].push_back({delay.end - delay.first, delay.reason, texts_(meaning_of(delay, in))});
    if (const auto& awaited = issue.awaited)
      json["awaited"] = {register_name(awaited->result), use(awaited->pc), awaited->cycle};
    for (const OtherPath& path : issue.paths)
      json["paths"].push_back({path.kind, use(path.pc), path.lanes, path.arrived});
    for (const BankPass& pass : issue.banks) {
      LaneMask lanes = 0;
      std::set<u32> banks;
      for (const auto& [lane, address] : pass.lanes) {
        lanes |= kLaneBit[lane];
        for (u32 byte = 0; byte < in.bytes; ++byte)
          banks.insert((address + byte) / config_.shared.bank_bytes % config_.shared.banks);
      }
      json["passes"].push_back({lanes, banks, pass.is_repeat});
    }
    return json;
  }

  Json request_json(const RequestPath& path) {
    const arch::Request& request = path.request;
    Json json{{"core", request.core},
              {"slot", request.warp},
              {"pc", request.pc},
              {"issued", path.issued},
              {"operation", request.operation},
              {"name", texts_(path.name)},
              {"segment", segments_(request.address)},
              {"sectors", request.sectors},
              {"lanes", {static_cast<LaneMask>(path.lanes), path.lanes >> kWarpLanes}}};
    for (const RequestPath::Stop& stop : path.stops)
      json["stops"].push_back({stop.cycle, stop.place, texts_(stop.text)});
    return json;
  }

  Json line_json(const Recording::Line& line) {
    const arch::LineEvent& event = line.event;
    const u32 offset = event.address % arch::kSegmentBytes;
    Json json{{"cycle", event.cycle},     {"change", event.change},   {"cache", caches_({event.level, event.instance})},
              {"sets", event.sets},       {"set", event.set},         {"way", event.way},
              {"present", event.present}, {"pending", event.pending}, {"dirty", event.dirty},
              {"mshrs", line.mshrs},      {"offset", offset},         {"bytes", bytes(line.bytes)}};
    if (event.address) json["segment"] = segments_(event.address - offset);
    return json;
  }

  Json cache_json(arch::Level level, u32 instance) const {
    const arch::CacheConfig& cache = config_.cache(level);
    Json json{{"label", label_of(level)}, {"ways", cache.ways}, {"mshrs", cache.miss_registers}};
    for (const u32 core : recording_.cores) {
      if (core / cache.shared_by == instance) json["cores"].push_back(core);
    }
    return json;
  }

  // Of a long program only what the recording mentions is listed.
  Json program_json(size_t index) {
    constexpr size_t kLongestWhole = 2000;
    KernelProfile kernel;
    const isa::Program& program = kernel.program = recording_.programs[index];
    kernel.origins.resize(program.origins.size());
    const bool is_whole = program.code.size() <= kLongestWhole;
    const auto source_key = [](u32 file, u32 line) { return fmt::format("{}:{}", file, line); };
    Json json{{"name", one_line(kernel.name(), 80)},
              {"code", Json::array()},
              {"ptx", Json::array()},
              {"source", Json::array()}};
    std::set<u32> ptx_lines;
    for (u32 pc = 0; pc < program.code.size(); ++pc) {
      if (!is_whole && !used_code_[index].contains(pc)) continue;
      const isa::Instruction& in = program.code[pc];
      const isa::Origin& origin = program.origins[in.origin];
      ptx_lines.insert(origin.position.line);
      json["code"].push_back({{"key", pc},
                              {"number", pc},
                              {"text", disassemble(in, program.constants) + (in.is_spill ? "  (spill)" : "")},
                              {"ptx", origin.position.line},
                              {"source", source_key(origin.source_file, origin.source_line)}});
    }
    for (const ProfiledLine& line : kernel.ptx_lines()) {
      if (is_whole || ptx_lines.contains(line.number))
        json["ptx"].push_back({{"key", line.number}, {"number", line.number}, {"text", line.text}});
    }
    for (const ProfiledLine& line : kernel.source_lines()) {
      json["source"].push_back({{"key", source_key(line.source_file, line.number)},
                                {"number", line.number},
                                {"file", one_line(std::filesystem::path(line.file).filename().string())},
                                {"text", line.text}});
    }
    return json;
  }

  const Recording& recording_;
  const arch::GpuConfig& config_;
  Numbering<std::string> texts_;
  Numbering<u64> segments_;
  Numbering<std::pair<arch::Level, u32>> caches_;
  std::map<size_t, std::set<u32>> used_code_;  // by program
};

}  // namespace

std::string stepper_html(const std::string& title, const std::vector<SteppedRun>& runs, const std::string& failure) {
  Json model{{"title", one_line(title)}, {"version", version()}, {"failure", one_line(failure, 600)}}, data;
  for (const arch::Stall stall : kStalls) data["reasons"].push_back(name_of(stall));
  for (const SteppedRun& run : runs) {
    const std::string omissions = omissions_of(run.recording), name = one_line(run.name, 60);
    if (!omissions.empty()) warn_once(fmt::format("--step: {}{}", name.empty() ? "" : name + ": ", omissions));
    model["runs"].push_back({{"name", name}, {"gpu", one_line(run.gpu.name)}, {"omissions", omissions}});
    data["runs"].push_back(RunWriter(run).write());
  }
  // In a script element nothing of the user's may look like a tag.
  model["data"] = boost::replace_all_copy(chart_text(data), "<", "\\u003c");
  return render_template("{{>stepper_html}}", model);
}

}  // namespace warpline::explain
