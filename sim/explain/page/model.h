// The values that the page's templates are filled with. A "chart" is JSON text, for charts.js.
#pragma once

#include "sim/explain/page/page.h"
#include "sim/statistics.h"

namespace warpline::explain {

// `alignment` is as for table_text.
Json table_model(const std::vector<TableRow>& rows, std::string_view alignment);
std::string chart_text(const Json& chart);

// The boxes and links of the memory diagram.
Json hierarchy_model(const KernelProfile& kernel, const arch::GpuConfig& config);
Json kernel_model(const KernelProfile& kernel, const arch::GpuConfig& config, size_t most_lines);
Json timeline_model(const Timeline& timeline, const arch::GpuConfig& config);

}  // namespace warpline::explain
