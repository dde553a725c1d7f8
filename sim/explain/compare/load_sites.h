// The global loads of a workload, as one run of it shows them.
#pragma once

#include "sim/explain/compare/comparison.h"

namespace warpline::explain {

struct LoadSite {
  std::string kernel;
  u32 line = 0, offset = 0;  // of its opcode in the PTX
  std::string opcode, statement;
  std::string source;  // "file.cu:12", if there is a line table
  std::vector<std::string> buffers;
  u64 requests = 0, sectors = 0;
  bool is_cached_as_written = false;
  std::string coherence;      // why it must see other cores' stores, if it says so
  bool reads_others = false;  // it names .cg, and another block of its launch writes what it reads
};

// Runs the variant as it was written. The sites are in the PTX's order.
std::pair<Measurement, std::vector<LoadSite>> find_load_sites(const Variant& variant, const DeviceOptions& options,
                                                              arch::Observer& also_watching);

// The opcode of a load with `cache_operator` in place of any that it had: ld.global.nc.f32 becomes ld.global.cg.nc.f32.
std::string with_cache_operator(std::string_view opcode, std::string_view cache_operator);

}  // namespace warpline::explain
