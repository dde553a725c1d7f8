#include <chrono>
#include <csignal>
#include <nlohmann/json.hpp>
#include <thread>

#include "sim/version.h"
#include "test/sim/small_workloads.h"

namespace warpline::test {
namespace {

std::string one_launch(const Scratch& scratch, const std::string& launch) {
  scratch.write("k.ptx", kSmallKernels);
  return scratch.write(
      "w.yaml",
      "source: k.ptx\nbuffers: {data: {type: u32, count: 32, fill: 0x10}}\nlaunches: [{grid: 1, " + launch + "}]");
}

auto files_in(const std::filesystem::path& folder) {
  return std::distance(std::filesystem::directory_iterator(folder), std::filesystem::directory_iterator());
}

TEST_CASE("run prints a summary, and its statistics are enough to run it again") {
  const Scratch scratch;
  const Outcome outcome = run_warpline({"run", one_launch(scratch, "kernel: increment, block: 32, args: [data]"),
                                        "--set", "l1.latency=99", "--json", scratch / "a.json"});
  REQUIRE(outcome.status == 0);
  CHECK_THAT(outcome.out, Catch::StartsWith("increment on h100: 1 x 32 threads\n  cycles"));
  CHECK(outcome.errors.empty());
  const auto first = nlohmann::json::parse(read_file(scratch / "a.json"));
  CHECK(first["schema"].get<int>() == 1);
  CHECK(first["version"].get<std::string>() == version());
  CHECK(first["launches"][0]["counters"]["l1.global_load_sectors"].get<int>() == 4);
  const auto& launch = first["launches"][0];
  CHECK(launch["ipc"] ==
        launch["counters"]["core.warp_instructions"].get<double>() / launch["kernel_cycles"].get<double>());

  REQUIRE(run_warpline({"run", scratch.write("again.yaml", first["workload"]["contents"].dump()), "--gpu",
                        scratch.write("gpu.json", first["settings"].dump()), "--json", scratch / "b.json"})
              .status == 0);
  CHECK(nlohmann::json::parse(read_file(scratch / "b.json"))["launches"].dump() == first["launches"].dump());
}

TEST_CASE("a fault exits 1, and leaves earlier outputs as they were") {
  const Scratch scratch;
  const std::string old = scratch.write("out/stats.json", "earlier");
  const Outcome outcome = run_warpline({"run", one_launch(scratch, "kernel: increment, block: 33, args: [data]"),
                                        "--json", old, "--dump-dir", scratch / "out"});
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.errors, Catch::Contains("k.ptx:15") && Catch::Contains("buffer 'data'"));
  CHECK(read_file(old) == "earlier");
  CHECK(files_in(scratch / "out") == 1);
}

TEST_CASE("an endless kernel is stopped by --max-cycles, or by Ctrl-C, and no file is left") {
  const Scratch scratch;
  make_folder(scratch / "out");
  std::vector<std::string> command{kExecutable, "run", one_launch(scratch, "kernel: forever, block: 32"), "--json",
                                   scratch / "out/stats.json"};
  if (GENERATE(false, true)) command.emplace_back("--functional");

  const pid_t process = start_process(command, scratch / "said", scratch / "said");
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
  kill(process, SIGINT);
  CHECK(wait_for_process(process) == 128 + SIGINT);

  command.insert(command.end(), {"--max-cycles", "1e4"});
  const Outcome outcome = run_program(command);
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.errors, Catch::Contains("--max-cycles"));
  CHECK(files_in(scratch / "out") == 0);
}

TEST_CASE("bad usage exits 2 with the cause on standard error") {
  const Scratch scratch;
  const std::string file = one_launch(scratch, "kernel: nothing, block: 1");
  const std::pair<std::vector<std::string>, const char*> cases[]{
      {{}, "usage: warpline COMMAND"},
      {{"rnu"}, "did you mean 'run'?"},
      {{"run"}, "WORKLOAD.yaml is missing"},
      {{"run", file, file}, "unexpected"},
      {{"run", file, "--jsno", "x"}, "did you mean '--json'?"},
      {{"run", file, "--threads", "0"}, "--threads: 0 is out of range"},
      {{"run", file, "--skip", "two"}, "--skip: expected a whole number"},
      {{"run", file, "--json", scratch / "none/a.json"}, "cannot write"},
      {{"run", file, "--json", file}, "is an input"},
      {{"gpus", "--plugin", file}, "not a shared library"},
      {{"reference", "settings", "--plugin", scratch.write("cut.so", read_file(kExecutable).substr(0, 9000))},
       "truncated"},
      {{"run", file, "--dump-dir", file}, "cannot write into"},
      {{"run", scratch / "w.yml"}, "did you mean 'w.yaml'?"},
      {{"run", scratch / "k.ptx"}, "expected a workload"}};
  for (const auto& [words, message] : cases) {
    const Outcome outcome = run_warpline(words);
    CHECK(outcome.status == 2);
    CHECK_THAT(outcome.errors, Catch::Contains(message));
  }
}

TEST_CASE("--help and --version answer on standard output") {
  CHECK(run_warpline({"--version"}).out == "warpline " + std::string(version()) + "\n");
  CHECK_THAT(run_warpline({"--help"}).out, Catch::Contains("  run "));
  CHECK_THAT(run_warpline({"run", "--help"}).out, Catch::Contains("--dump-dir DIR"));
}

TEST_CASE("gpus lists the presets, and gives one's bytes per thread") {
  CHECK_THAT(run_warpline({"gpus"}).out, Catch::Contains("\nh100 "));
  const std::string text = run_warpline({"gpus", "h100"}).out;
  CHECK_THAT(text,
             Catch::Contains("132 cores") && Catch::Contains("2048.00              128.00"));  // 256 KiB of registers
}

TEST_CASE("lower prints the launched kernels' code with the lines it came from") {
  const Scratch scratch;
  CHECK_THAT(run_warpline({"lower", one_launch(scratch, "kernel: increment, block: 1, args: [data]")}).out,
             Catch::StartsWith("// increment:") && Catch::Contains("k.ptx:15") && !Catch::Contains("keep_word"));
}

TEST_CASE("the reference pages are current") {
  for (const std::string topic : {"settings", "counters"}) {
    INFO("to update: build/warpline reference " << topic << " > docs/" << topic << ".md");
    const bool is_current =
        run_warpline({"reference", topic}).out == read_file(kSourceFolder / "docs" / (topic + ".md"));
    CHECK(is_current);
  }
}

}  // namespace
}  // namespace warpline::test
