// Warnings on standard error.
#pragma once

#include <string>

namespace warpline {

// Says `message` unless this process has said it before.
void warn_once(const std::string& message);

}  // namespace warpline
