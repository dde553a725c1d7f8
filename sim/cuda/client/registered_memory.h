// Memory of the program's own, which the device reaches at a pinned twin. Whole pages are the twin's very pages. The
// rest, such as the ends that share a page with other data, is copied whenever either side has changed it.
#pragma once

#include "sim/cuda/client/context.h"

namespace warpline::cuda {

void register_memory(u64 start, u64 bytes, unsigned flags);
void unregister_memory(u64 start);
// Any thread may call this, in a call or not.
void reconcile_registered_memory();

}  // namespace warpline::cuda
