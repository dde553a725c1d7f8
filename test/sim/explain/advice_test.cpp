// The limiter, and --advise.
#include "sim/explain/profile/profiler.h"
#include "sim/explain/profile/resources.h"
#include "sim/workload/runner.h"
#include "test/sim/explain/kernels.h"

namespace warpline::test {
namespace {

// 64 turns of `body` in each of 4,096 threads, on two cores.
JsonOutcome advice_for(const std::string& body) {
  const Scratch scratch;
  const SmallKernel kernel{"mov.u32 %r7, 64; mad.lo.u32 %r6, %block, 256, %t;\nAGAIN: " + body +
                               "\nsub.u32 %r7, %r7, 1; setp.ne.u32 %p, %r7, 0; @%p bra AGAIN;",
                           256, 16};
  return run_for_json({"run", kernel.write(scratch), "--set=cores=2", "--set=clusters=1", "--advise"});
}

nlohmann::json best_trial(const nlohmann::json& statistics, const std::string& audience) {
  for (const auto& trial : statistics["trials"]) {
    if (trial["for"] == audience) return trial;
  }
  return {};
}

// How long the warps queue for DRAM when each thread loads `loads` sectors, one after another.
double share_queued_for_dram(u32 threads, u32 blocks, u32 loads, const GpuDescription& gpu) {
  const Scratch scratch;
  std::string body = "mad.lo.u32 %r0, %block, " + std::to_string(threads) + ", %t; mad.wide.u32 %d0, %r0, 32, %a;";
  for (u32 i = 0; i < loads; ++i) body += "ld.global.u32 %r1, [%d0]; mad.wide.u32 %d0, %r1, 1024, %d0;";
  const Workload workload = load_workload(SmallKernel{body, threads, blocks}.write(scratch));
  Device device(gpu);
  explain::Profiler profiler;
  device.add_observer(profiler);
  WorkloadRunner(device, workload).run();
  const std::vector<explain::Resource> resources = resources_of(profiler.kernels().front(), *gpu.config);
  const auto dram = std::ranges::find(resources, "DRAM's bandwidth", &explain::Resource::name);
  REQUIRE(dram != resources.end());
  return dram->waiting.value().queued;
}

}  // namespace

TEST_CASE("the limiter is the unit whose doubling gains most, and the line blamed uses it") {
  const auto [body, unit] = GENERATE(table<std::string, std::string>({
      {"xor.b32 %r1, %r1, %t;\nex2.approx.ftz.f32 %r1, %r1; ex2.approx.ftz.f32 %r1, %r1; ex2.approx.ftz.f32 %r1, %r1;",
       "the transcendental pipe"},
      {"add.u32 %r0, %t, %r7; and.b32 %r0, %r0, 31; mad.wide.u32 %d0, %r0, 132, %a;\nld.global.u32 %r2, [%d0]; add.u32 "
       "%r1, %r1, %r2;",
       "the L1's lookups"},
      {"and.b32 %r0, %t, 3; mad.wide.u32 %d0, %r0, 4, %a;\nred.global.add.u32 [%d0], %t;", "the L2's atomic units"},
      {"mad.lo.u32 %r0, %t, 32, %base;\nst.volatile.shared.u32 [%r0], %r7;", "shared memory's banks"},
  }));
  const nlohmann::json statistics = advice_for(body).json;
  const nlohmann::json first = statistics["profile"][0]["advice"][0];
  CHECK(first["title"] == "Limited by " + unit);
  CHECK(first["line"] == 12);
  CHECK(best_trial(statistics, "architect")["change"] == "double " + unit);
  CHECK(best_trial(statistics, "architect")["gain"] > 1.3);
}

TEST_CASE("a lone thread's loads wait for the latency, and a crowd's wait in queues") {
  for (const std::string& name : preset_names()) {
    CAPTURE(name);
    CHECK(share_queued_for_dram(1, 1, 32, load_gpu(name)) < 0.25);
    CHECK(share_queued_for_dram(256, 32, 1, load_gpu(name, {"dram.gigabytes_per_second=10"})) > 0.6);
  }
}

TEST_CASE("a busy unit is the limiter only if warps queue for it, or it is never idle") {
  using explain::Resource;
  const auto limiter = [](double share, std::optional<Resource::Waiting> waiting) {
    return explain::limiter_among({{.name = "unit", .share = share, .waiting = waiting},
                                   {.name = "latency", .kind = Resource::Kind::Latency, .share = 0.9}})
        .name;
  };
  const Resource::Waiting long_queue{0.7, 0.2}, short_queue{0.1, 0.8};
  CHECK(limiter(0.7, long_queue) == "unit");
  CHECK(limiter(0.7, short_queue) == "latency");
  CHECK(limiter(0.99, short_queue) == "unit");
  CHECK(limiter(0.4, long_queue) == "latency");
  CHECK(limiter(0.7, std::nullopt) == "unit");
}

TEST_CASE("--advise measures what a better-written line would gain") {
  const auto [body, change] = GENERATE(table<std::string, std::string>({
      {"mad.lo.u32 %r0, %t, 32, %base;\nst.volatile.shared.u32 [%r0], %r7;", "no bank conflicts at PTX line 12"},
      {"add.u32 %r0, %t, %r7; mad.wide.u32 %d0, %r0, 132, %a;\nld.global.u32 %r2, [%d0]; add.u32 %r1, %r1, %r2;",
       "perfect coalescing at PTX line 12"},
  }));
  const JsonOutcome outcome = advice_for(body);
  const nlohmann::json best = best_trial(outcome.json, "programmer");
  CHECK(best["change"] == change);
  CHECK(best["gain"] > 2);
  CHECK_THAT(outcome.out, Catch::Contains(change));
}

TEST_CASE("a trial's gain is the one that its settings give") {
  const std::string workload = kSourceFolder / "kernels/scattered.yaml";
  const nlohmann::json statistics = run_for_json({"run", workload, "--gpu=gtx580", "--advise"}).json;
  const nlohmann::json best = best_trial(statistics, "architect");
  std::vector<std::string> words{"run", workload, "--gpu=gtx580"};
  for (const auto& setting : best["settings"]) words.push_back("--set=" + setting.get<std::string>());
  CHECK(run_for_json(words).json["launches"][0]["kernel_cycles"] == best["kernel_cycles"]);
}

}  // namespace warpline::test
