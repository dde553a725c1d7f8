#include "sim/explain/profile/profile.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "isa/base/errors.h"
#include "sim/explain/text.h"
#include "sim/explain/watcher.h"
#include "sim/io/files.h"

namespace warpline::explain {
namespace {

// A line table can name any file, and reports get passed on, so only files that look like source are quoted.
std::string source_text(const std::filesystem::path& ptx, const std::filesystem::path& source) {
  constexpr u64 kMostBytes = 16 << 20;
  static const std::set<std::string> kEndings{".comp", ".glsl", ".hlsl", ".vert", ".frag", ".cu", ".cuh",
                                              ".cl",   ".c",    ".cc",   ".cpp",  ".cxx",  ".h",  ".hpp",
                                              ".inl",  ".inc",  ".py",   ".rs",   ".jl"};
  if (!kEndings.contains(lower_case(source.extension().string()))) return "";
  for (const std::filesystem::path& path :
       {ptx.parent_path() / source, source, ptx.parent_path() / source.filename()}) {
    std::error_code error;
    if (!is_regular_file(path, error)) continue;
    try {
      return read_text(path, kMostBytes);
    } catch (const InputError&) {
      break;  // the profile stands without the text
    }
  }
  return "";
}

}  // namespace

LevelProfile& LevelProfile::operator+=(const LevelProfile& other) {
  reads += other.reads;
  hits += other.hits;
  bypassed += other.bypassed;
  writes += other.writes;
  misses += other.misses;
  return *this;
}

Traffic& Traffic::operator+=(const Traffic& other) {
  bytes_read += other.bytes_read;
  bytes_written += other.bytes_written;
  for (size_t i = 0; i < levels.size(); ++i) levels[i] += other.levels[i];
  dram_read_bytes += other.dram_read_bytes;
  dram_write_bytes += other.dram_write_bytes;
  return *this;
}

u64 LineProfile::cycles() const { return std::accumulate(stalls.begin(), stalls.end(), u64{0}); }

u64 LineProfile::wasted_sectors() const {
  // One value that all lanes read leaves most of its sector unused too, but nothing could be better.
  const u64 needed = std::max(requests, divide_up(bytes_read + bytes_written, arch::kSectorBytes));
  return sectors >= 2 * needed ? sectors - needed : 0;
}

std::optional<arch::Stall> LineProfile::chief_stall() const {
  const auto most = std::max_element(stalls.begin() + 1, stalls.end());
  return *most ? std::optional(kStalls[most - stalls.begin()]) : std::nullopt;
}

LineProfile& LineProfile::operator+=(const LineProfile& other) {
  Traffic::operator+=(other);
  using L = LineProfile;
  for (const auto count : {&L::executions, &L::lanes, &L::awaited, &L::requests, &L::sectors, &L::shared_requests,
                           &L::shared_passes, &L::bank_conflicts, &L::spills, &L::lookups, &L::atomic_lanes}) {
    this->*count += other.*count;
  }
  for (size_t i = 0; i < stalls.size(); ++i) stalls[i] += other.stalls[i];
  for (size_t i = 0; i < by_unit.size(); ++i) by_unit[i] += other.by_unit[i];
  if (other.worst_banks.is_worse_than(worst_banks)) worst_banks = other.worst_banks;
  return *this;
}

ReuseHistogram& ReuseHistogram::operator+=(const ReuseHistogram& other) {
  first_uses += other.first_uses;
  for (const auto& [bytes, uses] : other.reuses) reuses[bytes] += uses;
  return *this;
}

u64 ReuseHistogram::reuse_count() const {
  u64 count = 0;
  for (const auto& [bytes, uses] : reuses) count += uses;
  return count;
}

u64 ReuseHistogram::median() const {
  const u64 all = reuse_count();
  u64 so_far = 0;
  for (const auto& [bytes, uses] : reuses) {
    so_far += uses;
    if (2 * so_far >= all) return bytes;
  }
  return 0;
}

WarpTime& WarpTime::operator+=(const WarpTime& other) {
  std::ranges::transform(by_reason, other.by_reason, by_reason.begin(), std::plus{});
  ready += other.ready;
  return *this;
}

FarReads& FarReads::operator+=(const FarReads& other) {
  count += other.count;
  past_l2 += other.past_l2;
  from_dram += other.from_dram;
  cycles += other.cycles;
  return *this;
}

LineProfile KernelProfile::sum() const {
  LineProfile all;
  for (const LineProfile& origin : origins) all += origin;
  return all;
}

std::vector<ProfiledLine> KernelProfile::ptx_lines() const {
  constexpr size_t kMostText = 200;
  std::map<u32, ProfiledLine> by_number;
  for (size_t i = 0; i < origins.size(); ++i) {
    const isa::Origin& origin = program.origins[i];
    ProfiledLine& line = by_number[origin.position.line];
    if (line.text.empty()) {
      line = {.number = origin.position.line, .source_file = origin.source_file, .source_line = origin.source_line};
    }
    if (line.text.size() < kMostText)
      line.text += (line.text.empty() ? "" : "; ") + statement_at(*program.module, origin);
    line.profile += origins[i];
  }
  std::vector<ProfiledLine> lines;
  lines.reserve(by_number.size());
  for (auto& [number, line] : by_number) lines.push_back(std::move(line));
  return lines;
}

std::vector<ProfiledLine> KernelProfile::source_lines() const {
  const isa::Module& module = *program.module;
  std::map<u32, std::map<u32, LineProfile>> files;
  for (size_t i = 0; i < origins.size(); ++i) {
    const isa::Origin& origin = program.origins[i];
    if (module.source_files.contains(origin.source_file)) files[origin.source_file][origin.source_line] += origins[i];
  }
  std::vector<ProfiledLine> lines;
  for (const auto& [file, numbers] : files) {
    const std::string& path = module.source_files.at(file);
    const std::string text = source_text(module.file_name, path);
    const std::vector<std::string_view> texts = lines_of(text);
    const auto add = [&, index = file](u32 number, const LineProfile& profile) {
      const std::string_view raw = number && number <= texts.size() ? texts[number - 1] : "";
      const size_t indent = std::min<size_t>(raw.find_first_not_of(" \t"), 24);
      const std::string words = one_line(raw);
      lines.push_back({path, number, words.empty() ? "" : std::string(indent, ' ') + words, profile, index, number});
    };
    // Lines without code are shown where they make a short gap.
    constexpr u32 kLongestGap = 4;
    u32 last = 0;
    for (const auto& [number, profile] : numbers) {
      if (last && number - last <= kLongestGap && !texts.empty()) {
        while (++last < number) add(last, {});
      }
      if (number || profile.executions) add(number, profile);
      last = number;
    }
  }
  return lines;
}

std::vector<ProfiledLine> hottest(std::vector<ProfiledLine> lines, size_t most,
                                  const std::function<bool(const ProfiledLine&)>& wanted) {
  if (lines.size() <= most) return lines;
  // A load is hot if others wait for it, though the cycles are charged to them.
  u64 all_cycles = 0, all_awaited = 0;
  for (const ProfiledLine& line : lines) all_cycles += line.profile.cycles(), all_awaited += line.profile.awaited;
  std::vector<std::pair<double, size_t>> order;
  order.reserve(lines.size());
  for (const ProfiledLine& line : lines) {
    const double heat = ratio(line.profile.cycles(), all_cycles) + ratio(line.profile.awaited, all_awaited);
    order.emplace_back(wanted && wanted(line) ? -HUGE_VAL : -heat, order.size());
  }
  std::ranges::sort(order);
  order.resize(most);
  std::ranges::sort(order, {}, &std::pair<double, size_t>::second);
  std::vector<ProfiledLine> kept;
  kept.reserve(most);
  for (const auto& [heat, index] : order) kept.push_back(std::move(lines[index]));
  return kept;
}

}  // namespace warpline::explain
