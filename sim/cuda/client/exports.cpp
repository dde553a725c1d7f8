#include "sim/cuda/client/exports.h"

namespace warpline::cuda {

void refuse_call(const std::string& name) {
  // The first whose text is in the call's name applies.
  constexpr std::pair<std::string_view, const char*> kAdvice[]{
      {"Graphics", "there is no display; run the program's mode that needs none"},
      {"GL", "there is no display; run the program's mode that needs none"},
      {"Graph", "build the graph by capturing a stream"},
      {"Peer", "there is one GPU; use a plain copy"},
      {"Surf", "write to pitched memory instead"},
      {"Array", "arrays have one or two dimensions; use cudaMallocArray and cudaMemcpy2DToArray"},
      {"Tex", "use the runtime's texture objects"},
      {"Pool", "use cudaMalloc or cudaMallocAsync"},
      {"", "remove the call, or use one of those in docs/cuda.md"},
  };
  const auto* advice = kAdvice;
  while (name.find(advice->first) == std::string::npos) ++advice;
  stop("the program called " + name + ", which Warpline does not support: " + advice->second);
}

}  // namespace warpline::cuda
