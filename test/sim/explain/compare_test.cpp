#include "sim/explain/compare/per_load.h"
#include "test/sim/explain/kernels.h"

namespace warpline::test {
namespace {

// Line 12 reads a small table again and again; line 13 reads scattered words once each.
const SmallKernel kTableAndStream{R"(mov.u32 %r0, 0;
LOOP: and.b32 %r2, %t, 63; mad.wide.u32 %d0, %r2, 128, %b; mad.lo.u32 %r3, %r0, 128, %t; mad.wide.u32 %d1, %r3, 128, %a;
ld.global.u32 %r4, [%d0+4]; add.u32 %r1, %r1, %r4; cvt.u64.u32 %d2, %r4; add.u64 %d1, %d1, %d2; add.u64 %b, %b, %d2;
ld.global.nc.u32 %r5, [%d1];
ld.volatile.global.u32 %r6, [%a]; add.u32 %r1, %r1, %r6; add.u32 %r0, %r0, %r5; setp.lt.u32 %p, %r0, 16; @%p bra LOOP;)",
                                  128};

TEST_CASE("compare sets the L1 on against bypassed, and gives its reason in numbers") {
  const Scratch scratch;
  const JsonOutcome outcome = run_for_json({"compare", kBusyKernel.write(scratch)});
  const auto& variants = outcome.json["variants"];
  REQUIRE(variants.size() == 2);
  CHECK(variants[0]["cycles"] < variants[1]["cycles"]);
  CHECK(variants[1]["launches"][0]["counters"]["l1.global_load_sector_hits"] == 0);
  CHECK(outcome.json["verdict"]["fastest"] == "L1 on");
  CHECK_THAT(outcome.json["verdict"]["reasons"][0], Catch::Contains("fetches 24") && Catch::Contains("against 48"));
  CHECK_THAT(outcome.out, Catch::Contains("L1 hit rate") && Catch::Contains("times as fast as 'L1 bypassed'"));
}

TEST_CASE("compare crosses workloads, GPUs and settings") {
  const Scratch scratch;
  const std::string workload = kBusyKernel.write(scratch);
  const auto json = run_for_json({"compare", workload, "--gpu", "h100", "--gpu", "gtx580", "--vary", "l1.latency=90,30",
                                  "--set", "load_cache=ca"})
                        .json;
  REQUIRE(json["variants"].size() == 4);
  CHECK(json["variants"][2]["name"] == "gtx580, l1.latency=90");
  CHECK(json["variants"][2]["settings"]["l1"]["latency"] == 90);
  CHECK(json["variants"][2]["cycles"] > json["variants"][3]["cycles"]);

  const auto same = run_for_json({"compare", workload, scratch.write("twin.yaml", read_file(workload))}).json;
  CHECK(same["variants"][1]["name"] == "twin");
  CHECK(same["verdict"]["tie"] == true);
  const auto bundle = run_for_json({"compare", workload, "--variant", "load_cache=cg dram.latency=900"}).json;
  CHECK(bundle["verdict"]["fastest"] == "unchanged");
}

TEST_CASE("compare warns when the variants compute different values") {
  CHECK_THAT(run_warpline({"compare", silicon("litmus/plain_then_plain")}).out,
             Catch::Contains("different values in buffer 'out'"));
}

TEST_CASE("compare refuses what makes no sense, and writes nothing") {
  using Words = std::vector<std::string>;
  Words words =
      GENERATE(Words{"--vary", "l1.ways"}, Words{"--vary", "l1.wayz=2,4"}, Words{"--vary", "load_cache=ca,cx"},
               Words{"--write-ptx", "x.ptx"}, Words{"--per-load", "--vary", "cores=8,16"}, Words{"--skip", "1"},
               Words{"--vary", "l1.latency=31,32,33,34,35", "--vary", "l2.latency=51,52,53,54"});
  const Scratch scratch;
  words.insert(words.begin(), {"compare", kBusyKernel.write(scratch), "--json", scratch / "out.json"});
  CHECK(run_warpline(words).status == 2);
  CHECK(!std::filesystem::exists(scratch / "out.json"));
}

TEST_CASE("a choice for each load can beat both extremes, and its PTX runs as fast as promised") {
  const Scratch scratch;
  const std::string workload = kTableAndStream.write(scratch);
  const auto json = run_for_json({"compare", workload, "--gpu", "gtx580", "--set", "shared_carveout_kib=48",
                                  "--per-load", "--write-ptx", scratch / "best.ptx"})
                        .json;
  std::filesystem::rename(scratch / "best.ptx", scratch / "k.ptx");
  CHECK(json["per_load"]["gain_over_all_cached"] > 1.0);
  CHECK(json["per_load"]["gain_over_all_bypassed"] > 1.0);
  CHECK_THAT(read_file(scratch / "k.ptx"), Catch::Contains("\nld.global.u32 %r4") &&
                                               Catch::Contains("\nld.global.cg.nc.u32 %r5") &&
                                               Catch::Contains("\nld.volatile.global.u32 %r6"));
  scratch.write("k.yaml", "shared_carveout_kib: 48\n" + read_file(workload));
  CHECK(run_for_json({"run", workload, "--gpu", "gtx580"}).json["launches"][0]["cycles"] ==
        json["variants"][3]["cycles"]);
}

TEST_CASE("--per-load questions a .cg that is a hint, and leaves alone what makes no difference") {
  const Scratch scratch;
  const SmallKernel kernel{
      ".loc 1 7 1\nmov.u32 %r2, 50; AGAIN: mad.wide.u32 %d0, %r1, 4, %a; ld.global.cg.u32 %r1, [%d0];\n"
      "sub.u32 %r2, %r2, 1; setp.ne.u32 %p, %r2, 0; @%p bra AGAIN; ld.global.u32 %r3, [%a+4096]; add.u32 %r1, %r1, "
      "%r3;"};
  const std::string workload = kernel.write(scratch);
  scratch.write("k.ptx", read_file(scratch / "k.ptx") + ".file 1 \"chase.cu\"\n");
  const JsonOutcome outcome = run_for_json({"compare", workload, "--gpu", "gtx580", "--per-load"});
  CHECK(outcome.json["variants"][0]["name"] == "as written");
  CHECK(outcome.json["per_load"]["gain_over_as_written"] > 1.5);
  CHECK(outcome.json["per_load"]["loads"][0]["write"] == "__ldca(&a[...])");
  CHECK_FALSE(outcome.json["per_load"]["loads"][1].contains("write"));
  CHECK_THAT(outcome.out, Catch::Contains("chase.cu:7") && Catch::Contains("no difference"));
}

TEST_CASE("a load that races is cached only if it was written so, or with --accept-races") {
  const auto second_read = [](const std::string& name, std::vector<std::string> words) {
    words.insert(words.begin(), {"compare", silicon("litmus/" + name), "--per-load"});
    const auto json = run_for_json(words).json;
    CHECK(json["per_load"]["gain_over_as_written"] >= 1);
    nlohmann::json found;
    for (const auto& load : json["per_load"]["loads"]) found = load["races"] ? load : found;
    return found;
  };
  CHECK(second_read("plain_then_plain", {})["cached"] == true);
  CHECK(second_read("plain_then_cg", {})["cached"] == false);
  CHECK(second_read("plain_then_cg", {"--accept-races"})["cached"] == true);
}

TEST_CASE("no load is cached that asked to be coherent, or that would read stale data") {
  const std::string name = GENERATE("plain_then_cg", "plain_then_cv", "plain_then_relaxed_gpu");
  const auto json = run_for_json({"compare", silicon("litmus/" + name), "--per-load"}).json;
  u32 pinned = 0;
  for (const auto& load : json["per_load"]["loads"]) {
    if (!load.contains("never_cached_because")) continue;
    CHECK(load["cached"] == false);
    pinned += load["buffers"][0] == "data";
  }
  CHECK(pinned == 1);
  CHECK(json["verdict"]["warnings"].empty());
}

TEST_CASE("a cache operator goes where PTX wants it") {
  CHECK(explain::with_cache_operator("ld.global.nc.v2.f32", "cg") == "ld.global.cg.nc.v2.f32");
  CHECK(explain::with_cache_operator("ld.weak.global.cs.u8", "ca") == "ld.weak.global.ca.u8");
  CHECK(explain::with_cache_operator("ld.global.L1::evict_last.L2::128B.b32", "cg") == "ld.global.cg.L2::128B.b32");
  CHECK(explain::with_cache_operator("ld.u64", "cg") == "ld.cg.u64");
}

}  // namespace
}  // namespace warpline::test
