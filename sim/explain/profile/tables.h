// A profile as tables, for the terminal and the page alike. The first row is the heading, and columns that would be
// empty are left out.
#pragma once

#include "sim/explain/profile/profile.h"
#include "sim/explain/text.h"

namespace warpline::explain {

// The figures of each line, without its number and text.
std::vector<TableRow> line_table(const std::vector<ProfiledLine>& lines, const LineProfile& sum);
// The `most` buffers with the most traffic.
std::vector<const BufferProfile*> busiest_buffers(const KernelProfile& kernel, size_t most);
std::vector<TableRow> buffer_table(const std::vector<const BufferProfile*>& buffers);
// Reads at each level, and the kinds of miss.
std::vector<TableRow> cache_table(const Traffic& traffic);

// What --profile prints for one kernel, with at most `most_lines` lines of PTX and as many of source.
std::string profile_text(const KernelProfile& kernel, const arch::GpuConfig& config, size_t most_lines);

}  // namespace warpline::explain
