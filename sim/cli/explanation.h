// The flags of `run` and `exec` that explain a run: --check, --profile, --html and the exports.
#pragma once

#include "sim/cli/run_flags.h"

namespace warpline::cli {

std::unique_ptr<Report> make_explanation();

}  // namespace warpline::cli
