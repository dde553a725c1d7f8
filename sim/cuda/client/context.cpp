#include "sim/cuda/client/context.h"

#include <cstdio>
#include <cstdlib>
#include <mutex>

namespace warpline::cuda {
namespace {

constinit std::mutex call_mutex;
thread_local u32 call_depth = 0;

Message<Reply> unless_failed(Message<Reply> reply) {
  if (reply.head.fault) context().fault = reply.head.fault;
  require(reply.head.error == cudaSuccess, reply.head.error);
  return reply;
}

}  // namespace

Context& context() {
  static auto* const context = new Context;
  return *context;
}

CallLock::CallLock() {
  if (call_depth++ == 0) call_mutex.lock();
}

CallLock::~CallLock() {
  if (--call_depth == 0) call_mutex.unlock();
}

Message<Reply> ask(const request::Any& request, std::string_view data) {
  return unless_failed(exchange(request, data));
}

Message<Reply> ask_and_wait(const request::Any& request, std::string_view data) {
  call_mutex.unlock();
  Message<Reply> reply = exchange(request, data);
  call_mutex.lock();
  return unless_failed(std::move(reply));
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

ErrorText text_of_error(int error) {
#define WARPLINE_CASE(name, number, description) \
  case name: return {#name, description};
  switch (error) {
    WARPLINE_CUDA_ERRORS(WARPLINE_CASE)
    default: return {};
  }
#undef WARPLINE_CASE
}

}  // namespace warpline::cuda
