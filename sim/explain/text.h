// Numbers and tables as people read them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "isa/base/lanes.h"
#include "sim/io/number.h"

namespace warpline::explain {

// 0 if there is nothing to divide by.
constexpr double ratio(double part, double whole) { return whole == 0 ? 0 : part / whole; }
// "12.5%", or "-" if `whole` is 0.
std::string percent(double part, double whole);
// "3.25", or "-" if `count` is 0.
std::string average(double sum, double count);
// "1 load", "1,024 loads"
std::string counted(u64 count, std::string_view noun);

// The user's text on one line: runs of blanks and control characters become a space, and "..." ends what is too long.
std::string one_line(std::string_view text, size_t most = 200);
// Filled to the width of a terminal, with each line indented and ended.
std::string paragraph(std::string_view text, size_t indent = 0);
// Without their line ends.
std::vector<std::string_view> lines_of(std::string_view text);

using TableRow = std::vector<std::string>;
// `alignment` has '<' or '>' for each column; its last letter serves for the rest.
std::string table_text(const std::vector<TableRow>& rows, std::string_view alignment, size_t indent = 2);

}  // namespace warpline::explain
