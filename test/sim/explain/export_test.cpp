#include <cmath>
#include <set>
#include <sstream>

#include "sim/io/csv.h"
#include "test/sim/explain/kernels.h"

namespace warpline::test {
namespace {

std::vector<std::string> split_text(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

// The busy kernel, launched twice.
struct Exported {
  std::string run(const std::string& flag, std::vector<std::string> more = {}) {
    SmallKernel kernel = kBusyKernel;
    kernel.more_launches = "- {kernel: k, grid: [2], block: [64], args: [a, b]}";
    more.insert(more.begin(), {"run", kernel.write(scratch), "-q", flag, scratch / "file"});
    const JsonOutcome outcome = run_for_json(more);
    CHECK((outcome.out + outcome.errors).empty());
    launches = outcome.json["launches"];
    return read_file(scratch / "file");
  }
  u64 total(const std::string& counter) const {
    return launches[0]["counters"][counter].get<u64>() + launches[1]["counters"][counter].get<u64>();
  }

  Scratch scratch;
  nlohmann::json launches;
};

TEST_CASE_METHOD(Exported, "a trace has every instruction, in slices that nest") {
  const auto trace = nlohmann::json::parse(run("--trace"));
  std::map<u64, std::vector<std::pair<s64, s64>>> tracks;
  u64 instructions = 0;
  for (const auto& event : trace["traceEvents"]) {
    if (event["ph"] != "X") continue;
    instructions += event["cat"] == "instruction";
    const s64 begin = std::lround(event["ts"].get<double>() * 1000);
    tracks[event["tid"]].emplace_back(begin, -begin - std::lround(event["dur"].get<double>() * 1000));
  }
  CHECK(instructions == total("core.warp_instructions"));
  u64 overlaps = 0;
  for (auto& [track, slices] : tracks) {
    std::ranges::sort(slices);
    std::vector<s64> open;
    for (const auto& [begin, minus_end] : slices) {
      while (!open.empty() && open.back() <= begin) open.pop_back();
      overlaps += !open.empty() && -minus_end > open.back();
      open.push_back(-minus_end);
    }
  }
  CHECK(overlaps == 0);
}

TEST_CASE_METHOD(Exported, "a trace keeps to its cores and cycles") {
  const auto trace = nlohmann::json::parse(run("--trace", {"--cores", "0", "--cycles", "100-899"}));
  std::set<std::string> processes;
  for (const auto& event : trace["traceEvents"]) {
    if (event["name"] == "process_name") processes.insert(event["args"]["name"].get<std::string>());
    if (event["ph"] != "X") continue;
    CHECK(event["ts"] >= 0.1);
    CHECK(event["ts"].get<double>() + event["dur"].get<double>() < 0.9005);
  }
  CHECK(processes == std::set<std::string>{"GPU", "core 0"});
}

TEST_CASE_METHOD(Exported, "waveforms show each issue in the cycle that the log gives it") {
  const u64 first = GENERATE(0, 500);
  const std::string waves =
      run("--vcd", {"--cores", "0", "--cycles", std::to_string(first) + "-", "--log-file", scratch / "log"});
  CHECK_THAT(waves, Catch::Contains("core0") && !Catch::Contains("core1"));
  std::map<std::string, std::string> codes;  // of the first wire of each name
  std::map<std::string, u64> values;
  std::set<std::pair<u64, u64>> issues;  // cycles and lines
  for (const std::string& line : split_text(waves, '\n')) {
    std::istringstream words(line);
    std::string word, code, name;
    words >> word;
    if (word == "$var" && words >> word >> word >> code >> name) codes.try_emplace(name, code);
    if (line.starts_with('b') && words >> code) values[code] = std::stoull(word.substr(1), nullptr, 2);
    if (line.starts_with('#') && values[codes["issued"]])
      issues.emplace(values[codes["cycle"]], values[codes["ptx_line"]]);
  }
  u64 logged = 0;
  for (const std::string& line : split_text(read_file(scratch / "log"), '\n')) {
    std::istringstream words(line);
    std::string lanes;
    u64 cycle = 0, ptx_line = 0;
    if (!(words >> cycle >> lanes >> ptx_line) || lanes.size() != 32) continue;
    CHECK(issues.contains({cycle, ptx_line}));
    ++logged;
  }
  CHECK(logged > 10);
  CHECK(issues.begin()->first >= first);
}

TEST_CASE_METHOD(Exported, "the log accounts for each cycle of its warp once") {
  const auto lines = split_text(run("--log-file", {"--log-warp", "5:3"}), '\n');
  CHECK_THAT(lines[0], Catch::Contains("warp 3 of block (5,0,0)"));
  u64 next = 0;
  for (size_t i = 2; i < lines.size(); ++i) {
    if (lines[i].find_first_not_of(' ') > 15) continue;
    const auto cycles = split_text(lines[i].substr(0, 15), '-');
    if (next) CHECK(std::stoull(cycles.front()) == next);
    next = std::stoull(cycles.back()) + 1;
  }
  CHECK(next > 500);
}

TEST_CASE_METHOD(Exported, "the sheets of windows that cover a run add up to its counters") {
  const auto sums_of = [&](const std::vector<std::vector<std::string>>& windows) {
    std::map<std::string, u64> sums;
    for (const auto& window : windows) {
      const auto rows = split_text(run("--csv", window), '\n');
      const auto names = split_text(rows[0], ',');
      for (size_t row = 1; row < rows.size(); ++row) {
        const auto cells = split_text(rows[row], ',');
        for (size_t i = 2; i < names.size(); ++i) {
          if (names[i].find('.') != std::string::npos) sums[names[i]] += std::stoull(cells.at(i));
        }
      }
    }
    return sums;
  };
  const auto whole = sums_of({{}});
  CHECK(whole.size() == launches[0]["counters"].size());
  const auto parts =
      sums_of({{"--cores", "0"}, {"--cores", "1-", "--cycles", "0-700"}, {"--cores", "1-", "--cycles", "701-"}});
  CHECK(parts.size() > 20);
  for (const auto& sums : {whole, parts}) {
    for (const auto& [name, sum] : sums) {
      INFO(name);
      CHECK(sum == total(name));
    }
  }
}

TEST_CASE("a name stays text in a spreadsheet") {
  CHECK(csv_field("f<1, \"x\">") == "\"f<1, \"\"x\"\">\"");
  CHECK(csv_field("=1+1") == "\"'=1+1\"");
  CHECK(csv_field("\t@SUM(A1)") == "\"'\t@SUM(A1)\"");
}

TEST_CASE("a run that faults leaves no export, and spares an older one") {
  const std::string flag = GENERATE("--trace", "--vcd", "--csv", "--log-file", "--html");
  const Scratch scratch, outputs;
  const std::string old = outputs.write("old", "kept");
  const Outcome outcome = run_warpline({"run", SmallKernel{"bar.sync 0; trap;"}.write(scratch), flag, old});
  CHECK(outcome.status == 1);
  CHECK(outcome.out.empty());
  CHECK(read_file(old) == "kept");
  CHECK(std::distance(std::filesystem::directory_iterator(outputs.path()), {}) == 1);
}

TEST_CASE("a workload that is refused prints its error alone, with waveforms too") {
  const Scratch scratch;
  const Outcome outcome =
      run_warpline({"run", kSourceFolder / "kernels/data_share/tickets.yaml", "--vcd", scratch / "waves.vcd"});
  CHECK_THAT(outcome.errors, Catch::Contains("no global data share"));
  CHECK(outcome.out.empty());
}

TEST_CASE("flags that cannot be honoured are refused") {
  using Words = std::vector<std::string>;
  Words words = GENERATE(Words{"--check", "--functional"}, Words{"--check", "--skip", "1"}, Words{"--cores", "1"},
                         Words{"--log", "--cores", "132"}, Words{"--log", "--cycles", "9-3"},
                         Words{"--log", "--cores", "1,,2"}, Words{"--log-warp", "0:32"},
                         Words{"--trace", "same", "--csv", "./same"}, Words{"--vcd", "/no/such/folder/w"});
  const Scratch scratch;
  words.insert(words.begin(), {"run", kBusyKernel.write(scratch)});
  CHECK(run_warpline(words).status == 2);
}

}  // namespace
}  // namespace warpline::test
