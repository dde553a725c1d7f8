// A GPU's settings, from a preset or the user's file.
#pragma once

#include <memory>
#include <string>
#include <vector>

namespace warpline {

namespace arch {
struct GpuConfig;
struct Setting;
}  // namespace arch

struct GpuDescription {
  std::string name;
  std::string summary;  // one line
  std::shared_ptr<const arch::GpuConfig> config;
};

// A preset by its name in any letter case, or a file, which may `extends:` either. `overrides` are KEY=VALUE.
GpuDescription load_gpu(const std::string& preset_or_file, const std::vector<std::string>& overrides = {});

GpuDescription with_overrides(const GpuDescription& gpu, const std::vector<std::string>& overrides);

std::vector<std::string> preset_names();

// Every setting, as a file that `load_gpu` reads back to the same GPU. As JSON: see sim/statistics.h.
std::string to_yaml(const GpuDescription& gpu);
// One value, as in that file.
std::string setting_text(const arch::Setting& setting);

}  // namespace warpline
