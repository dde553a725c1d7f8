#include "sim/explain/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace warpline::explain {
namespace {

bool continues_character(char byte) { return (static_cast<u8>(byte) & 0xC0) == 0x80; }

size_t width_of(std::string_view text) { return text.size() - std::ranges::count_if(text, continues_character); }

}  // namespace

std::string percent(double part, double whole) { return whole == 0 ? "-" : fmt::format("{:.1f}%", 100 * part / whole); }

std::string average(double sum, double count) { return count == 0 ? "-" : fmt::format("{:.1f}", sum / count); }

std::string counted(u64 count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

std::string one_line(std::string_view text, size_t most) {
  std::string line;
  bool after_blank = false;
  for (const char byte : text) {
    if (static_cast<u8>(byte) <= ' ' || byte == 0x7F) {
      after_blank = !line.empty();
      continue;
    }
    // A character has at most four bytes, whatever the text claims.
    if (line.size() >= most + (continues_character(byte) ? 4 : 0)) return line + "...";
    if (after_blank) line += ' ';
    after_blank = false;
    line += byte;
  }
  return line;
}

std::string paragraph(std::string_view text, size_t indent) {
  constexpr size_t kColumns = 100;
  std::string filled;
  while (!text.empty()) {
    size_t end = text.size() + indent <= kColumns ? text.size() : text.rfind(' ', kColumns - indent);
    if (end == std::string_view::npos) end = std::min(text.find(' '), text.size());
    filled += fmt::format("{:{}}{}\n", "", indent, text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return filled;
}

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const size_t end = std::min(text.find('\n'), text.size());
    lines.push_back(text.substr(0, end - (end > 0 && text[end - 1] == '\r')));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

std::string table_text(const std::vector<TableRow>& rows, std::string_view alignment, size_t indent) {
  std::vector<size_t> widths;
  for (const TableRow& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
  }
  std::string text;
  for (const TableRow& row : rows) {
    std::string line(indent, ' ');
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - width_of(row[i]), ' ');
      line += alignment[std::min(i, alignment.size() - 1)] == '<' ? row[i] + padding : padding + row[i];
      line += "  ";
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

}  // namespace warpline::explain
