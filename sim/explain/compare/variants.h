// From the flags of `compare` to the variants that they ask for.
#pragma once

#include "sim/explain/compare/comparison.h"

namespace warpline::explain {

struct VariantRequest {
  std::vector<std::string> workloads, gpus;
  std::shared_ptr<const Workload> loaded;  // in place of `workloads`
  std::vector<std::string> common;         // KEY=VALUE
  std::vector<std::string> varied;         // KEY=VALUE,VALUE...
  std::vector<std::string> bundles;        // KEY=VALUE KEY=VALUE...
};

// Every combination of a workload, a GPU, a bundle and a value of each varied key. A key is a GPU setting, or a
// workload's load_cache, max_registers or shared_carveout_kib. Each is named by what sets it apart.
std::vector<Variant> variants_of(const VariantRequest& request);

// The variant with some keys changed, each given as KEY=VALUE.
Variant with_settings(const Variant& variant, const std::vector<std::string>& settings);

// With loads cached in the L1, by default or as with load_cache: ca, and as with load_cache: cg.
std::vector<Variant> l1_on_and_bypassed(const Variant& variant);

}  // namespace warpline::explain
