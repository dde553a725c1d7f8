// The PTX in whatever a program hands over as a module: PTX itself, a cubin or a fat binary.
#pragma once

#include "sim/cuda/binary/ptxas_options.h"

namespace warpline::cuda {

struct DeviceCode {
  std::string ptx;
  PtxasOptions options;
};

// Of a fat binary it takes the newest PTX up to compute_90, or else the oldest. Machine code for the GPU's
// `architecture` (90 for sm_90) gives the kernels' register counts. Throws InputError if there is no PTX, or if the
// image is damaged.
DeviceCode read_device_code(std::string_view image, u32 architecture);

}  // namespace warpline::cuda
