#include "arch/counters.h"

#include <fmt/format.h>

#include "isa/base/errors.h"

namespace warpline::arch {

const std::vector<CounterInfo>& counter_table() {
  static const std::vector<CounterInfo> table = [] {
#define WARPLINE_COUNTER_INFO(id, name, unit, meaning) {name, unit, meaning},
#define WARPLINE_STALL_INFO(id, name, meaning) {"scheduler." name, "cycles", meaning},
    std::vector<CounterInfo> all{WARPLINE_COUNTERS(WARPLINE_COUNTER_INFO) WARPLINE_STALLS(WARPLINE_STALL_INFO)};
    const std::vector<CounterInfo> of_a_cache{WARPLINE_CACHE_COUNTERS(WARPLINE_COUNTER_INFO)};
#undef WARPLINE_COUNTER_INFO
#undef WARPLINE_STALL_INFO
    for (const std::string_view level : kLevelNames) {
      for (const CounterInfo& info : of_a_cache)
        all.push_back({fmt::format("{}.{}", level, info.name), info.unit, info.meaning});
    }
    return all;
  }();
  return table;
}

std::string_view name_of(Stall stall) {
  const std::string_view name = counter_table()[Counters::index_of(stall)].name;
  return name.substr(name.find('.') + 1);
}

u64 Counters::named(std::string_view name) const {
  std::vector<std::string> names;
  for (const CounterInfo& info : counter_table()) {
    if (info.name == name) return values[names.size()];
    names.push_back(info.name);
  }
  throw InputError(unknown("counter", name, names));
}

Counters& Counters::operator+=(const Counters& other) {
  for (size_t i = 0; i < values.size(); ++i) values[i] += other.values[i];
  return *this;
}

}  // namespace warpline::arch
