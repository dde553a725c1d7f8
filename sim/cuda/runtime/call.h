// The frame of each of the runtime's calls.
#pragma once

#include "sim/cuda/client/device.h"
#include "sim/cuda/client/exports.h"
#include "sim/cuda/include/cuda_runtime_api.h"

namespace warpline::cuda {

// For cudaGetLastError.
cudaError_t remember(cudaError_t error);

template <class Body>
cudaError_t api_call(Body body) {
  const cudaError_t error = run_call([&] {
    enter_runtime();
    body();
  });
  return error && error != cudaErrorNotReady ? remember(error) : error;
}

// For one call that is made of another.
inline void succeed(cudaError_t error) { require(error == cudaSuccess, error); }

}  // namespace warpline::cuda
