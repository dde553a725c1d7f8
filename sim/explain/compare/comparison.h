// Runs variants of a workload, and says which is fastest and why.
#pragma once

#include "sim/device.h"
#include "sim/explain/text.h"
#include "sim/explain/totals.h"
#include "sim/workload/workload.h"

namespace warpline::explain {

struct Variant {
  std::string name;
  std::shared_ptr<const Workload> workload;
  GpuDescription gpu;
};

struct Measurement : Variant {
  Totals totals;
  std::vector<LaunchResult> launches;
  std::vector<u64> digests;  // of the buffers afterwards

  double microseconds() const { return totals.cycles / gpu.config->clock_mhz; }
};

// Throws InputError if the variant cannot be launched.
void check_variant(const Variant& variant, const DeviceOptions& options);
Measurement measure(const Variant& variant, const DeviceOptions& options,
                    const std::vector<arch::Observer*>& observers = {});

struct Verdict {
  size_t fastest = 0, rival = 0;  // it is explained against the first variant, or if it is that, against the next best
  double speedup = 1;
  bool is_tie = false;  // within 1%
  std::string headline;
  std::vector<std::string> reasons, warnings;
};

// There are at least two.
Verdict verdict_on(const std::vector<Measurement>& measurements);

// A row for each figure and a column for each variant.
std::vector<TableRow> comparison_table(const std::vector<Measurement>& measurements);
std::string comparison_text(const std::vector<Measurement>& measurements, const Verdict& verdict);

}  // namespace warpline::explain
