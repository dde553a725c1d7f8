#include "sim/energy.h"

#include <nlohmann/json.hpp>

#include "arch/counters.h"
#include "test/sim/examples.h"

namespace warpline::test {

TEST_CASE("energy is each unit's events times its setting, and the idle power times the time") {
  const std::vector<std::string> settings{"energy.idle_watts=100", "energy.dram_pj=20", "energy.clock_pj=1000"};
  const GpuDescription gpu = load_gpu("gtx580", settings);
  const Finished run = finish(example("policies/strides"), "gtx580", settings);
  const auto cycles = static_cast<double>(run.launches[0].cycles);
  const auto energy = energy_of(gpu, run.launches);
  REQUIRE(energy);
  CHECK(energy->dynamic_joules() ==
        Approx((20.0 * (run["dram.read_bytes"] + run["dram.write_bytes"]) + 1000 * cycles) * 1e-12));
  CHECK(energy->static_joules == Approx(100 * cycles / gpu.config->clock_mhz * 1e-6));
}

TEST_CASE("every unit's events are counters, and only a GPU with figures reports energy") {
  for (const arch::EnergyUnit& unit : arch::energy_units()) {
    for (const std::string_view counter : unit.counters) CHECK_NOTHROW(arch::Counters().named(counter));
  }
  for (const std::string& name : preset_names())
    CHECK((load_gpu(name).config->energy.idle_watts > 0) == (name == "h100"));
}

TEST_CASE("statistics and compare give the energy, and bypassing a table that fits the L1 takes more") {
  const Scratch scratch;
  const Outcome outcome =
      run_warpline({"compare", kSourceFolder / "kernels/thrashing/forces.yaml", "--json", scratch / "out.json"});
  CHECK_THAT(outcome.out, Catch::Contains("dynamic energy") && Catch::Contains("static energy"));
  const auto variants = nlohmann::json::parse(read_file(scratch / "out.json"))["variants"];
  const auto joules = [&](size_t variant) { return variants[variant]["launches"][0]["dynamic_joules"].get<double>(); };
  CHECK(joules(1) > joules(0));
}

}  // namespace warpline::test
