// --sample, against full runs.
#include <fmt/format.h>

#include "sim/sample/samples.h"
#include "test/sim/explain/kernels.h"

namespace warpline::test {
namespace {

using Catch::Contains;

// Adds to each of `count` words, after `turns` turns of a loop. Blocks from `heavy_from` on take eight times as many.
constexpr std::string_view kAdvance = R"(.version 8.0
.target sm_70
.address_size 64
.extern .func (.param .b32 n) vprintf(.param .b64 format, .param .b64 arguments);
.global .b8 dot[2] = {46, 0};
.visible .entry advance(.param .u64 data, .param .u32 count, .param .u32 turns, .param .u32 heavy_from) {
.reg .b32 %r<8>; .reg .b64 %d<3>; .reg .pred %p;
mov.u32 %r1, %ctaid.x; mov.u32 %r2, %tid.x; mad.lo.u32 %r0, %r1, 256, %r2;
ld.param.u32 %r3, [count]; setp.ge.u32 %p, %r0, %r3; @%p ret;
ld.param.u32 %r4, [turns]; ld.param.u32 %r3, [heavy_from]; setp.ge.u32 %p, %r1, %r3; @%p shl.b32 %r4, %r4, 3;
ld.param.u64 %d0, [data]; mad.wide.u32 %d0, %r0, 4, %d0; ld.global.u32 %r5, [%d0];
L: .pragma "nounroll"; mad.lo.u32 %r5, %r5, 3, %r0; sub.u32 %r4, %r4, 1; setp.ne.u32 %p, %r4, 0; @%p bra L;
st.global.u32 [%d0], %r5;
setp.ne.u32 %p, %r0, 0; @%p ret;
cvta.global.u64 %d1, dot; mov.u64 %d2, 0;
{ .param .b64 a; .param .b64 b; .param .b32 n; st.param.b64 [a], %d1; st.param.b64 [b], %d2; call (n), vprintf, (a, b); }
ret; })";

struct Advancing : Scratch {
  void launch(u32 blocks, u32 count, u32 turns, u32 heavy_from = ~0U) {
    launches += fmt::format("- {{kernel: advance, grid: {}, block: 256, args: [x, {}, {}, {}]}}\n", blocks, count,
                            turns, heavy_from);
  }
  std::string workload() const {
    write("k.ptx", kAdvance);
    return write("k.yaml",
                 "source: k.ptx\nbuffers: {x: {type: u32, count: 1000000, iota: {}}}\nlaunches:\n" + launches);
  }
  // On a GPU of two cores, whose wave is 12 blocks.
  JsonOutcome run(const std::string& flag) const {
    return run_for_json(
        {"run", workload(), "--gpu=gtx580", "--set=cores=2", "--set=clusters=2", "--dump-dir", *this / flag, flag});
  }

  // Returns the sampled run.
  JsonOutcome check_against_full_run(double tolerance) const {
    const JsonOutcome full = run("--quiet");
    JsonOutcome sampled = run("--sample");
    CHECK(read_file(*this / "--sample/x.bin") == read_file(*this / "--quiet/x.bin"));
    CHECK(sampled.out.substr(0, sampled.out.find_first_not_of('.')) == full.out);
    double cycles = 0, estimate = 0;
    for (size_t i = 0; i < full.json["launches"].size(); ++i) {
      const nlohmann::json &truth = full.json["launches"][i], &launch = sampled.json["launches"][i];
      CHECK(launch["counters"]["core.ptx_warp_instructions"] == truth["counters"]["core.ptx_warp_instructions"]);
      CHECK(launch["estimated"] == launch.contains("estimate"));
      cycles += truth["cycles"].get<double>();
      estimate += launch["cycles"].get<double>();
    }
    CHECK(estimate == Approx(cycles).epsilon(tolerance));
    const nlohmann::json interval = sampled.json["estimate"]["cycles"];
    CHECK((interval[0] <= cycles && cycles <= interval[1]));
    CHECK(interval[1].get<double>() < 1.15 * cycles);
    return sampled;
  }

  std::string launches;
};

size_t estimated_in(const JsonOutcome& run) {
  return std::ranges::count_if(run.json["launches"], [](const auto& launch) { return launch["estimated"] == true; });
}

}  // namespace

TEST_CASE("launches that repeat are estimated, and one that does other work is timed") {
  Advancing program;
  for (u32 step = 0; step < 60; ++step) program.launch(24, 6000, step == 40 ? 100 : 10);
  const JsonOutcome run = program.check_against_full_run(0.01);
  CHECK(estimated_in(run) >= 54);
  CHECK(run.json["launches"][40]["estimated"] == false);
  CHECK_THAT(run.out, Contains("launches are estimated (~)") && Contains("90% confidence"));
}

TEST_CASE("launches whose work shrinks steadily are estimated along the way") {
  Advancing program;
  for (u32 step = 0; step < 100; ++step) program.launch(24, 6000, 140 - step);
  CHECK(estimated_in(program.check_against_full_run(0.02)) >= 80);
}

TEST_CASE("a grid of many waves is estimated from a few, with more where its work changes") {
  constexpr u32 kBlocks = 1500;
  const u32 heavy_from = kBlocks / GENERATE(1, 2);
  Advancing program;
  program.launch(kBlocks, 256 * kBlocks, 3, heavy_from);
  const JsonOutcome run = program.check_against_full_run(0.05);  // the pace of two cores is noisy
  const u64 timed = run.json["launches"][0]["estimate"]["timed_blocks"];
  CHECK((timed > 0 && timed <= (heavy_from == kBlocks ? kBlocks / 10 : kBlocks / 3)));
  CHECK_THAT(run.out, Contains("estimated     all below"));
}

TEST_CASE("a grid with a block that outlasts many waves is timed from there on") {
  const Scratch scratch;
  const u32 slow_block = GENERATE(3, 700);
  const SmallKernel kernel{
      fmt::format("setp.eq.u32 %p, %block, {}; selp.u32 %r2, 4000, 2, %p; "
                  "L: add.u32 %r1, %r1, %t; sub.u32 %r2, %r2, 1; setp.ne.u32 %p, %r2, 0; @%p bra L;",
                  slow_block),
      64, 1000};
  const auto launch_of = [&](const char* flag) {
    return run_for_json({"run", kernel.write(scratch), "--gpu=gtx580", "--set=cores=2", "--set=clusters=2", flag})
        .json["launches"][0];
  };
  const nlohmann::json sampled = launch_of("--sample");
  CHECK(sampled["cycles"].get<double>() == Approx(launch_of("--quiet")["cycles"].get<double>()).epsilon(0.03));
  CHECK(sampled["estimate"]["timed_blocks"] >= 1000 - slow_block);
}

TEST_CASE("trials on several threads give the same estimates, and exact buffers") {
  const Scratch scratch;
  const auto launches_of = [&](const char* mode, const char* threads) {
    return run_for_json({"run", silicon("apps/saxpy"), "--gpu=gtx580", mode, threads, "--dump-dir", scratch / mode})
        .json["launches"];
  };
  launches_of("--functional", "--threads=1");
  const nlohmann::json alone = launches_of("--sample", "--threads=1");
  CHECK(launches_of("--sample", "--threads=3") == alone);
  const bool is_exact = read_file(scratch / "--sample/y.bin") == read_file(scratch / "--functional/y.bin");
  CHECK(is_exact);
}

TEST_CASE("a sampled run faults as a full one does") {
  Advancing program;
  for (u32 step = 0; step < 5; ++step) program.launch(2, 500, 2);
  program.launch(2, 500, 0);
  const auto outcome = [&](const char* flag) {
    return run_warpline({"run", program.workload(), "--max-cycles=20000", flag});
  };
  CHECK(outcome("--sample").status == 1);
  CHECK(outcome("--sample").errors == outcome("--quiet").errors);

  Advancing large;
  large.launch(1500, 256 * 1500, 3);
  CHECK_THAT(run_warpline({"run", large.workload(), "--gpu=gtx580", "--set=cores=2", "--set=clusters=2", "--sample",
                           "--max-cycles=20000"})
                 .errors,
             Contains("--max-cycles exceeded: it is estimated"));
}

TEST_CASE("compare marks estimates, and what needs every event refuses them") {
  Advancing program;
  for (u32 step = 0; step < 5; ++step) program.launch(2, 500, 2);
  CHECK_THAT(run_warpline({"compare", program.workload(), "--sample"}).out,
             Contains("estimated, like all below") && Contains("These are estimates") && Contains("intervals overlap"));
  const std::string flag = GENERATE("--check", "--profile", "--functional");
  const Outcome refused = run_warpline({"run", program.workload(), "--sample", flag});
  CHECK(refused.status == 2);
  CHECK_THAT(refused.errors, Contains("--sample"));
}

TEST_CASE("samples of the same work give their mean, with Student's interval for one more") {
  sample::Samples samples(sample::Samples::Growth::Unknown);
  for (const double cycles : {90.0, 100.0, 110.0}) samples.add({50.0}, {{cycles}, {0.0}});
  const sample::Figures figures = samples.guess({50.0}).figures;
  CHECK(figures.values[0] == Approx(100));
  CHECK(figures.margins[0] == Approx(2.92 * 10 * std::sqrt(4.0 / 3) + 1.5).epsilon(0.001));
}

}  // namespace warpline::test
