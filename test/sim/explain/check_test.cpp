#include <set>

#include "test/sim/explain/kernels.h"

namespace warpline::test {
namespace {

using Kinds = std::set<std::string>;
const Kinds kClean, kRace{"shared-memory race"}, kUnwritten{"uninitialised read"};

Kinds findings_of(const std::string& body, u32 partner = 32, const std::string& gpu = "h100") {
  const Scratch scratch;
  const std::string workload = SmallKernel{.body = body, .partner = partner}.write(scratch);
  const JsonOutcome outcome = run_for_json({"run", workload, "--check", "--gpu", gpu, "--max-cycles", "1000000"});
  Kinds kinds;
  for (const auto& finding : outcome.json["findings"]) kinds.insert(finding["kind"].get<std::string>());
  CHECK(outcome.status == !kinds.empty());
  return kinds;
}

// Every word has a value, so that only races are left to find.
const std::string kFilled = "st.shared.u32 [%mine], 999; @%first st.shared.u64 [flag], 0; bar.sync 0;\n";
const std::string kPut = "st.shared.u32 [%mine], %t;\n", kGet = "ld.shared.u32 %r1, [%other];\n";

TEST_CASE("the checker reports exactly the litmus tests whose second read is stale") {
  for (const auto& entry : std::filesystem::directory_iterator(kSourceFolder / "test/silicon/litmus")) {
    if (entry.path().extension() != ".yaml") continue;
    INFO(entry.path());
    const Scratch scratch;
    const JsonOutcome outcome = run_for_json({"run", entry.path(), "--check", "--dump-dir", scratch.path()});
    const bool is_stale = read_elements<u32>(scratch / "out.bin")[1] == 1;
    CHECK(outcome.status == is_stale);
    REQUIRE(outcome.json["findings"].size() == is_stale);
    if (!is_stale) continue;
    const auto& accesses = outcome.json["findings"][0]["accesses"];
    CHECK(accesses[0]["value"] == "1");
    CHECK(accesses[1]["value"] == "2");
    CHECK(accesses[0]["by"] != accesses[1]["by"]);
    CHECK_THAT(accesses[0]["statement"], Catch::StartsWith("ld."));
    CHECK_THAT(accesses[1]["statement"], Catch::StartsWith("st.global.u32"));
    CHECK_THAT(outcome.out, Catch::Contains("litmus.cu:") && Catch::Contains("cure: "));
  }
}

TEST_CASE("the count of stale reads does not move with the length of the engine's rounds") {
  CHECK(run_for_json({"run", silicon("apps/bfs_step"), "--check"}).json["findings"][0]["count"] == 3866);
}

TEST_CASE("a read is stale across launches only if the caches were left alone") {
  // Block 0 reads a word, and a while later block 1 changes it.
  SmallKernel kernel{.body =
                         "setp.eq.u32 %p, %block, 0; @%p ld.global.u32 %r1, [%a];\n"
                         "nanosleep.u32 3000; @!%p red.global.add.u32 [%a], 4;",
                     .threads = 1,
                     .blocks = 2};
  const bool cache_actions = GENERATE(true, false);
  kernel.more_launches = "- {kernel: k, grid: [2], block: [1], args: [a, b], cache_actions: " +
                         std::string(cache_actions ? "true" : "false") + "}";
  const Scratch scratch;
  const Outcome outcome = run_warpline({"run", kernel.write(scratch), "--check"});
  CHECK(outcome.status == !cache_actions);
  if (!cache_actions)
    CHECK_THAT(outcome.out,
               Catch::Contains("read 1 by") && Catch::Contains("written 5 by") && Catch::Contains("cache_actions"));
}

TEST_CASE("a spin on a stale flag is explained, though the run never ends") {
  const SmallKernel kernel{
      .body =
          "setp.eq.u32 %p, %block, 0; @%p bra WAIT; nanosleep.u32 2000; st.global.u32 [%a], 0; ret;\n"
          "WAIT: ld.relaxed.cta.global.u32 %r1, [%a]; setp.ne.u32 %p, %r1, 0; @%p bra WAIT;",
      .threads = 1,
      .blocks = 2};
  const Scratch scratch;
  const Outcome outcome = run_warpline({"run", kernel.write(scratch), "--check", "--max-cycles", "30000"});
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.out, Catch::Contains("stale read") && Catch::Contains("k.ptx:11") && Catch::Contains("1 finding"));
}

TEST_CASE("a core's own store is not stale for being newer than the L2's") {
  const SmallKernel kernel{
      .body =
          "setp.eq.u32 %p, %block, 0; @%p bra OWN; st.global.u32 [%a], 7; ret;\n"
          "OWN: nanosleep.u32 3000; ld.global.u32 %r2, [%a]; st.global.u32 [%a], %t;\n"
          "shr.u32 %r2, %r2, 8; mad.wide.u32 %d0, %r2, 4, %a; st.global.u32 [%d0], 9; ld.global.u32 %r1, [%a];",
      .threads = 1,
      .blocks = 2};
  const Scratch scratch;
  CHECK(run_warpline({"run", kernel.write(scratch), "--check"}).status == 0);
}

TEST_CASE("barriers order shared accesses") {
  CHECK(findings_of(kFilled + kPut + kGet) == kRace);
  CHECK(findings_of(kFilled + kPut + "bar.sync 0;" + kGet) == kClean);
  CHECK(findings_of(kFilled + kGet + kPut) == kRace);
  CHECK(findings_of(kFilled + "@!%low nanosleep.u32 2000; @%low " + kPut + "@!%low " + kGet) == kRace);
  CHECK(findings_of(kFilled + "@%low " + kPut + "@%low ret; bar.sync 0;" + kGet) == kClean);
  const std::string hand_over = "@!%low bra TAKE;" + kPut + "bar.arrive 1, 64; ret; TAKE: bar.sync 1, 64;" + kGet;
  CHECK(findings_of(kFilled + hand_over) == kClean);
  CHECK(findings_of(kFilled + "@!%low bra TAKE; bar.arrive 1, 64;" + kPut + "ret; TAKE: bar.sync 1, 64;" + kGet) ==
        kRace);
  CHECK(findings_of(kFilled + "@!%low bra TAKE; bar.arrive 1, 64;" + kPut +
                    "ret; TAKE: nanosleep.u32 2000; bar.sync 1, 64;" + kGet) == kRace);
  CHECK(findings_of(kFilled + kPut + "selp.u32 %r0, 1, 2, %low; bar.sync %r0, 32;" + kGet) == kRace);
}

TEST_CASE("the lanes of a warp need __syncwarp only where they are independent") {
  CHECK(findings_of(kFilled + kPut + kGet, 1) == kRace);
  CHECK(findings_of(kFilled + kPut + kGet, 1, "gtx580") == kClean);
  CHECK(findings_of(kFilled + kPut + "bar.warp.sync -1;" + kGet, 1) == kClean);
  CHECK(findings_of(kFilled + kPut + "bar.warp.sync -1;" + kGet, 32) == kRace);
  const std::string by_halves = "and.b32 %r0, %t, 16; shl.b32 %r0, 0xFFFF, %r0; bar.warp.sync %r0;";
  CHECK(findings_of(kFilled + kPut + by_halves + kGet, 8) == kClean);
  CHECK(findings_of(kFilled + kPut + by_halves + kGet, 16) == kRace);
}

TEST_CASE("barriers order the accesses of 64-wide waves, whose own lanes run in step") {
  const auto findings = [](const std::string& body, u32 partner) {
    const Scratch scratch;
    const std::string workload = SmallKernel{.body = body, .threads = 128, .partner = partner}.write(scratch);
    return run_for_json({"run", workload, "--check", "--gpu", "rx580"}).json["findings"].size();
  };
  CHECK(findings(kPut + "bar.sync 0;" + kGet + "bar.sync 0;" + kPut, 96) == 0);
  CHECK(findings(kFilled + kPut + kGet, 32) == 0);
  CHECK(findings(kFilled + kPut + kGet, 64) == 1);
}

TEST_CASE("a read-only load of bytes that the launch writes is reported, but for an update in place") {
  const std::string addresses = "mad.wide.u32 %d0, %t, 4, %a; xor.b32 %r0, %t, 32; mad.wide.u32 %d1, %r0, 4, %a;";
  const std::string store = "st.global.u32 [%d0], %t;";
  const Kinds written{"read-only load of written data"};
  CHECK(findings_of(addresses + store + "bar.sync 0; ld.global.nc.u32 %r1, [%d1];") == written);
  CHECK(findings_of(addresses + store + "ld.global.nc.u32 %r1, [%d0];") == written);
  CHECK(findings_of(addresses + "ld.global.nc.u32 %r1, [%d0]; st.global.u32 [%d0], %r1;") == kClean);
  CHECK(findings_of(addresses + store + "ld.global.nc.u32 %r1, [%d0+256];") == kClean);
}

TEST_CASE("stores race only if they overlap and differ") {
  CHECK(findings_of("st.shared.u32 [tile], %t;") == kRace);
  CHECK(findings_of("st.shared.u32 [tile], 1;") == kClean);
  CHECK(findings_of(kFilled + "add.u32 %r0, %base, %t; st.shared.u8 [%r0], %t; bar.sync 0;" + kGet) == kClean);
}

TEST_CASE("atomics, locks and mbarriers order shared accesses") {
  CHECK(findings_of(kFilled + "atom.shared.add.u32 %r1, [tile], 1;") == kClean);
  CHECK(findings_of(kFilled + "red.shared.add.u32 [tile], 1; ld.shared.u32 %r1, [tile];") == kRace);
  const std::string count = "ld.shared.u32 %r1, [tile]; add.u32 %r1, %r1, 1; st.shared.u32 [tile], %r1;";
  CHECK(findings_of(kFilled + "LOCK: atom.shared.cas.b32 %r0, [flag], 0, 1; setp.ne.u32 %p, %r0, 0; @%p bra LOCK;" +
                    count + "membar.cta; atom.shared.exch.b32 %r0, [flag], 0;") == kClean);
  const std::string init = kFilled + "@%first mbarrier.init.shared.b64 [flag], 64; bar.sync 0;";
  const std::string arrive = "mbarrier.arrive.shared.b64 %d0, [flag];";
  const std::string wait = "WAIT: mbarrier.test_wait.shared.b64 %p, [flag], %d0; @!%p bra WAIT;";
  CHECK(findings_of(init + kPut + arrive + wait + kGet) == kClean);
  CHECK(findings_of(init + arrive + kPut + wait + kGet) == kRace);
}

TEST_CASE("an asynchronous copy must be waited for") {
  const std::string copy = "cp.async.ca.shared.global [%mine], [%a], 4; cp.async.commit_group;";
  CHECK(findings_of(copy + "cp.async.wait_group 0; bar.sync 0;" + kGet) == kClean);
  CHECK(findings_of(copy + "cp.async.wait_group 1; nanosleep.u32 5000; bar.sync 0;" + kGet) == kRace);
  CHECK(findings_of(kFilled + copy + "cp.async.wait_group 0;" + kGet) == kRace);
}

TEST_CASE("a read of shared memory that nobody wrote is reported") {
  CHECK(findings_of("@%low " + kPut + "bar.sync 0;" + kGet) == kUnwritten);
  CHECK(findings_of("st.shared.u16 [%mine], 1; bar.sync 0;" + kGet) == kUnwritten);
  CHECK(findings_of("red.shared.add.u32 [tile], 1;") == kUnwritten);
}

TEST_CASE("the checker is silent on race-free workloads") {
  const std::string name = GENERATE("reduce_divergent", "triton_row_softmax", "saxpy_small");
  const Outcome outcome = run_warpline({"run", silicon("apps/" + name), "--check", "-q"});
  CHECK(outcome.status == 0);
  CHECK(outcome.out == "\ncheck: passed\n");
}

}  // namespace
}  // namespace warpline::test
