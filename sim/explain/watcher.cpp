#include "sim/explain/watcher.h"

#include <filesystem>

#include "isa/base/errors.h"
#include "sim/explain/text.h"

namespace warpline::explain {

Window::Range Window::parse_range(std::string_view text) {
  const size_t dash = text.find_first_of("-:");
  Range range;
  const u64 most = range.last;
  if (dash == std::string_view::npos) return {parse_count(text, 0, most), parse_count(text, 0, most)};
  if (dash > 0) range.first = parse_count(text.substr(0, dash), 0, most);
  if (dash + 1 < text.size()) range.last = parse_count(text.substr(dash + 1), 0, most);
  if (range.first > range.last) throw InputError("the range " + quote(text) + " ends before it begins");
  return range;
}

std::vector<Window::Range> Window::parse_ranges(std::string_view text) {
  std::vector<Range> ranges;
  for (size_t first = 0; first <= text.size();) {
    const size_t end = std::min(text.find(',', first), text.size());
    ranges.push_back(parse_range(text.substr(first, end - first)));
    first = end + 1;
  }
  return ranges;
}

Footprint footprint_of(const isa::Access& access, LaneMask lanes) {
  std::array<u64, kWarpLanes> addresses;
  u32 count = 0;
  for (const u32 lane : Bits(lanes)) addresses[count++] = access.address[lane];
  std::sort(addresses.begin(), addresses.begin() + count);
  Footprint footprint;
  for (u32 i = 0; i < count; ++i) {
    if (i == 0 || addresses[i] != addresses[i - 1]) footprint.bytes += access.bytes;
    footprint.sectors += i == 0 || addresses[i] / arch::kSectorBytes != addresses[i - 1] / arch::kSectorBytes;
  }
  return footprint;
}

std::string buffer_name(const isa::Allocation& allocation) {
  const std::string& name = allocation.name;
  const size_t quote = name.find('\'');
  return quote < name.size() - 1 && name.ends_with('\'') ? name.substr(quote + 1, name.size() - quote - 2) : name;
}

std::string source_place(const isa::Module& module, u32 file, u32 line) {
  const auto found = module.source_files.find(file);
  if (!line || found == module.source_files.end()) return "";
  return one_line(std::filesystem::path(found->second).filename().string()) + ':' + std::to_string(line);
}

std::string statement_at(const isa::Module& module, const isa::Origin& origin) {
  constexpr size_t kReach = 400;
  const std::string_view text = module.text;
  const size_t opcode = origin.position.offset, from = opcode - std::min(opcode, kReach);
  const std::string_view before = text.substr(from, opcode - from), rest = text.substr(opcode, kReach);
  const size_t mark = before.find_last_of("@;\n");
  const std::string guard(mark != std::string_view::npos && before[mark] == '@' ? before.substr(mark) : "");
  // A kernel that runs off its end has a `ret` that nobody wrote.
  if (!rest.starts_with(origin.opcode)) return std::string(origin.opcode);
  return one_line(guard + std::string(rest.substr(0, rest.find(';'))));
}

}  // namespace warpline::explain
