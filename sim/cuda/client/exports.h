// How a front gives its calls their names.
#pragma once

#include "sim/cuda/client/streams.h"

#define WARPLINE_EXPORT extern "C" __attribute__((visibility("default")))
// A second name for a call.
// NOLINTNEXTLINE(bugprone-macro-parentheses): it is a name that is declared
#define WARPLINE_ALIAS(name, other) WARPLINE_EXPORT decltype(name) other __attribute__((alias(#name)));
// With a default stream for each thread, NVIDIA's headers append _ptds or _ptsz to the calls that use one.
#define WARPLINE_PER_THREAD(name, suffix)                                \
  extern "C" {                                                           \
  __attribute__((used)) static decltype(name)* choose_##name##suffix() { \
    return warpline::cuda::InThreadStream<name>::call;                   \
  }                                                                      \
  }                                                                      \
  WARPLINE_EXPORT decltype(name) name##suffix __attribute__((ifunc("choose_" #name #suffix)));

namespace warpline::cuda {

template <auto kCall>
struct InThreadStream;

template <class Result, class... Arguments, Result (*kCall)(Arguments...)>
struct InThreadStream<kCall> {
  static Result call(Arguments... arguments) {
    const bool before = use_thread_stream(true);
    const Result result = kCall(arguments...);
    use_thread_stream(before);
    return result;
  }
};

// Stops the program, and says what to do instead of this call.
[[noreturn]] void refuse_call(const std::string& name);

}  // namespace warpline::cuda

// A program that names a call which we lack still loads, and is stopped only if it makes the call.
#define WARPLINE_REFUSE(name) \
  WARPLINE_EXPORT void name() { warpline::cuda::refuse_call(#name); }
