#include "arch/counters.h"

#include <fmt/format.h>

#include <algorithm>

#include "isa/base/errors.h"

namespace warpline::arch {
namespace {

std::vector<CounterInfo> built_in_counters() {
#define WARPLINE_COUNTER_INFO(id, name, unit, meaning) {name, unit, meaning},
#define WARPLINE_STALL_INFO(id, name, meaning) {"scheduler." name, "cycles", meaning},
#define WARPLINE_BUSY_INFO(id, name, unit) {name, "cycles", "in use: " unit},
  std::vector<CounterInfo> all{WARPLINE_COUNTERS(WARPLINE_COUNTER_INFO) WARPLINE_STALLS(WARPLINE_STALL_INFO)};
  const std::vector<CounterInfo> of_busy_units{WARPLINE_BUSY_UNITS(WARPLINE_BUSY_INFO)};
  const std::vector<CounterInfo> of_a_cache{WARPLINE_CACHE_COUNTERS(WARPLINE_COUNTER_INFO)};
#undef WARPLINE_COUNTER_INFO
#undef WARPLINE_STALL_INFO
#undef WARPLINE_BUSY_INFO
  for (const std::string_view pipe : kPipeNames) {
    all.push_back({fmt::format("pipes.{}.instructions", pipe), "instructions", "issued to this pipe"});
  }
  all.push_back({"shared.instructions", "instructions", "issued to shared memory, shuffles included"});
  all.push_back({"load_store.constant_instructions", "instructions", "issued to the unit for constant memory"});
  all.push_back({"load_store.instructions", "instructions", "issued to the load/store unit"});
  all.push_back({"load_store.texture_instructions", "instructions", "issued to the texture unit"});
  static_assert(isa::kUnitCount == kPipeCount + 4);

  all.insert(all.end(), of_busy_units.begin(), of_busy_units.end());
  for (const std::string_view pipe : kPipeNames) {
    all.push_back({fmt::format("pipes.{}.busy_cycles", pipe), "cycles", "in use: each scheduler's part of this pipe"});
  }
  for (const std::string_view level : kLevelNames) {
    all.push_back({fmt::format("{}.busy_cycles", level), "cycles", "in use: the port of each instance"});
  }
  for (const std::string_view level : kLevelNames) {
    for (const CounterInfo& info : of_a_cache)
      all.push_back({fmt::format("{}.{}", level, info.name), info.unit, info.meaning});
  }
  return all;
}

std::vector<CounterInfo>& all_counters() {
  static std::vector<CounterInfo> table = built_in_counters();
  return table;
}

}  // namespace

const std::vector<CounterInfo>& counter_table() { return all_counters(); }

const std::map<std::string, size_t>& counters_by_name() {
  static std::map<std::string, size_t> indices;
  const std::vector<CounterInfo>& table = counter_table();  // a plug-in may have added to it
  for (size_t index = indices.size(); index < table.size(); ++index) indices[table[index].name] = index;
  return indices;
}

size_t declare_counter(CounterInfo info) {
  std::vector<CounterInfo>& table = all_counters();
  const size_t index = std::ranges::find(table, info.name, &CounterInfo::name) - table.begin();
  if (index == table.size()) table.push_back(std::move(info));
  return index;
}

std::string_view name_of(Stall stall) {
#define WARPLINE_STALL_NAME(id, name, meaning) name,
  constexpr std::array kNames{WARPLINE_STALLS(WARPLINE_STALL_NAME)};
#undef WARPLINE_STALL_NAME
  return kNames[static_cast<size_t>(stall)];
}

u64 Counters::named(std::string_view name) const {
  std::vector<std::string> names;
  for (const CounterInfo& info : counter_table()) {
    if (info.name == name) return names.size() < values.size() ? values[names.size()] : 0;
    names.push_back(info.name);
  }
  throw InputError(unknown("counter", name, names));
}

Counters& Counters::operator+=(const Counters& other) {
  values.resize(std::max(values.size(), other.values.size()), 0);
  for (size_t i = 0; i < other.values.size(); ++i) values[i] += other.values[i];
  return *this;
}

}  // namespace warpline::arch
