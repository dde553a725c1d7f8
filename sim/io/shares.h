// The parts of a whole, as a summary gives them.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <string>
#include <vector>

namespace warpline {

class Shares {
 public:
  void add(std::string_view name, double amount) {
    parts_.emplace(amount, name);
    whole_ += amount;
  }

  // "41% dram, 22% clock, 9% l2_read": the largest, of those over 1%.
  std::string text(size_t most_shown) const {
    std::vector<std::string> shown;
    for (const auto& [amount, name] : parts_) {
      if (shown.size() < most_shown && amount * 100 > whole_)
        shown.push_back(fmt::format("{:.0f}% {}", 100 * amount / whole_, name));
    }
    return fmt::format("{}", fmt::join(shown, ", "));
  }

 private:
  std::multimap<double, std::string, std::greater<>> parts_;
  double whole_ = 0;
};

}  // namespace warpline
