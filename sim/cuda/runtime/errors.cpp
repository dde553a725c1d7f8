#include "sim/cuda/runtime/call.h"

using namespace warpline::cuda;

namespace {

thread_local cudaError_t last_error = cudaSuccess;

const char* or_unrecognised(const char* text) { return text ? text : "unrecognized error code"; }

}  // namespace

cudaError_t warpline::cuda::remember(cudaError_t error) { return last_error = error; }

cudaError_t cudaPeekAtLastError() {
  const CallLock lock;
  return context().fault ? context().fault : last_error;
}

cudaError_t cudaGetLastError() {
  const cudaError_t error = cudaPeekAtLastError();
  remember(cudaSuccess);
  return error;
}

const char* cudaGetErrorName(cudaError_t error) { return or_unrecognised(text_of_error(error).name); }
const char* cudaGetErrorString(cudaError_t error) { return or_unrecognised(text_of_error(error).description); }
