// The timed TMA, wgmma, mbarriers and clusters, each by itself. Their values are checked by test/silicon/hopper.
#include <fmt/format.h>

#include "test/sim/explain/kernels.h"

namespace warpline::test {
namespace {

using Catch::Contains;

// Each thread leaves %r0 in `out`. `in` counts from 1; `bar` is an mbarrier for one arrival, and `tile` 16 KiB of
// zeros.
struct HopperKernel {
  std::string body;
  std::string shape = "grid: 1, block: 1";

  std::string write(const Scratch& scratch) const {
    scratch.write(
        "k.ptx",
        ".version 8.5 .target sm_90a .address_size 64 .entry k(.param .u64 in, .param .u64 out) {"
        ".reg .pred %p; .reg .b32 %t, %r<9>, %start; .reg .b64 %in, %out, %d; .shared .align 1024 .b8 tile[16384];"
        ".shared .b64 bar; ld.param.u64 %in, [in]; ld.param.u64 %out, [out]; mov.u32 %r0, 0;"
        "mbarrier.init.shared.b64 [bar], 1; bar.sync 0; mad.lo.u32 %t, %ctaid.x, %ntid.x, %tid.x;\n" +
            body + "\nmad.wide.u32 %out, %t, 4, %out; st.global.u32 [%out], %r0; }");
    return scratch.write("w.yaml",
                         "source: k.ptx\nbuffers: {in: {type: u32, count: 4096, iota: {start: 1}}, "
                         "out: {type: u32, count: 4096}}\nlaunches: [{kernel: k, args: [in, out], " +
                             shape + "}]");
  }
  Outcome run(std::vector<std::string> flags, std::vector<u32>* out = nullptr) const {
    const Scratch scratch;
    flags.insert(flags.begin(), {"run", write(scratch), "--dump-dir", scratch.path(), "--max-cycles", "1e6"});
    Outcome outcome = run_warpline(flags);
    if (out && outcome.status == 0) *out = read_elements<u32>(scratch / "out.bin");
    return outcome;
  }
  u32 result(std::vector<std::string> flags = {}) const {
    std::vector<u32> out;
    const Outcome outcome = run(std::move(flags), &out);
    INFO(outcome.errors);
    REQUIRE(outcome.status == 0);
    return out[0];
  }
};

std::string bulk_load_of(u32 bytes) {
  return fmt::format(
      "mbarrier.arrive.expect_tx.shared.b64 _, [bar], {0};"
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [tile], [%in], {0}, [bar];\n",
      bytes);
}

std::string clocked(const std::string& body) {
  return "mov.u32 %start, %clock;" + body + "mov.u32 %r0, %clock; sub.u32 %r0, %r0, %start;";
}

const std::string kAwaitPhase = "W: mbarrier.try_wait.parity.shared.b64 %p, [bar], 0; @!%p bra W;\n";
const std::string kReadTile = "ld.shared.u32 %r0, [tile+8];\n";
const std::string kOneProduct =
    "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%r1, %r2, %r3, %r4}, 0x4000004000010000, 0x4000004000010000, "
    "1, 1, 1, 0, 0;";
const std::string kAwaitProducts = "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;";

TEST_CASE("a bulk copy's bytes land when they arrive, so a load that does not wait reads the old ones") {
  CHECK(HopperKernel{bulk_load_of(64) + kAwaitPhase + kReadTile}.result() == 3);
  CHECK(HopperKernel{bulk_load_of(64) + kReadTile + kAwaitPhase}.result() == 0);
}

TEST_CASE("the TMA takes bytes at its own rate") {
  const auto cycles = [](const char* rate) {
    return HopperKernel{clocked(bulk_load_of(16384) + kAwaitPhase)}.result(
        {"--set", fmt::format("tma.load_bytes_per_cycle={}", rate)});
  };
  CHECK(cycles("4") - cycles("8") == Approx(16384 / 4 - 16384 / 8).epsilon(0.05));
}

TEST_CASE("a try_wait sleeps until its time is up") {
  const std::string body = clocked("mbarrier.try_wait.parity.shared.b64 %p, [bar], 0; @%p trap;");
  CHECK(HopperKernel{body}.result({"--set", "mbarrier.suspend_cycles=3000"}) == Approx(3000).margin(100));
}

TEST_CASE("the arrival of cp.async.mbarrier.arrive waits for the copy, and the warp does not") {
  const std::string copy =
      "cp.async.ca.shared.global [tile], [%in], 16; cp.async.mbarrier.arrive.noinc.shared.b64 [bar];";
  CHECK(HopperKernel{copy + kAwaitPhase + kReadTile}.result({"--check", "--gpu", "a100"}) == 3);
  CHECK(HopperKernel{clocked(copy)}.result() < 200);
}

TEST_CASE("wgmma runs beside its warp, at the rate at which shared memory gives its operands") {
  std::string products;
  for (u32 i = 0; i < 40; ++i) products += kOneProduct;
  const auto cycles = [&](const std::string& body, const char* pass) {
    return HopperKernel{clocked(body), "grid: 1, block: 128"}.result(
        {"--set", fmt::format("shared.pass_cycles={}", pass)});
  };
  CHECK(cycles(products + kAwaitProducts, "4") - cycles(products + kAwaitProducts, "2") ==
        Approx(40 * 2 * 18).epsilon(0.1));
  CHECK(cycles(products, "4") < 40 * 18);
}

TEST_CASE("a cluster's blocks run on different cores, and reach each other over the network") {
  const std::string sync = "barrier.cluster.arrive; barrier.cluster.wait;";
  const std::string peer = "xor.b32 %r1, %cluster_ctarank, 1; mapa.shared::cluster.u32 %r1, tile, %r1;";
  std::vector<u32> out;
  HopperKernel{"st.shared.u32 [tile], %smid;" + sync + peer +
                   "ld.shared::cluster.u32 %r0, [%r1]; sub.u32 %r0, %r0, %smid;" + sync,
               "grid: 4096, block: 1, cluster: 4"}
      .run({"--threads", "2"}, &out);
  REQUIRE(out.size() == 4096);
  for (size_t block = 0; block < out.size(); block += 2) REQUIRE((out[block] != 0 && out[block] == -out[block + 1]));

  const HopperKernel chase{
      sync + peer + clocked("ld.shared::cluster.u32 %r2, [%r1]; setp.ne.u32 %p, %r2, 0; @%p trap;") + sync,
      "grid: 2, block: 1, cluster: 2"};
  CHECK(chase.result({"--set", "block_clusters.latency=300"}) - chase.result({"--set", "block_clusters.latency=200"}) ==
        200);
}

TEST_CASE("a cluster's barrier that one block never reaches is a deadlock") {
  const HopperKernel kernel{
      "setp.eq.u32 %p, %t, 0; @%p bra W; barrier.cluster.arrive; barrier.cluster.wait;" + kAwaitPhase,
      "grid: 2, block: 1, cluster: 2"};
  CHECK_THAT(kernel.run({GENERATE("--functional", "--quiet")}).errors,
             Contains("deadlock") && Contains("for the cluster's barrier"));
}

TEST_CASE("a GPU without one of Hopper's units refuses it by name, timed or not") {
  const auto [kernel, unit] = GENERATE(table<HopperKernel, std::string>({
      {{bulk_load_of(16)}, "tensor memory accelerator"},
      {{kOneProduct, "grid: 1, block: 128"}, "warpgroup"},
      {{"", "grid: 2, block: 1, cluster: 2"}, "thread block clusters"},
  }));
  const Outcome outcome = kernel.run({"--gpu", "a100", GENERATE("--functional", "--quiet")});
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.errors, Contains(unit));
}

TEST_CASE("the checker names a missing wait for a bulk load, a bulk store or a wgmma") {
  const std::string store =
      "cp.async.bulk.global.shared::cta.bulk_group [%in], [tile], 64; cp.async.bulk.commit_group;";
  const std::string overwrite = "st.shared.u32 [tile], 1;", use = "add.f32 %r0, %r1, 1.0;";
  const auto [begin, wait, then, shape] = GENERATE_COPY(table<std::string, std::string, std::string, std::string>({
      {bulk_load_of(64) + "nanosleep.u32 5000;", kAwaitPhase, kReadTile, "grid: 1, block: 1"},
      {store, "cp.async.bulk.wait_group.read 0;", overwrite, "grid: 1, block: 1"},
      {kOneProduct, kAwaitProducts, use, "grid: 1, block: 128"},
      {kOneProduct, kAwaitProducts + "bar.sync 0;", overwrite, "grid: 1, block: 128"},
  }));
  CHECK_THAT((HopperKernel{begin + wait + then, shape}.run({"--check"}).out),
             Contains("check: ") && !Contains("missing wait"));
  CHECK_THAT((HopperKernel{begin + then + wait, shape}.run({"--check"}).out), Contains("missing wait"));
}

TEST_CASE("a product with multicast takes the same cycles on any number of threads, and passes the checker") {
  const std::string workload = silicon("hopper/app_gemm_128_small_multicast");
  const auto alone = run_for_json({"run", workload, "--threads", "1", "--check"});
  CHECK(alone.status == 0);
  CHECK(run_for_json({"run", workload, "--threads", "3"}).json["launches"][0]["counters"] ==
        alone.json["launches"][0]["counters"]);
}

}  // namespace
}  // namespace warpline::test
