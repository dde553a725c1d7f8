// What can be asked of a workload can be asked of a whole program.
#include "test/sim/programs.h"

namespace warpline::test {
namespace {

using Catch::Contains;

TEST_CASE("a captured launch gives the program's values, through the pointers inside its buffers") {
  const Scratch scratch;
  const Execution run =
      execute({built_by_cc("lists")}, {"--capture", scratch / "all", "--kernel=walk", "--launches=1"});
  REQUIRE(run.out == "30 1507\n");
  CHECK(!std::filesystem::exists(scratch / "all/0001_walk.yaml"));
  const Outcome replay = run_warpline({"run", scratch / "all/0002_walk.yaml", "--dump-dir", scratch / "dump"});
  REQUIRE_THAT(replay.errors, Catch::Equals(""));
  CHECK(read_elements<s32>(scratch / "dump/cudaMalloc_1.bin") == std::vector<s32>{30, 1507});
}

TEST_CASE("load_cache is set without a rebuild") {
  const auto hits = [](const char* flag) {
    return execute({built_by_cc("lists")}, {flag}).launches.at(2)["counters"]["l1.global_load_sector_hits"];
  };
  CHECK(hits("--set=load_cache=ca") > 0);
  CHECK(hits("--set=load_cache=cg") == 0);
}

TEST_CASE("compare runs a program for each variant, and says if it fails") {
  const std::string program = built_by_cc("lists");
  const Outcome both = run_warpline({"compare", "--kernel", "walk", "--", program});
  CHECK_THAT(both.out, Contains("'L1 on' is") && Contains("times as fast as 'L1 bypassed'") && !Contains("1507\n"));
  CHECK_THAT(run_warpline({"compare", "--vary", "l1.latency=20,200", "--", program}).out,
             Contains("'l1.latency=20' is"));
  CHECK_THAT(run_warpline({"compare", "--kernel", "absent", "--", program}).errors, Contains("launch of 'absent'"));
  const Outcome failed = run_warpline({"compare", "--", program, "--fail"});
  CHECK(failed.status == 1);
  CHECK_THAT(failed.errors, Contains("status 5") && Contains("30 1507"));
}

TEST_CASE("compare's 'L1 on' neither bypasses nor splits a list walk's warps, however the program was built") {
  const std::string program = built_by_cc("lists", GENERATE("-O0", "--dlcm=cg"));
  CHECK_THAT(run_warpline({"compare", "--kernel", "walk", "--", program}).out,
             Contains("'L1 on' is") && Contains("The L1 answers") && Contains("It issues"));
}

TEST_CASE("--per-load names the source lines of a program's loads, in each kernel's longest launch") {
  const Outcome outcome = run_warpline({"compare", "--per-load", "--", built_by_cc("lists")});
  CHECK_THAT(outcome.errors, Catch::Equals(""));
  CHECK_THAT(outcome.out, Catch::StartsWith("walk (launch 2, the longest of 2) on h100") && Contains("lists.cu:19"));
}

TEST_CASE("a study runs programs, and runs them again only when they change") {
  const Scratch scratch;
  std::filesystem::copy_file(built_by_cc("lists"), scratch / "lists");
  const std::string study = scratch.write(
      "study.yaml", "programs: [[./lists], [./lists, input.txt]]\ngpus: h100\nsettings: {load_cache: [ca, cg]}");
  const auto points_after_sweep = [&](const char* input) {
    scratch.write("input.txt", input);
    CHECK(run_warpline({"sweep", study, "--jobs=2"}).status == 1);
    return std::ranges::distance(std::filesystem::directory_iterator(scratch / "study.sweep/points"));
  };
  CHECK(points_after_sweep("1") == 4);
  CHECK_THAT(read_file(scratch / "study.sweep/results.csv"), Contains("./lists input.txt") && Contains("status 5"));
  CHECK(points_after_sweep("1") == 4);
  CHECK(points_after_sweep("2") == 6);
}

TEST_CASE("the trace shows each stream's kernels side by side, and copies") {
  const Scratch scratch;
  REQUIRE(execute({built_by_cc("streams"), "overlap"}, {"--trace", scratch / "t.json", "--cores=131"}).status == 0);
  std::vector<Json> launches, copies;
  const Json trace = Json::parse(read_file(scratch / "t.json"));
  for (const Json& event : trace["traceEvents"]) {
    if (event.value("cat", "") == "launch") launches.push_back(event);
    if (event.value("cat", "") == "copy") copies.push_back(event);
  }
  REQUIRE(launches.size() == 7);
  CHECK(launches[1]["tid"] != launches[4]["tid"]);
  CHECK(launches[4]["ts"] < launches[1]["ts"].get<double>() + launches[1]["dur"].get<double>());
  CHECK(copies.size() == 3);
}

TEST_CASE("a long kernel name loses its template's arguments, and then its namespaces") {
  CHECK(short_kernel_name("_Z5scaleIfEvPT_") == "scale<float>");
  const std::string space(40, 'n'), type(70, 't');
  CHECK(short_kernel_name("_ZN40" + space + "40" + space + "4sortI70" + type + "EEvv") == space + "::sort<...>");
}

}  // namespace
}  // namespace warpline::test
