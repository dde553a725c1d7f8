// Text as one field of a CSV file.
#pragma once

#include <iomanip>
#include <sstream>
#include <string>

namespace warpline {

// In quotes, and behind an apostrophe if a spreadsheet would take it for a formula.
inline std::string csv_field(const std::string& text) {
  const size_t first = text.find_first_not_of(" \t\r\n");
  const bool is_formula = first != std::string::npos && text.find_first_of("=+-@", first) == first;
  std::ostringstream field;
  field << std::quoted(is_formula ? '\'' + text : text, '"', '"');
  return field.str();
}

}  // namespace warpline
