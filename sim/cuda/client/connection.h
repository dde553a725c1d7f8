// The program's line to `warpline exec`.
#pragma once

#include "sim/cuda/protocol.h"

namespace warpline::cuda {

// Connects on first use. Ends the program if there is no server, or if the server has ended the run. Several threads
// may wait for replies at once.
Message<Reply> exchange(const request::Any& request, std::string_view data = {});
// Whether this process, and not only its parent, has used the GPU.
bool is_connected();

// Tells the user, once.
void warn(const std::string& message);
// Ends the run with a message for the user.
[[noreturn]] void stop(const std::string& message);

}  // namespace warpline::cuda
