#include <set>

#include "sim/explain/check/checker.h"
#include "sim/workload/runner.h"
#include "test/sim/explain/kernels.h"

namespace warpline::test {
namespace {

using Kinds = std::set<std::string>;
const Kinds kClean, kRace{"shared-memory race"}, kUnwritten{"uninitialised read"};

Kinds findings_of(const SmallKernel& kernel, const std::string& gpu = "h100") {
  const Scratch scratch;
  const std::string workload = kernel.write(scratch);
  const JsonOutcome outcome = run_for_json({"run", workload, "--check", "--gpu", gpu, "--max-cycles", "1000000"});
  Kinds kinds;
  for (const auto& finding : outcome.json["findings"]) kinds.insert(finding["kind"].get<std::string>());
  CHECK(outcome.status == !kinds.empty());
  return kinds;
}

Kinds findings_of(const std::string& body, u32 partner = 32, const std::string& gpu = "h100") {
  return findings_of(SmallKernel{.body = body, .partner = partner}, gpu);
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
    // In this one the reader stores too, and has no fence before its flag.
    REQUIRE(outcome.json["findings"].size() == size_t{is_stale} + (entry.path().stem() == "store_then_plain"));
    if (!is_stale) continue;
    const auto& accesses = outcome.json["findings"].back()["accesses"];
    CHECK(accesses[0]["value"] == "1");
    CHECK(accesses[1]["value"] == "2");
    CHECK(accesses[0]["by"] != accesses[1]["by"]);
    CHECK_THAT(accesses[0]["statement"], Catch::StartsWith("ld."));
    CHECK_THAT(accesses[1]["statement"], Catch::StartsWith("st.global.u32"));
    CHECK_THAT(outcome.out, Catch::Contains("litmus.cu:") && Catch::Contains("cure: "));
  }
}

TEST_CASE("the count of stale reads hardly depends on the order in which the engine steps the cores") {
  const auto count = [](bool reverse_order) {
    const Workload workload = load_workload(silicon("apps/bfs_step"));
    Device device(load_gpu("h100"), {.reverse_order = reverse_order});
    explain::Findings findings;
    explain::StaleReads checker(findings);
    device.add_observer(checker);
    WorkloadRunner(device, workload).run();
    return findings.occurrences();
  };
  const u64 forwards = count(false);
  CHECK(forwards > 1000);
  CHECK(static_cast<double>(count(true)) == Approx(forwards).epsilon(0.02));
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
  CHECK((outcome.out.find("stale read") == std::string::npos) == cache_actions);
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
  CHECK_THAT(run_warpline({"run", kernel.write(scratch), "--check"}).out,
             Catch::Contains("global-memory race") && !Catch::Contains("stale read"));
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

TEST_CASE("an undefined value is reported only if it reaches a result") {
  const std::string half = "@%low " + kPut + "bar.sync 0;" + kGet;
  CHECK(findings_of(half) == kUnwritten);
  CHECK(findings_of(half + "selp.u32 %r1, 5, %r1, %low;") == kClean);
  CHECK(findings_of(half + "selp.u32 %r1, %r1, 5, %low;") == kUnwritten);
  CHECK(findings_of(half + "setp.eq.u32 %p, %r1, 7; mov.u32 %r1, 0; @%p st.global.u32 [%a], 1;") == kUnwritten);
  CHECK(findings_of(half + "and.b32 %r1, %r1, 4; add.u32 %r1, %r1, %mine; ld.shared.u32 %r1, [%r1];") == kUnwritten);
  CHECK(findings_of("red.shared.add.u32 [tile], 1;") == kClean);
  CHECK(findings_of("red.shared.add.u32 [tile], 1; bar.sync 0; ld.shared.u32 %r1, [tile];") == kUnwritten);
  const std::string cleared = "red.shared.and.b32 [tile], -16; bar.sync 0; ld.shared.u32 %r1, [tile];";
  CHECK(findings_of(cleared + "and.b32 %r1, %r1, 15;") == kClean);
  CHECK(findings_of(cleared + "and.b32 %r1, %r1, 31; add.u32 %r1, %r1, 1;") == kUnwritten);
}

TEST_CASE("undefined values are followed through shuffles and memory, but padding may be copied") {
  const std::string odd = "and.b32 %r0, %t, 1; setp.eq.u32 %p, %r0, 0; @%p " + kPut + "ld.shared.u32 %r1, [%mine];";
  CHECK(findings_of(odd) == kUnwritten);
  CHECK(findings_of(odd + "shfl.sync.idx.b32 %r1, %r1, 2, 31, -1;") == kClean);
  CHECK(findings_of(odd + "shfl.sync.idx.b32 %r1, %r1, 3, 31, -1;") == kUnwritten);
  CHECK(findings_of(kGet + "st.shared.u32 [%mine+1024], %r1; bar.sync 0; ld.shared.u32 %r1, [%other+1024];") ==
        kUnwritten);
  const std::string narrow = "st.shared.u16 [%mine], 1; bar.sync 0;" + kGet;
  CHECK(findings_of(narrow) == kClean);
  CHECK(findings_of(narrow + "add.u32 %r1, %r1, 1;") == kUnwritten);
  CHECK(findings_of(".local .u32 cells[32]; and.b32 %r0, %t, 28; mov.u32 %r2, cells; add.u32 %r2, %r2, %r0;"
                    "st.local.u32 [cells+28], 1; ld.local.u32 %r1, [%r2];") == kUnwritten);
}

TEST_CASE("an undefined value that passed through shared memory is blamed on the load that first gave it") {
  const Scratch scratch;
  const SmallKernel kernel{kGet + "st.shared.u32 [%mine+1024], %r1; bar.sync 0; ld.shared.u32 %r1, [%other+1024];"};
  const nlohmann::json findings = run_for_json({"run", kernel.write(scratch), "--check"}).json["findings"];
  REQUIRE(findings.size() == 1);
  CHECK(findings[0]["accesses"][0]["statement"] == "ld.shared.u32 %r1, [%other]");
}

TEST_CASE("an access that leaves its variable is reported, though it stays in its memory") {
  const Kinds overrun{"overrun"};
  CHECK(findings_of(kFilled + "@%first st.shared.u32 [%mine+8188], 1;") == kClean);
  CHECK(findings_of(kFilled + "@%first st.shared.u32 [%mine+8192], 1;") == overrun);
  CHECK(findings_of(kFilled + "@%first ld.shared.u32 %r1, [%mine+8192];") == overrun);
  CHECK(findings_of(kFilled + "ld.shared.u32 %r0, [tile+8192]; setp.gt.u32 %p, %t, 99; selp.u32 %r1, %r0, 1, %p;") ==
        kClean);
  CHECK(findings_of(kFilled + "mov.u32 %r0, flag; selp.u32 %r0, %r0, %base, %low; ld.shared.u32 %r1, [%r0];") ==
        kClean);
  CHECK(findings_of(".local .u32 one[2], two[2]; mov.u32 %r0, one; and.b32 %r2, %t, 8; add.u32 %r0, %r0, %r2;"
                    "st.local.u32 [%r0], 1;") == overrun);
}

TEST_CASE("races in global memory are found within a block and between blocks") {
  const Kinds race{"global-memory race"};
  const std::string own =
      "mad.wide.u32 %d0, %t, 4, %a; xor.b32 %r0, %t, 32; mad.wide.u32 %d1, %r0, 4, %a;"
      "st.global.u32 [%d0], %t;";
  const std::string other = "ld.volatile.global.u32 %r1, [%d1];";
  CHECK(findings_of(own + other) == race);
  CHECK(findings_of(own + "bar.sync 0;" + other) == kClean);

  const auto of_two_blocks = [](const std::string& body) {
    return findings_of(SmallKernel{.body = body, .threads = 1, .blocks = 2});
  };
  CHECK(of_two_blocks("st.global.u32 [%a], %block;") == race);
  CHECK(of_two_blocks("st.global.u32 [%a], 7;") == kClean);
  CHECK(of_two_blocks("red.global.add.u32 [%a], 1;") == kClean);
  const auto hand_over = [&](const std::string& fence) {
    return of_two_blocks("setp.eq.u32 %p, %block, 0; @%p bra WAIT; st.global.u32 [%a+512], 5;" + fence +
                         "st.volatile.global.u32 [%a], 0; ret;"
                         "WAIT: ld.volatile.global.u32 %r0, [%a]; setp.ne.u32 %p, %r0, 0; @%p bra WAIT;"
                         "ld.global.u32 %r1, [%a+512];");
  };
  CHECK(hand_over("membar.gl;") == kClean);
  CHECK(hand_over("membar.cta;") == race);
}

TEST_CASE("a finding names its launch") {
  const Scratch scratch;
  const SmallKernel kernel{.body = "st.global.u32 [%a], %t;",
                           .threads = 1,
                           .more_launches = "- {kernel: k, grid: 1, block: 2, args: [a, b]}"};
  const JsonOutcome outcome = run_for_json({"run", kernel.write(scratch), "--check", "--skip", "1"});
  CHECK(outcome.json["findings"][0]["launch"] == 1);
  CHECK_THAT(outcome.out, Catch::Contains("race in k, launch 1, once"));
}

TEST_CASE("a program's allocations are undefined until they are written, and are not reused once freed") {
  const Scratch scratch;
  SmallKernel{.body = "ld.global.u32 %r1, [%a+1024]; add.u32 %r1, %r1, 1;"}.write(scratch);
  Device device(load_gpu("gtx580"));
  explain::Checker checker(device, false);
  const KernelHandle kernel = find_kernel(device.load_module("k.ptx", read_file(scratch / "k.ptx")), "k");
  const std::array<u64, 2> buffers{device.allocate(4096), device.allocate(4)};
  const auto launch = [&] { device.launch(kernel, {reinterpret_cast<const u8*>(buffers.data()), sizeof buffers}, {}); };
  const bool is_written = GENERATE(true, false);
  device.fill(buffers[0], 0, is_written ? 1028 : 1024);
  launch();
  CHECK(checker.findings().groups().size() == !is_written);
  device.free(buffers[0]);
  device.allocate(4096);
  CHECK_THROWS_WITH(launch(), Catch::Contains("has been freed"));
}

TEST_CASE("the checker is silent on race-free workloads") {
  const std::string name = GENERATE("reduce_divergent", "triton_row_softmax", "saxpy_small");
  const Outcome outcome = run_warpline({"run", silicon("apps/" + name), "--check", "-q"});
  CHECK(outcome.status == 0);
  CHECK(outcome.out == "\ncheck: passed\n");
}

TEST_CASE("the checker is silent on barriers, shuffles, atomics and copies on every preset") {
  for (const std::string& gpu : preset_names()) {
    for (const std::string name : {"barrier", "shfl", "atom_shared", "cp_async", "mem_local", "scope"}) {
      CAPTURE(gpu, name);
      CHECK(run_warpline({"run", silicon("isa/core_" + name), "--gpu", gpu, "--check", "-q"}).out ==
            "\ncheck: passed\n");
    }
  }
}

}  // namespace
}  // namespace warpline::test
