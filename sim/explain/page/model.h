// The values that the page's templates are filled with. A "chart" is JSON text, for charts.js.
#pragma once

#include <set>

#include "sim/explain/page/page.h"
#include "sim/statistics.h"

namespace warpline::explain {

struct CodeLink {
  std::string kernel;
  u32 line = 0;  // of the PTX; 0: none
};

// `alignment` is as for table_text. `links` are for the rows after the heading.
Json table_model(const std::vector<TableRow>& rows, std::string_view alignment,
                 const std::vector<CodeLink>& links = {});
std::string chart_text(const Json& chart);
// The name, label and meaning of each.
std::string stall_reasons_text();

// The boxes and links of the memory diagram.
Json hierarchy_model(const KernelProfile& kernel, const arch::GpuConfig& config);
// The listings keep the `linked` lines of PTX, however cold.
Json kernel_model(const KernelProfile& kernel, const arch::GpuConfig& config, size_t most_lines, std::set<u32> linked);
Json timeline_model(const Timeline& timeline, const arch::GpuConfig& config);

}  // namespace warpline::explain
