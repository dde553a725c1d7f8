// The frame of each of the driver's calls, and its types. Its error numbers are the runtime's, but it has fewer.
#pragma once

#include "sim/cuda/client/device.h"
#include "sim/cuda/client/exports.h"

#define WARPLINE_DRIVER WARPLINE_EXPORT CUresult

using CUresult = int;
using CUdevice = int;
using CUdeviceptr = warpline::u64;
using CUcontext = CUctx_st*;
using CUmodule = CUmod_st*;
using CUfunction = CUfunc_st*;
using CUstream = CUstream_st*;
using CUevent = CUevent_st*;
using CUgraph = CUgraph_st*;

namespace warpline::cuda {

template <class Body>
CUresult driver_call(Body body) {
  const cudaError_t error = run_call(body);
  const bool is_runtimes_own = error > cudaErrorCudartUnloading && error < cudaErrorNoDevice;
  return is_runtimes_own ? cudaErrorInvalidValue : error;
}

// Stores what `value()` gives.
template <class Place, class Value>
CUresult give(Place* place, Value value) {
  return driver_call([&] {
    require(place != nullptr);
    *place = value();
  });
}

}  // namespace warpline::cuda
