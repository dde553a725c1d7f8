#include "sim/workload/text_array.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "sim/io/files.h"
#include "sim/io/interrupt.h"
#include "sim/io/warning.h"
#include "sim/workload/elements.h"

namespace warpline {
namespace {

constexpr u64 kMaxTextArrayBytes = 1 << 30;

bool is_utf16(std::string_view text) { return text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"); }

std::string_view trimmed(std::string_view text, std::string_view margin) {
  text.remove_prefix(std::min(text.find_first_not_of(margin), text.size()));
  return text.substr(0, text.find_last_not_of(margin) + 1);
}

// A spreadsheet's #N/A, #DIV/0! or #NAME? is not one.
bool is_comment(std::string_view line) {
  const std::string_view word = line.substr(0, line.find_first_of(" \t,;"));
  return word.starts_with('#') && word != "#N/A" && !word.ends_with('!') && !word.ends_with('?');
}

// A line has one kind of separator, so that a decimal comma is refused rather than taken for one.
std::vector<std::string_view> cells_of(std::string_view line) {
  constexpr std::string_view kMargin = " \t[]";
  line = trimmed(line, kMargin);
  if (is_comment(line)) return {};
  const size_t kind = line.find(';') != line.npos ? line.find(';') : line.find(',');
  const bool has_mark = kind != line.npos;
  const std::string_view separators = has_mark ? line.substr(kind, 1) : " \t";
  std::vector<std::string_view> cells;
  while (!line.empty()) {
    const size_t end = std::min(line.find_first_of(separators), line.size());
    const std::string_view cell = trimmed(trimmed(line.substr(0, end), kMargin), "\"");
    if (has_mark || !cell.empty()) cells.push_back(cell);
    line.remove_prefix(std::min(end + 1, line.size()));
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

u64 encode_cell(std::string_view cell, isa::Type type) {
  if (cell.empty()) throw InputError("a cell is empty");
  const std::optional<Number> number = parse_number(cell);
  if (number) return encode_number(*number, type);
  throw InputError(fmt::format(
      "expected a number, not {}; start a heading with #, use decimal points, or give 'format: raw' for the bytes",
      quote(cell)));
}

}  // namespace

bool is_text_array(const std::filesystem::path& file, isa::Type type) {
  static const std::set<std::string> kEndings{".csv", ".tsv", ".txt", ".json"};
  std::string start(4096, '\0');
  start.resize(open_input(file).read(start.data(), std::ssize(start)).gcount());
  if (start.starts_with("\xEF\xBB\xBF")) start.erase(0, 3);
  const bool is_text = std::ranges::none_of(start, [](unsigned char c) { return c < ' ' && !std::isspace(c); });
  const bool has_lines = is_text && start.find('\n') != std::string::npos;
  const bool is_numbers = start.find_first_not_of("0123456789+-.eE \t\r\n,;[]") == std::string::npos &&
                          start.find_first_of(" \t\r\n,;") != std::string::npos &&
                          start.find_first_of("0123456789") != std::string::npos;
  // Prose is a likely thing to want as bytes, but not as wider elements.
  const bool is_wide = bytes_of(type) > 1;
  const std::string ending = lower_case(file.extension().string());
  if (kEndings.contains(ending) && (is_numbers || (is_wide && (is_text || is_utf16(start))))) return true;
  if (is_numbers || (has_lines && (is_wide || ending == ".csv" || ending == ".tsv"))) {
    warn_once(fmt::format("'{}' looks like text, but is read as raw bytes; give 'format: text' or 'format: raw'",
                          file.string()));
  }
  return false;
}

std::vector<u8> read_text_array(const std::filesystem::path& file, isa::Type type) {
  const std::string text = read_text(file, kMaxTextArrayBytes);
  if (is_utf16(text)) throw InputError(fmt::format("'{}' is in UTF-16; save it as UTF-8", file.string()));
  std::vector<u8> bytes;
  // A row of another length has lost a cell, or has a comma inside a number.
  const bool is_table = lower_case(file.extension().string()).ends_with("sv");
  u64 line = 1, width = 0;
  for (std::string_view rest = text; !rest.empty(); ++line) {
    throw_if_interrupted();
    const size_t end = std::min(rest.find_first_of("\r\n"), rest.size());
    try {
      const std::vector<std::string_view> cells = cells_of(rest.substr(0, end));
      for (const std::string_view cell : cells) {
        const u64 bits = encode_cell(cell, type);
        for (u32 byte = 0; byte < bytes_of(type); ++byte) bytes.push_back(bits >> 8 * byte);
      }
      if (width == 0) width = cells.size();
      if (is_table && !cells.empty() && cells.size() != width)
        throw InputError(fmt::format("this row has {} values, but the first has {}", cells.size(), width));
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}:{}: {}", file.string(), line, error.what()));
    }
    rest.remove_prefix(end);
    rest.remove_prefix(rest.starts_with("\r\n") ? 2 : !rest.empty());
  }
  return bytes;
}

}  // namespace warpline
