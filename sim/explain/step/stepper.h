// The page that steps through one recording, or through two side by side.
#pragma once

#include "sim/explain/step/recorder.h"
#include "sim/gpu_description.h"

namespace warpline::explain {

struct SteppedRun {
  std::string name;  // of the variant, if there are two
  GpuDescription gpu;
  Recording recording;
};

// Warns of what the limits have left out. `failure` says why the run stopped early, if it did.
std::string stepper_html(const std::string& title, const std::vector<SteppedRun>& runs,
                         const std::string& failure = "");

}  // namespace warpline::explain
