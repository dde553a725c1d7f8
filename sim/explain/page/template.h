#pragma once

#include "sim/statistics.h"

namespace warpline::explain {

// Fills in a Mustache template. Each template in this folder is a partial and each other file a value, under its name
// with '_' for '.'.
std::string render_template(std::string_view text, const Json& model);

}  // namespace warpline::explain
