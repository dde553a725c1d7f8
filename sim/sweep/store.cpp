#include "sim/sweep/store.h"

#include <fmt/format.h>

#include <chrono>
#include <nlohmann/json.hpp>

#include "sim/cuda/program.h"
#include "sim/plugin.h"
#include "sim/sweep/digest.h"
#include "sim/version.h"
#include "sim/workload/runner.h"

namespace warpline::sweep {

namespace fs = std::filesystem;

namespace {

// A workload's keys may be in any letter case.
Json::iterator find_key(Json& map, std::string_view key) {
  auto entry = map.begin();
  while (entry != map.end() && lower_case(entry.key()) != key) ++entry;
  return entry;
}

std::optional<Record> read_record(const fs::path& file) {
  std::ifstream stream(file);
  Record record = Record::parse(stream, nullptr, false);
  if (!record.is_object() || record["format"] != kStoreFormat) return std::nullopt;
  return record;
}

// nvcc gives file-local symbols new names each time that it compiles them.
std::string with_stable_names(std::string_view ptx) {
  std::string stable;
  std::map<std::string_view, size_t> numbers;
  while (!ptx.empty()) {
    const std::string_view word = ptx.substr(0, std::max<size_t>(1, ptx.find_first_of(" \t\n,;()[]+")));
    const bool is_local = word.find("_GLOBAL__N_") != word.npos || word.find("_INTERNAL_") != word.npos;
    stable +=
        is_local ? fmt::format("<{}>", numbers.try_emplace(word, numbers.size()).first->second) : std::string(word);
    ptx.remove_prefix(word.size());
  }
  return stable;
}

void write_if_absent(const fs::path& file, std::string_view bytes) {
  if (!fs::exists(file) || fs::file_size(file) != bytes.size()) write_file(file, bytes);
}

void copy_if_absent(const fs::path& copy, const fs::path& source) {
  if (!fs::exists(copy) || fs::file_size(copy) != fs::file_size(source)) copy_whole(source, copy);
}

// A shader keeps its name's endings, which tell its language and its stage.
void name_files_of_draws(Json& draws, const fs::path& folder, std::map<std::string, fs::path>& data) {
  for (Json& draw : draws) {
    for (const char* key : {"vertex_shader", "fragment_shader", "mesh"}) {
      const auto value = find_key(draw, key);
      if (value == draw.end()) continue;
      const fs::path file = folder / value->get<std::string>();
      *value = digest_of_file(file) + '-' + file.filename().string();
      data[*value] = file;
    }
  }
}

// Its output stays in the point's folder, which is the current one.
void run_stored_program(Device& device, const Yaml& document) {
  Workload program;
  for (const Yaml& word : document.require("command").items()) program.command.push_back(word.text());
  for (const auto& [key, value] : document.entries()) set_workload_option(program, key.text(), value);
  const fs::path log = fs::absolute("output.txt");
  fs::current_path(document.require("folder").text());
  cuda::run_program_quietly(device, {program}, log);
}

}  // namespace

// A researcher rebuilds with a changed model far more often than the version changes.
Store::Store(const fs::path& folder) : folder_(fs::absolute(folder)), build_(digest_of_file("/proc/self/exe")) {
  make_folder(folder_);
}

void Store::add_plugin(const fs::path& file) {
  const std::string name = "plugins/" + digest_of_file(file) + ".so";
  make_folder(folder_ / "plugins");
  copy_if_absent(folder_ / name, file);
  if (!std::ranges::count(plugins_, "../../" + name)) plugins_.push_back("../../" + name);
}

std::string Store::add_workload(const Workload& workload, const Assignments& options) {
  Json document = workload_json(workload);
  if (!workload.source.empty()) *find_key(document, "source") = "kernels.ptx";
  if (const auto defines = find_key(document, "defines"); defines != document.end()) document.erase(defines);
  for (const auto& [key, value] : options) {
    if (const auto own = find_key(document, key); own != document.end()) document.erase(own);
    document[key] = yaml_json(value);
  }
  std::map<std::string, fs::path> data;
  for (const BufferSpec& buffer : workload.buffers) {
    if (buffer.file.empty()) continue;
    std::string& name = data_names_[buffer.file];
    if (name.empty()) name = digest_of_file(buffer.file) + buffer.file.extension().string();
    *find_key((*find_key(document, "buffers"))[buffer.name], "file") = name;
    data[name] = buffer.file;
  }
  for (Json& launch : *find_key(document, "launches")) {
    if (const auto draws = find_key(launch, "draws"); draws != launch.end())
      name_files_of_draws(*draws, workload.file.parent_path(), data);
  }
  std::string text = json_text(document);
  if (text.size() > kMaxYamlBytes) text = document.dump(-1, ' ', false, Json::error_handler_t::replace);

  std::string digest = digest_of(text + with_stable_names(workload.ptx));
  const fs::path folder = folder_ / "workloads" / digest;
  make_folder(folder);
  write_if_absent(folder / "kernels.ptx", workload.ptx.substr(0, workload.source_ptx_bytes));
  write_if_absent(folder / "workload.yaml", text);
  for (const auto& [name, source] : data) {
    // Workloads share their data, where the file system lets them.
    std::error_code ignored;
    const auto [first, is_first] = first_copies_.try_emplace(name, folder / name);
    if (!is_first) fs::create_hard_link(first->second, folder / name, ignored);
    copy_if_absent(folder / name, source);
  }
  return digest;
}

std::string Store::add_program(const Workload& program, const Assignments& options) {
  const fs::path home = program.file.parent_path();
  Json document{{"command", program.command},
                {"folder", home.string()},
                {"digests", Json::array({digest_of_file(program.source)})}};
  for (const std::string& word : program.command) {
    std::error_code absent;
    const fs::path file = home / word.substr(word.starts_with('-') ? word.find('=') + 1 : 0);
    if (!fs::is_regular_file(file, absent)) continue;
    protect_input(file);
    document["digests"].push_back(digest_of_file(file));
  }
  for (const auto& [key, value] : options) document[key] = yaml_json(value);
  const std::string text = json_text(document);
  std::string digest = digest_of(text);
  make_folder(folder_ / "workloads" / digest);
  write_if_absent(folder_ / "workloads" / digest / "workload.yaml", text);
  return digest;
}

std::string Store::add_point(const std::string& workload_digest, const GpuDescription& gpu, RunLimits limits) const {
  const std::string settings = to_yaml(gpu);
  const std::string point = json_text({{"format", kStoreFormat},
                                       {"version", version()},
                                       {"build", build_},
                                       {"workload", fmt::format("../../workloads/{}/workload.yaml", workload_digest)},
                                       {"max_cycles", limits.max_cycles},
                                       {"skip", limits.skip},
                                       {"sample", limits.sample},
                                       {"plugins", plugins_}});
  std::string key = digest_of(point + settings);
  make_folder(folder_of(key));
  write_if_absent(folder_of(key) / "gpu.yaml", settings);
  write_if_absent(folder_of(key) / "point.json", point);
  return key;
}

std::optional<Record> Store::result(const std::string& key) const {
  return read_record(folder_of(key) / "result.json");
}

void Store::forget_result(const std::string& key) const { fs::remove(folder_of(key) / "result.json"); }

void run_point(const fs::path& folder) {
  const auto start = std::chrono::steady_clock::now();
  const std::optional<Record> point = read_record(folder / "point.json");
  if (!point)
    throw InputError(fmt::format("'{}' is not a point of a sweep, in format {}", folder.string(), kStoreFormat));
  if (point->at("build") != digest_of_file("/proc/self/exe")) {
    throw InputError("another build of Warpline planned this point; run the sweep again");
  }
  fs::current_path(folder);  // so that messages do not depend on where the sweep is kept
  for (const std::string& plugin : point->value("plugins", std::vector<std::string>())) load_plugin(plugin);
  const fs::path result_file = fs::absolute("result.json"), file = point->at("workload").get<std::string>();
  const Yaml document = Yaml::load(file);
  const std::optional<Workload> workload = document.find("command") ? std::nullopt : std::optional(load_workload(file));
  Device device(load_gpu("gpu.yaml"), {.skip = point->at("skip"),
                                       .max_cycles = point->at("max_cycles"),
                                       .threads = 1,
                                       .sample = point->value("sample", false)});
  Json result{{"format", kStoreFormat}, {"point", *point}};
  try {
    workload ? WorkloadRunner(device, *workload).run() : run_stored_program(device, document);
  } catch (const Fault& fault) {
    result["error"] = fault.what();
  } catch (const InputError& error) {
    result["error"] = error.what();
  }
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  Json statistics = statistics_json(device, elapsed.count(), workload ? &*workload : nullptr);
  result.get_ref<Json::object_t&>().reserve(result.size() + statistics.size());
  for (const auto& [key, value] : statistics.items()) result[key] = std::move(value);
  write_file(result_file, json_text(result));
}

}  // namespace warpline::sweep
