// The program's line to `warpline exec`.
#pragma once

#include "sim/cuda/protocol.h"

namespace warpline::cuda {

// Connects on first use. Ends the program if there is no server, or if the server has ended the run.
Message<Reply> exchange(const request::Any& request, std::string_view data = {});

// Ends the run with a message for the user.
[[noreturn]] void stop(const std::string& message);

}  // namespace warpline::cuda
