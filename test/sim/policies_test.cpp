// The policies from the literature, on the workloads of kernels/ that show them.
#include "test/sim/examples.h"

namespace warpline::test {

TEST_CASE("warp limiting, CCWS and the reuse predictor each win where the L1 thrashes, and cost little elsewhere") {
  const auto [name, thrashes] = GENERATE(std::pair("graph", true), std::pair("kmeans", true),
                                         std::pair("product", false), std::pair("forces", false));
  const Workload workload = example(std::string("thrashing/") + name);
  const Finished base = finish(workload, "gtx580");
  for (const char* cure : {"core.scheduler=warp_limit", "core.scheduler=ccws", "l1.bypass=reuse_predictor"}) {
    CAPTURE(name, cure);
    const Finished cured = finish(workload, "gtx580", {cure});
    CHECK(cured.buffers == base.buffers);
    CHECK(base.cycles() / cured.cycles() > (thrashes ? 1.5 : 0.85));
  }
}

TEST_CASE("a stride prefetcher hides latency, at the L1 or at the L2") {
  const std::string level = GENERATE("l1", "l2");
  const Workload columns = example("policies/strides");
  const Finished ahead = finish(columns, "gtx580", {level + ".prefetcher=stride"});
  CHECK(ahead[level + ".useful_prefetches"] > 0.9 * 2048);
  CHECK(ahead.cycles() < 0.85 * finish(columns, "gtx580").cycles());
  CHECK(ahead.elements<float>("sums") == std::vector<float>(1024, 64));
}

TEST_CASE("paired blocks share the rows that they both read") {
  const Workload product = example("thrashing/product");
  const Finished paired = finish(product, "gtx580", {"dispatch.scheduler=paired"});
  CHECK(paired["l1.fill_sectors"] < 0.8 * finish(product, "gtx580")["l1.fill_sectors"]);
  CHECK(paired["core.blocks"] == 256);
}

TEST_CASE("a mesh's narrow links hold a stream back") {
  const Workload saxpy = example("thrashing/saxpy");
  const Finished wide = finish(saxpy, "gtx580", {"interconnect=mesh"});
  const Finished narrow = finish(saxpy, "gtx580", {"interconnect=mesh", "mesh.link_bytes_per_cycle=8"});
  CHECK(wide["mesh.hops"] >= 2 * wide["crossbar.requests"]);
  CHECK(narrow.cycles() > 1.5 * wide.cycles());
}

}  // namespace warpline::test
