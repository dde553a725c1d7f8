// A launch's energy: each unit's events, from the counters, times an energy per event that is a setting.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "arch/config.h"

namespace warpline::arch {

struct EnergyUnit {
  const char* name;                        // its setting is energy.NAME_pj
  const char* event;                       // that the setting is for
  std::vector<std::string_view> counters;  // whose sum counts the events
};

// In the order of EnergyConfig::picojoules. The first counts cycles.
const std::array<EnergyUnit, kEnergyUnitCount>& energy_units();

struct Energy {
  double dynamic_joules() const;
  Energy& operator+=(const Energy& other);

  std::array<double, kEnergyUnitCount> by_unit{};  // the dynamic energy: what an idle board would not have used
  double static_joules = 0;
};

// None if the GPU has no figures.
std::optional<Energy> energy_of(const GpuConfig& config, Cycle cycles,
                                const std::function<u64(std::string_view counter)>& count);

}  // namespace warpline::arch
