#include "arch/energy.h"

#include <numeric>

namespace warpline::arch {

// clang-format off
const std::array<EnergyUnit, kEnergyUnitCount>& energy_units() {
  static const std::array<EnergyUnit, kEnergyUnitCount> units{{
      {"clock", "cycle of a launch: the clock trees, and all else that is only awake", {}},
      {"warps", "cycle for which a warp is resident", {"core.warp_cycles"}},
      {"issue", "instruction that is fetched and issued", {"core.warp_instructions"}},
      {"lanes", "active lane of any instruction", {"core.thread_instructions"}},
      {"registers", "operand that is read from the banks", {"registers.reads"}},
      {"single", "f32 operation of a lane, beyond `lanes`", {"core.single_operations"}},
      {"double", "f64 operation of a lane, likewise", {"core.double_operations"}},
      {"transcendental", "instruction of that pipe, likewise", {"pipes.transcendental.instructions"}},
      {"tensor", "busy cycle of one scheduler's tensor pipe", {"pipes.tensor.busy_cycles"}},
      {"shared", "pass through the banks of shared memory", {"shared.load_wavefronts", "shared.store_wavefronts", "shared.atomic_wavefronts"}},
      {"l1", "sector that a first-level data cache is asked for", {"l1.read_sectors", "l1.write_sectors", "texture.read_sectors"}},
      {"l1_fill", "sector that one of those fetches", {"l1.fill_sectors", "texture.fill_sectors"}},
      {"requests", "request that crosses the interconnect", {"crossbar.requests"}},
      {"interconnect", "byte of data between the clusters and the slices", {"crossbar.request_bytes", "crossbar.response_bytes"}},
      {"l2", "busy cycle of a slice", {"l2.busy_cycles"}},
      {"l2_read", "sector that the cores read from the L2", {"l2.read_sectors"}},
      {"l2_write", "sector that they write or update there", {"l2.write_sectors", "l2.atomic_sectors"}},
      {"dram", "byte to or from DRAM", {"dram.read_bytes", "dram.write_bytes"}},
      {"dram_row", "row that is opened", {"dram.row_misses"}},
  }};
  return units;
}
// clang-format on

double Energy::dynamic_joules() const { return std::reduce(by_unit.begin(), by_unit.end()); }

Energy& Energy::operator+=(const Energy& other) {
  for (size_t unit = 0; unit < by_unit.size(); ++unit) by_unit[unit] += other.by_unit[unit];
  static_joules += other.static_joules;
  return *this;
}

std::optional<Energy> energy_of(const GpuConfig& config, Cycle cycles,
                                const std::function<u64(std::string_view)>& count) {
  if (config.energy.idle_watts == 0) return std::nullopt;
  Energy energy{.static_joules = config.energy.idle_watts * static_cast<double>(cycles) / (config.clock_mhz * 1e6)};
  for (size_t unit = 0; unit < kEnergyUnitCount; ++unit) {
    u64 events = unit == 0 ? cycles : 0;
    for (const std::string_view counter : energy_units()[unit].counters) events += count(counter);
    energy.by_unit[unit] = static_cast<double>(events) * config.energy.picojoules[unit] * 1e-12;
  }
  return energy;
}

}  // namespace warpline::arch
