// Each part of a memory system, shown by a workload of kernels/ and, where it is a setting, switched off again.
#include <algorithm>
#include <numeric>

#include "test/sim/examples.h"

namespace warpline::test {
namespace {

using Counts = std::vector<u64>;

TEST_CASE("a carve-out takes its bytes from the L1, unless the two are separate arrays") {
  Workload gather = example("gather/carveout");
  const auto hit_rate = [&](const std::string& gpu, u32 carveout_kib, const std::vector<std::string>& settings = {}) {
    gather.shared_carveout_kib = carveout_kib;
    return finish(gather, gpu, settings).hit_rate("l1");
  };
  CHECK(hit_rate("gtx580", 16) > 0.95);
  CHECK(hit_rate("gtx580", 48) < 0.6);
  CHECK(hit_rate("gtx580", 48, {"shared.unified_with_l1=false"}) > 0.95);
  CHECK(hit_rate("v100", 64) > 0.95);
  CHECK(hit_rate("v100", 96) < 0.9);
  CHECK(hit_rate("p100", 0) == hit_rate("p100", 64));
}

TEST_CASE("three cores that share a texture cache fetch a texture once between them") {
  const Workload gather = example("gather/common_texture");
  constexpr u64 kSectors = 8192 / 32;
  CHECK(finish(gather, "gtx280")["texture.fill_sectors"] == 10 * kSectors);
  CHECK(finish(gather, "gtx280", {"texture.shared_by=1"})["texture.fill_sectors"] > 29 * kSectors);
}

TEST_CASE("a column of a tiled image takes half the sectors of one in linear memory") {
  const Finished run = finish(example("image/tiles"), "gtx580");
  CHECK(run.of_each_launch("texture.fill_sectors") == Counts{128, 256});
  CHECK(run.elements<float>("from_image") == run.elements<float>("from_rows"));
  CHECK(run.elements<float>("from_image")[3] == 3 * 256);
}

TEST_CASE("a point sample is the nearest texel, and a bilinear one blends four") {
  // Texel (x, y) holds 256 y + x.
  const Finished point = finish(example("image/point"), "gtx580"), blend = finish(example("image/bilinear"), "gtx580");
  CHECK(point.elements<float>("out")[256 * 5 + 7] == 256 * 5 + 7);
  CHECK(blend.elements<float>("out")[256 * 5 + 7] == 256 * 5.25 + 7.25);
  CHECK(blend["texture.texels"] == 4 * point["texture.texels"]);
}

TEST_CASE("constants come through the constant cache, which four cores can share") {
  const Workload polynomial = example("scalar/constant");
  const Finished shared = finish(polynomial, "rx580"), alone = finish(polynomial, "rx580", {"constant.shared_by=1"});
  CHECK(shared.hit_rate("constant") > 0.95);
  CHECK(shared["constant.fill_sectors"] >= 9 * 1024 / 32);
  CHECK(alone["constant.fill_sectors"] == 4 * shared["constant.fill_sectors"]);
}

TEST_CASE("code comes through the instruction cache, and a loop that outgrows it waits") {
  const Workload loop = example("scalar/long_code");
  const Finished shared = finish(loop, "rx580"), alone = finish(loop, "rx580", {"instruction.shared_by=1"});
  const Finished small = finish(loop, "rx580", {"instruction.size_kib=1", "instruction.prefetch_lines=0"});
  CHECK(alone["instruction.fill_sectors"] == 4 * shared["instruction.fill_sectors"]);
  CHECK(small["instruction.fill_sectors"] > 5 * shared["instruction.fill_sectors"]);
  CHECK(small["scheduler.fetch"] > 3 * shared["scheduler.fetch"]);
  CHECK(small.cycles() > 2 * shared.cycles());
}

TEST_CASE("on AMD, a load from one address takes the scalar path and leaves the L1 alone") {
  const Workload polynomial = example("scalar/uniform");
  const Finished scalar = finish(polynomial, "rx580"),
                 vector = finish(polynomial, "rx580", {"core.scalar_loads=false"});
  constexpr u64 kWaves = 36 * 2;
  CHECK(scalar["constant.scalar_loads"] >= kWaves * 256 / 4);
  CHECK(scalar["l1.global_load_requests"] == kWaves);
  CHECK(vector["constant.scalar_loads"] == 0);
  CHECK(vector["l1.global_load_requests"] > kWaves * 256 / 4);
  CHECK(scalar.buffers == vector.buffers);
}

TEST_CASE("a wave of 64 is issued once, and holds a 16-lane SIMD for four cycles") {
  Workload loop = example("scalar/long_code");
  loop.launches[0].grid.x = 1;
  loop.launches[0].block.x = 1024;
  const Finished waves = finish(loop, "rx580"), warps = finish(loop, "rx580", {"core.warps_per_wave=1"});
  const Finished wider = finish(loop, "rx580", {"pipes.single.lanes=128"});
  CHECK(warps["core.warp_instructions"] == 2 * waves["core.warp_instructions"]);
  CHECK(waves.buffers == warps.buffers);
  constexpr double kForEachSimd = 4 * 8 * 256;  // waves, rounds and multiply-adds
  CHECK(waves.cycles() / kForEachSimd == Approx(4).epsilon(0.1));
  CHECK(wider.cycles() / kForEachSimd < 3);
}

TEST_CASE("the LDS serves 32 lanes of a wave in one pass, if they keep to different banks") {
  constexpr u64 kWords = 512 * 512;
  CHECK(finish(example("transpose/padded"), "rx580")["shared.load_wavefronts"] == kWords / 32);
  CHECK(finish(example("transpose/unpadded"), "rx580")["shared.load_wavefronts"] == kWords);
}

TEST_CASE("atomics on the global data share never reach the L2, and a GPU without one refuses them") {
  const Workload tickets = example("data_share/tickets");
  const Finished run = finish(tickets, "rx6900xt");
  CHECK(run["gds.requests"] == 1024);
  CHECK(run["l2.atomic_sectors"] == 0);
  std::vector<u32> taken = run.elements<u32>("tickets"), all(1024);
  std::iota(all.begin(), all.end(), 0);
  std::ranges::sort(taken);
  CHECK(taken == all);
  CHECK_THROWS_WITH(finish(tickets, "v100"), Catch::Contains("data share"));
}

TEST_CASE("a mid-level cache keeps one copy for all the cores of a shader array") {
  const Workload reread = example("bandwidth/mid_level");
  const Finished with = finish(reread, "rx5700xt"), without = finish(reread, "rx5700xt", {"mid.size_kib=0"});
  constexpr u64 kSectors = 65536 / 32, kArrays = 4;
  CHECK(with["mid.fill_sectors"] == Approx(kArrays * kSectors).epsilon(0.05));
  CHECK(4 * with["l2.read_sectors"] < without["l2.read_sectors"]);
  CHECK(finish(reread, "rx5700xt", {"mid.merges_misses=true"})["l2.read_sectors"] == kArrays * kSectors);
  CHECK(with.cycles() < without.cycles());
}

TEST_CASE("a memory-side cache keeps what the L2 cannot") {
  const Workload twice = example("bandwidth/last_level");
  const Finished with = finish(twice, "rx6900xt"), without = finish(twice, "rx6900xt", {"l3.size_kib=0"});
  CHECK(with.hit_rate("l3") == 1);
  CHECK(with["dram.read_bytes"] < 4096);
  CHECK(without["dram.read_bytes"] > 4 << 20);
  CHECK(2 * with.cycles() < without.cycles());
}

TEST_CASE("a busy CPU pushes the GPU's lines out of the last level that they share") {
  const Workload twice = example("bandwidth/last_level");
  const Finished idle = finish(twice, "hd530", {"l3.size_kib=6144", "cpu.gigabytes_per_second=0"});
  const Finished busy =
      finish(twice, "hd530", {"l3.size_kib=6144", "cpu.gigabytes_per_second=20", "cpu.footprint_kib=65536"});
  CHECK(idle["cpu.requests"] == 0);
  // Exactly, since the end of the traffic must not move with the length of the engine's rounds.
  CHECK(busy.of_each_launch("cpu.requests") == Counts{11'115, 22'760});
  CHECK(idle.hit_rate("l3") == 1);
  CHECK(busy.hit_rate("l3") < 0.9);
  CHECK(busy.cycles() > 1.1 * idle.cycles());
}

TEST_CASE("cp.async.cg fills shared memory without the L1 or a store from registers") {
  const Finished plain = finish(example("copy/registers"), "a100"), copy = finish(example("copy/asynchronous"), "a100");
  constexpr u64 kSectors = 65536 * 4 / 32;
  CHECK(plain["l1.fill_sectors"] == kSectors);
  CHECK(copy["l1.fill_sectors"] == 0);
  CHECK(copy["l1.async_copy_sectors"] == kSectors);
  CHECK(copy["shared.store_requests"] < plain["shared.store_requests"]);
  CHECK(copy.elements<u32>("out")[0] == 255 * 4);
  CHECK(copy.buffers == plain.buffers);
}

TEST_CASE("pages beyond a TLB's reach miss in it, and each miss costs its latency") {
  const Workload pages = example("policies/pages");
  const Finished run = finish(pages, "gtx580");
  const Counts first = run.of_each_launch("tlb1.misses"), second = run.of_each_launch("tlb2.misses");
  CHECK(first[0] < 16);
  CHECK(first[1] > 1000);
  CHECK(second[1] < 40);
  CHECK(second[2] > 900);
  const Finished slower = finish(pages, "gtx580", {"tlb1.miss_latency=130", "tlb2.miss_latency=500"});
  CHECK(slower.cycles() - run.cycles() == Approx(100 * first[2] + 300 * second[2]).epsilon(0.05));
  CHECK(finish(pages, "gtx580", {"tlb1.page_kib=32768"})["tlb1.misses"] < 16);
}

TEST_CASE("without the cache actions between launches, a core reads what another has overwritten") {
  const Workload flag = example("flag/missing_barrier");
  for (const char* gpu : {"gtx580", "v100", "rx6900xt"}) {
    CAPTURE(gpu);
    const Finished run = finish(flag, gpu);
    CHECK(run.elements<u32>("without_actions")[0] == 0);
    CHECK(run.elements<u32>("with_actions")[0] == 1);
  }
  CHECK(finish(flag, "v100", {"l1.between_launches=keep"}).elements<u32>("with_actions")[0] == 0);
}

TEST_CASE("each level has its own action between launches") {
  const Workload writes = example("policies/writes");
  CHECK(finish(writes, "v100")["l2.write_back_sectors"] == 0);
  CHECK(finish(writes, "v100", {"l2.between_launches=write_back"})["l2.write_back_sectors"] == 8);
  const Workload reads = example("policies/coalescing");
  CHECK(finish(reads, "v100", {"l2.between_launches=write_back"})["l2.read_sector_hits"] == 1);
  CHECK(finish(reads, "v100", {"l2.between_launches=invalidate"})["l2.read_sector_hits"] == 0);
}

TEST_CASE("on every GPU, each cure gives the fresh flag, a coherent buffer among them") {
  const Workload cures = example("flag/cures");
  for (const std::string& gpu : preset_names()) {
    CAPTURE(gpu);
    const bool loads_skip_l1 = gpu == "gtx280" || gpu == "k40" || gpu == "hd530";
    CHECK(finish(cures, gpu).elements<u32>("seen") == std::vector<u32>{loads_skip_l1, 1, 1, 1, 1, 1, 1});
  }
}

TEST_CASE("each replacement policy has a sequence that tells it from the others") {
  const Workload sequences = example("policies/replacement");
  const auto hits = [&](const std::string& policy) {
    return finish(sequences, "gtx580", {"l1.replacement=" + policy}).of_each_launch("l1.global_load_sector_hits");
  };
  CHECK(hits("lru") == Counts{8, 0, 2});
  CHECK(hits("fifo") == Counts{6, 0, 2});
  CHECK(hits("rrip")[2] == 4);
  CHECK(hits("random")[1] > 40);
}

TEST_CASE("hashed indexing spreads the lines that modulo puts in one set") {
  const Workload laps = example("policies/indexing");
  CHECK(finish(laps, "gtx580", {"l1.indexing=modulo"})["l1.global_load_sector_hits"] == 0);
  CHECK(finish(laps, "gtx580", {"l1.indexing=hashed"})["l1.global_load_sector_hits"] == 9 * 16);
}

TEST_CASE("the write policies decide whether a written line stays, and whether DRAM hears of it") {
  const Workload writes = example("policies/writes");
  const auto hits = [&](const std::string& policy, const std::string& allocate) {
    const Finished run = finish(writes, "v100", {"l1.write_policy=" + policy, "l1.write_allocate=" + allocate});
    CHECK(run.elements<int>("out") == std::vector<int>(32, 1));
    return run.of_each_launch("l1.global_load_sector_hits");
  };
  CHECK(hits("through", "true") == Counts{4, 4});
  CHECK(hits("through", "false") == Counts{4, 0});
  CHECK(hits("evict", "false") == Counts{0, 0});
  CHECK(finish(writes, "v100", {"l2.write_policy=back"})["dram.write_bytes"] == 0);
  CHECK(finish(writes, "v100", {"l2.write_policy=through"})["dram.write_bytes"] == 256);
}

TEST_CASE("each coalescing rule asks for other sectors") {
  const Workload loads = example("policies/coalescing");
  const auto sectors = [&](const std::string& rule) {
    return finish(loads, "v100", {"load_store.coalescing=" + rule}).of_each_launch("l1.global_load_sectors");
  };
  CHECK(sectors("sector") == Counts{1, 32});
  CHECK(sectors("split_warp") == Counts{2, 32});
  CHECK(sectors("half_warp") == Counts{2, 64});
  CHECK(sectors("line") == Counts{4, 64});
}

}  // namespace
}  // namespace warpline::test
