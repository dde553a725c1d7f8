#include "sim/cuda/client/exports.h"
#include "sim/cuda/runtime/unsupported_calls.h"

WARPLINE_UNSUPPORTED_CALLS(WARPLINE_REFUSE)
