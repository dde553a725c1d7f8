// A workload's `tensor_maps`: what cuTensorMapEncodeTiled would make.
#pragma once

#include "isa/exec/tensor_map.h"
#include "sim/io/yaml.h"

namespace warpline {

struct TensorMapSpec {
  std::string name;
  Yaml entry;
  size_t buffer = 0;   // index into Workload::buffers
  isa::TensorMap map;  // without its address
};

isa::TensorMap read_tensor_map(const Yaml& entry, isa::Type buffer_type);

// The map over a buffer that has been placed. Throws InputError if the tensor does not fit.
isa::TensorMap place_tensor_map(const TensorMapSpec& spec, u64 address, u64 bytes);

}  // namespace warpline
