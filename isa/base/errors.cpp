#include "isa/base/errors.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>

namespace warpline {
namespace {

constexpr size_t kLongestQuoted = 120;

// Insertions, deletions, substitutions and swaps of neighbours each count one.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::vector<size_t>> cost(a.size() + 1, std::vector<size_t>(b.size() + 1));
  for (size_t i = 0; i <= a.size(); ++i) {
    for (size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + (a[i - 1] != b[j - 1])});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost.back().back();
}

}  // namespace

std::string lower_case(std::string_view text) {
  return boost::to_lower_copy(std::string(text), std::locale::classic());
}

std::string quote(std::string_view text) {
  std::string shown = "'";
  for (const unsigned char c : text.substr(0, kLongestQuoted)) {
    shown += c < ' ' || c == 0x7F ? fmt::format("\\x{:02x}", c) : std::string(1, static_cast<char>(c));
  }
  return shown + (text.size() > kLongestQuoted ? "...'" : "'");
}

std::string near_miss(std::string_view wrong, const std::vector<std::string>& candidates) {
  if (wrong.size() > kLongestQuoted) return "";
  const std::string* best = nullptr;
  size_t best_distance = std::max<size_t>(1, wrong.size() / 3) + 1;
  for (const std::string& candidate : candidates) {
    if (candidate == wrong || candidate.size() > wrong.size() + best_distance) continue;
    const size_t distance = edit_distance(lower_case(wrong), lower_case(candidate));
    if (distance < best_distance) {
      best = &candidate;
      best_distance = distance;
    }
  }
  return best ? fmt::format("; did you mean {}?", quote(*best)) : "";
}

std::string unknown(std::string_view what, std::string_view wrong, const std::vector<std::string>& candidates) {
  constexpr size_t kMostListed = 24;
  std::string hint = near_miss(wrong, candidates);
  if (hint.empty() && !candidates.empty() && candidates.size() <= kMostListed) {
    hint = fmt::format("; choose from {}", fmt::join(candidates, ", "));
  }
  return fmt::format("unknown {} {}{}", what, quote(wrong), hint);
}

}  // namespace warpline
