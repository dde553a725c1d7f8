// A program that names a call which we lack still loads, and is stopped with advice only if it makes the call.
#include "sim/cuda/runtime/context.h"
#include "sim/cuda/runtime/unsupported_calls.h"

namespace warpline::cuda {
namespace {

// The first whose text is in the call's name applies.
constexpr std::pair<std::string_view, const char*> kAdvice[]{
    {"Graphics", "there is no display; run the program's mode that needs none"},
    {"GL", "there is no display; run the program's mode that needs none"},
    {"Graph", "launch the graph's kernels and copies directly"},
    {"Capture", "launch the graph's kernels and copies directly"},
    {"Cooperative", "end the kernel where it synchronises the grid, and launch the rest as another"},
    {"Peer", "there is one GPU; use cudaMemcpy"},
    {"Surface", "write to pitched memory instead"},
    {"Array", "arrays have one or two dimensions; use cudaMallocArray and cudaMemcpy2DToArray"},
    {"Pool", "use cudaMalloc or cudaMallocAsync"},
    {"Library", "compile the kernels into the program"},
    {"", "remove the call, or use one of those in docs/cuda.md"},
};

[[noreturn]] void refuse_call(const std::string& name) {
  const auto* advice = kAdvice;
  while (name.find(advice->first) == std::string::npos) ++advice;
  runtime_mutex().lock();
  stop("the program called " + name + ", which Warpline does not support: " + advice->second);
}

}  // namespace

#define WARPLINE_REFUSE(name) \
  WARPLINE_EXPORT void name() { refuse_call(#name); }
WARPLINE_UNSUPPORTED_CALLS(WARPLINE_REFUSE)

}  // namespace warpline::cuda
