// Every GPU setting, declared once. Validation, --set and the reference page all come from here.
#pragma once

#include <variant>

#include "arch/config.h"
#include "isa/base/errors.h"

namespace warpline::arch {

struct Setting {
  std::string path;  // "l1.size_kib"
  std::variant<u32*, double*, bool*, std::string*, std::vector<u32>*> value;
  std::string unit;
  std::string meaning;
  double least = 0, most = 0;        // of a number, or of each in a list
  std::vector<std::string> choices;  // of a name; none for free text
};

// They point into `config`, in the order of the reference page.
std::vector<Setting> settings_of(GpuConfig& config);

// What the settings under a top-level key describe; empty for a key that is itself a setting.
std::string_view section_meaning(std::string_view section);

// `paths` are the settings at fault, so that the caller can say where they were set.
class SettingError : public InputError {
 public:
  SettingError(std::vector<std::string> at_fault, const std::string& message)
      : InputError(message), paths(std::move(at_fault)) {}
  std::vector<std::string> paths;
};

// Throws a SettingError if a value is out of range, or if the GPU could not be built.
void validate(const GpuConfig& config);
// The same for the graphics units. A GPU that only computes need not satisfy them.
void validate_graphics(const GpuConfig& config);

}  // namespace warpline::arch
