#include "arch/policies/environment.h"

namespace warpline::arch {

std::map<std::string, DeclaredSetting>& declared_policy_settings() {
  static std::map<std::string, DeclaredSetting> settings;
  return settings;
}

const GpuConfig& Environment::gpu() const {
  static const GpuConfig defaults;
  return gpu_ ? *gpu_ : defaults;
}

}  // namespace warpline::arch
