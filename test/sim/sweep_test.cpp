// `warpline sweep`. test/sweep_on_slurm runs it on a real Slurm.
#include <fmt/format.h>

#include <cmath>
#include <csignal>
#include <nlohmann/json.hpp>
#include <sstream>

#include "sim/statistics.h"
#include "sim/sweep/workers.h"
#include "test/sim/small_workloads.h"

namespace warpline::test {
namespace {

using Catch::Contains;

struct SmallStudy : Scratch {
  explicit SmallStudy(const std::string& study) {
    write("k.ptx", kSmallKernels);
    write("data.bin", std::string(128, '\1'));
    write("good.yaml",
          "Source: k.ptx\nbuffers: {x: {type: u32, File: data.bin}}\n"
          "launches: [&one {kernel: increment, grid: 1, block: 32, args: [x]}, *one]");
    write("endless.yaml", "source: k.ptx\nlaunches: [{kernel: forever, grid: 1, block: 1}]");
    write("study.yaml", study);
  }

  Outcome sweep(const std::string& flag = "--jobs=2") const {
    return run_warpline({"sweep", *this / "study.yaml", flag});
  }
  std::string table() const { return read_file(*this / "study.sweep/results.csv"); }

  // For tables without commas in their cells.
  std::vector<std::string> column(const std::string& name) const {
    std::vector<std::string> cells;
    std::istringstream lines(table());
    std::ptrdiff_t index = -1;
    for (std::string line; std::getline(lines, line);) {
      std::vector<std::string> row;
      std::erase(line, '"');
      for (std::istringstream fields(line); std::getline(fields, row.emplace_back(), ',');) continue;
      if (index >= 0) cells.push_back(row.at(index));
      if (index < 0) index = std::ranges::find(row, name) - row.begin();
    }
    return cells;
  }
  std::string point(size_t row) const { return *this / ("study.sweep/points/" + column("key").at(row)); }
};

}  // namespace

TEST_CASE("a sweep has a row for each launch of each point, with the figures that run gives") {
  const SmallStudy study("workloads: good.yaml\ngpus: [h100, slow.yaml]\nsettings: {dram.latency: [100, 900]}");
  study.write("slow.yaml", "extends: h100\nclock_mhz: 500");
  REQUIRE(study.sweep().status == 0);
  CHECK(study.column("dram.latency") ==
        std::vector<std::string>{"100", "100", "900", "900", "100", "100", "900", "900"});
  CHECK(study.column("gpu")[4] == "slow.yaml");
  CHECK(study.column("l1.global_load_sectors")[0] == "4");
  const std::vector<std::string> cycles = study.column("cycles");
  CHECK(std::stoi(cycles[2]) > std::stoi(cycles[0]));
  CHECK(std::stod(study.column("microseconds")[4]) == Approx(std::stod(cycles[4]) / 500));
  run_warpline({"run", study / "good.yaml", "--set=dram.latency=900", "--json", study / "run.json"});
  CHECK(Json::parse(read_file(study / "run.json"))["launches"][0]["cycles"] == std::stoi(cycles[2]));

  // A result can be repeated from the sweep's folder alone.
  for (const char* input : {"k.ptx", "data.bin", "good.yaml", "slow.yaml"}) std::filesystem::remove(study / input);
  const Json result = Json::parse(read_file(study.point(6) + "/result.json"));
  const std::string workload = study.point(6) + '/' + result["point"]["workload"].get<std::string>();
  run_warpline(
      {"run", workload, "--gpu", study.write("gpu.json", result["settings"].dump()), "--json", study / "run.json"});
  CHECK(Json::parse(read_file(study / "run.json"))["launches"] == result["launches"]);
}

TEST_CASE("a sweep runs only the points whose inputs are new or whose results are lost") {
  const SmallStudy study("workloads: good.yaml\ngpus: h100\nsettings: {dram.latency: [100, 200]}");
  CHECK_THAT(study.sweep().out, Contains("2 to run"));
  const std::string table = study.table();
  CHECK_THAT(study.sweep().out, Contains("0 to run"));
  write_file(study.point(0) + "/result.json", R"({"format": 1, "launch)");
  CHECK_THAT(study.sweep().out, Contains("1 to run"));
  CHECK(study.table() == table);
  study.write("study.yaml", "workloads: good.yaml\ngpus: h100\nsettings: {dram.latency: [300, 200, 100]}");
  CHECK_THAT(study.sweep().out, Contains("1 to run"));
  study.write("data.bin", std::string(128, '\2'));
  CHECK_THAT(study.sweep().out, Contains("3 to run"));
}

TEST_CASE("a sweep that is stopped keeps the points that it finished") {
  const SmallStudy study("workloads: [good.yaml, endless.yaml]\ngpus: h100");
  const pid_t sweep =
      start_process({kExecutable, "sweep", study / "study.yaml", "-j1"}, study.write("out", ""), study / "errors");
  REQUIRE(eventually([&] { return read_file(study / "out").find("[1/2]") != std::string::npos; }));
  kill(sweep, SIGTERM);
  CHECK(wait_for_process(sweep) == 128 + SIGTERM);
  CHECK(study.column("status") == std::vector<std::string>{"done", "done", "pending"});
  study.write("study.yaml", "workloads: good.yaml\ngpus: h100");
  CHECK_THAT(study.sweep().out, Contains("0 to run") && Contains("1 done"));
}

TEST_CASE("a sweep keeps no cut copy of a data file") {
  const SmallStudy study("workloads: good.yaml\ngpus: h100");
  study.write("data.bin", std::string(200'000, '\1'));
  CHECK(run_program({"bash", "-c", R"(ulimit -f 64; "$0" sweep "$1")", kExecutable, study / "study.yaml"}).status == 2);
  REQUIRE(study.sweep().status == 0);
  for (const auto& file : std::filesystem::recursive_directory_iterator(study / "study.sweep")) {
    if (file.path().extension() == ".bin") std::filesystem::resize_file(file, 4);
  }
  std::filesystem::remove(study.point(0) + "/result.json");
  CHECK(study.sweep().status == 0);
}

TEST_CASE("a variant changes several settings, and a workload's keys vary like the GPU's") {
  const SmallStudy study(
      "workloads: good.yaml\ngpus: h100\nsettings: {load_cache: [ca, cg]}\n"
      "variants: {base: , slow: {dram: {latency: 900}, clock_mhz: 500, max_registers: 32}}");
  REQUIRE(study.sweep().status == 0);
  CHECK(study.column("variant")[2] == "slow");
  for (const size_t row : {2, 6}) {
    const Json result = Json::parse(read_file(study.point(row) + "/result.json"));
    CHECK(result["settings"]["dram"]["latency"] == 900);
    CHECK(result["settings"]["clock_mhz"] == 500);
    CHECK(result["workload"]["contents"]["max_registers"] == 32);
    CHECK(result["workload"]["contents"]["load_cache"] == study.column("load_cache")[row]);
  }
}

TEST_CASE("a speed-up is over the point that differs only as the baseline says") {
  const SmallStudy study(
      "workloads: [good.yaml, empty.yaml]\ngpus: h100\nsettings: {dram.latency: [100, 900]}\n"
      "variants: {slow: {clock_mhz: 500}, base: {}}\nbaseline: base");
  study.write("empty.yaml", "source: k.ptx\nlaunches: [&one {kernel: nothing, grid: 1, block: 1}, *one]");
  const Outcome outcome = study.sweep();
  const std::vector<std::string> times = study.column("microseconds"), speedups = study.column("speedup");
  const auto time_of = [&](size_t point) { return std::stod(times[2 * point]) + std::stod(times[2 * point + 1]); };
  for (size_t point = 0; point < 8; ++point)
    CHECK(std::stod(speedups[2 * point]) == Approx(time_of(point | 1) / time_of(point)));
  const double mean = std::sqrt(std::stod(speedups[0]) * std::stod(speedups[8]));
  CHECK_THAT(outcome.out, Contains("Speed-up over variant base") && Contains(fmt::format("{:.3f}\n", mean)));
}

TEST_CASE("a sweep waits for a Slurm job in any live state, and survives a failed query") {
  const SmallStudy study("workloads: good.yaml\ngpus: h100");
  const auto add_program = [&](const std::string& name, const std::string& script) {
    std::filesystem::permissions(study.write("bin/" + name, "#!/bin/bash\ncd \"$(dirname \"$0\")\"\n" + script),
                                 std::filesystem::perms::owner_all);
  };
  add_program("squeue", R"(echo >>asked; [[ " $* " == *" --all "* ]] || exit 0
case $(wc -l <asked) in 1) exit 1;; 2) echo COMPLETED; echo SUSPENDED;; *) echo TIMEOUT;; esac)");
  add_program("sbatch", R"(wc -l <asked >>submitted; SLURM_ARRAY_TASK_ID=0 bash "${@: -1}"; echo 7)");
  const Outcome outcome = run_program(
      {"env", "PATH=" + study / "bin:" + std::getenv("PATH"), kExecutable, "sweep", study / "study.yaml", "--slurm"});
  CHECK_THAT(outcome.out, Contains("SUSPENDED") && Contains("job 7.") && Contains("1 done"));
  CHECK(read_file(study / "bin/submitted") == "3\n");
}

TEST_CASE("a point that fails is recorded with its error and stops no other") {
  const SmallStudy study(
      "workloads: [endless.yaml, absent.yaml, good.yaml]\ngpus: h100\nmax_cycles: 20000\n"
      "settings: {l1.replacement: [lru, lur]}");
  const Outcome outcome = study.sweep();
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.out, Contains("1 done, 5 failed"));
  CHECK_THAT(study.table(), Contains("--max-cycles") && Contains("study.yaml:1:27") && Contains("'lur'"));
  CHECK_THAT(study.sweep().out, Contains("0 to run") && Contains("5 failed"));
  CHECK_THAT(study.sweep("--retry").out, Contains("1 to run"));
}

TEST_CASE("users' text stays text in the table, the page and the job script") {
  const SmallStudy study(R"(workloads: ['=1+1,"</script><b>.yaml'])"
                         "\ngpus: h100");
  study.sweep();
  CHECK_THAT(study.table(), Contains(R"("'=1+1,""</script><b>.yaml","h100",failed)"));
  CHECK_THAT(read_file(study / "study.sweep/results.html"), !Contains("</script><b>") && Contains("&lt;b&gt;.yaml"));

  const std::string folder = study / "it's $(false) `here`\n";
  make_folder(folder + "/points/0a");
  run_program({"bash", study.write("job.sh", "SLURM_ARRAY_TASK_ID=0\n" + sweep::slurm_script(folder, {"0a"}, 1))});
  CHECK(std::filesystem::exists(folder + "/points/0a/log.txt"));
}

TEST_CASE("a bad study is refused with its place, before anything is written") {
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {"gpus: h100", "workloads"},
      {"workloads: []\ngpus: h100", "study.yaml:1:12: expected at least one"},
      {"workloads: good.yaml\ngpus: [h100, h100]", "study.yaml:2:14: 'h100' is listed twice"},
      {"workloads: good.yaml\ngpus: h100\nsettings: {l1.size_kb: [1]}", "did you mean 'l1.size_kib'"},
      {"workloads: good.yaml\ngpus: h100\nsettings: {load_cache: [ca, cx]}", "unknown load_cache 'cx'"},
      {"workloads: good.yaml\ngpus: h100\nsettings: {cores: 1}\nvariants: {a: {cores: 2}}", "under 'settings' too"},
      {"workloads: good.yaml\ngpus: h100\nvariants: {base: {}}\nbaseline: bsae", "did you mean 'base'"},
      {"workloads: good.yaml\ngpus: h100\nplugins: [k.ptx]", "study.yaml:3:11: cannot load the plug-in"},
      {"workloads: good.yaml\ngpus: h100\nslurm: {flags: [other.sh]}", "sbatch's long flags"},
      {"workloads: &a [0,1,2,3,4,5,6,7,8,9]\ngpus: *a\nsettings: {cores: *a, clusters: *a, l1.ways: *a, l2.ways: *a}",
       "limited to 100,000 points"},
  }));
  const SmallStudy study(text);
  const Outcome outcome = study.sweep();
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.errors, Contains(message));
  CHECK_FALSE(std::filesystem::exists(study / "study.sweep"));
}

TEST_CASE("a sampled sweep marks its estimates, and keeps them apart from full runs") {
  const SmallStudy study("workloads: many.yaml\ngpus: gtx580\nbaseline: {gpu: gtx580}");
  study.write("many.yaml",
              "source: k.ptx\nbuffers: {x: {type: u32, count: 32}}\n"
              "launches: [&one {kernel: increment, grid: 1, block: 32, args: [x]}, *one, *one]");
  CHECK_THAT(study.sweep("--sample").out, Contains("Estimated speed-up"));
  CHECK(study.column("estimated") == std::vector<std::string>{"false", "false", "true"});
  CHECK(std::stoi(study.column("cycles_low")[2]) < std::stoi(study.column("cycles")[2]));
  CHECK_THAT(read_file(study / "study.sweep/results.html"), Contains("These figures are estimates"));
  CHECK_THAT(study.sweep().out, Contains("1 to run"));
  CHECK(study.column("estimated")[2] == "false");
}

}  // namespace warpline::test
