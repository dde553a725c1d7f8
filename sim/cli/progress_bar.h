#pragma once

#include "sim/device.h"

namespace warpline::cli {

// Draws on standard error, once a run has lasted long enough to need it, and erases itself when a launch ends.
std::function<void(const Progress&)> make_progress_bar();

}  // namespace warpline::cli
