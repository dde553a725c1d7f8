#pragma once

#include "sim/cuda/client/copies.h"
#include "sim/cuda/runtime/call.h"

namespace warpline::cuda {

// The stream of an asynchronous call; none for a blocking one.
using InStream = std::optional<cudaStream_t>;

cudaError_t copy_rows(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height,
                      cudaMemcpyKind kind, InStream stream = {});

}  // namespace warpline::cuda
