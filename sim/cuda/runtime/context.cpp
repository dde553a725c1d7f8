#include "sim/cuda/runtime/context.h"

#include <cstdio>
#include <cstdlib>

namespace warpline::cuda {
namespace {

thread_local cudaError_t last_error = cudaSuccess;

struct ErrorText {
  const char *name, *description;
};

ErrorText text_of(int error) {
#define WARPLINE_CASE(name, number, description) \
  case name: return {#name, description};
  switch (error) {
    WARPLINE_CUDA_ERRORS(WARPLINE_CASE)
    default: return {"unrecognized error code", "unrecognized error code"};
  }
#undef WARPLINE_CASE
}

}  // namespace

Context& context() {
  static auto* const context = new Context;
  return *context;
}

std::recursive_mutex& runtime_mutex() {
  static auto* const mutex = new std::recursive_mutex;
  return *mutex;
}

const DeviceFacts& device_facts() {
  static const auto facts = value_in<DeviceFacts>(ask(request::Describe{}).data);
  return facts;
}

Message<Reply> ask(const request::Any& request, std::string_view data) {
  Message<Reply> reply = exchange(request, data);
  require(reply.head.error == cudaSuccess, reply.head.error);
  return reply;
}

void check_stream(cudaStream_t stream) {
  if (!is_built_in(stream)) context().streams.at(stream);
}

void check_for_fault() {
  // A host loop that checks no errors would wait for ever for a result.
  constexpr u64 kMostCallsAfterFault = 1'000'000;
  static u64 calls_after_fault = 0;
  if (context().fault == cudaSuccess) return;
  if (++calls_after_fault > kMostCallsAfterFault) {
    std::fputs("warpline: the program ignores the fault, and has been stopped\n", stderr);
    std::fflush(nullptr);
    std::_Exit(EXIT_FAILURE);
  }
  throw Failure{context().fault};
}

cudaError_t remember(cudaError_t error) { return last_error = error; }

}  // namespace warpline::cuda

using namespace warpline::cuda;

cudaError_t cudaPeekAtLastError() {
  const std::lock_guard lock(runtime_mutex());
  return context().fault ? context().fault : last_error;
}

cudaError_t cudaGetLastError() {
  const cudaError_t error = cudaPeekAtLastError();
  remember(cudaSuccess);
  return error;
}

const char* cudaGetErrorName(cudaError_t error) { return text_of(error).name; }
const char* cudaGetErrorString(cudaError_t error) { return text_of(error).description; }
