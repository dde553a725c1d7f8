#include "sim/energy.h"

#include <fmt/format.h>

#include "sim/io/shares.h"

namespace warpline {

std::optional<arch::Energy> energy_of(const GpuDescription& gpu, std::span<const LaunchResult> launches) {
  std::optional<arch::Energy> total;
  for (const LaunchResult& launch : launches) {
    if (launch.functional) continue;
    const auto energy =
        arch::energy_of(*gpu.config, launch.cycles, [&](std::string_view name) { return launch.counter(name); });
    if (energy) (total ? *total : total.emplace()) += *energy;
  }
  return total;
}

std::string joules_text(double joules) {
  if (joules >= 1) return fmt::format("{:.2f} J", joules);
  return joules >= 1e-3 ? fmt::format("{:.2f} mJ", joules * 1e3) : fmt::format("{:.1f} uJ", joules * 1e6);
}

std::string chief_units_text(const arch::Energy& energy) {
  constexpr size_t kMostShown = 3;
  Shares units;
  for (size_t unit = 0; unit < energy.by_unit.size(); ++unit)
    units.add(arch::energy_units()[unit].name, energy.by_unit[unit]);
  return units.text(kMostShown);
}

}  // namespace warpline
