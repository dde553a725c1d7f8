// The flags of `run` and `exec` that explain a kernel: --check, --profile, --html, --trace, --vcd, --csv and --log.
#pragma once

#include "sim/cli/run_flags.h"

namespace warpline::explain {

std::unique_ptr<cli::Report> make_report();

}  // namespace warpline::explain
