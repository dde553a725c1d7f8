// The options that were meant for ptxas, which a binary keeps beside its PTX.
#pragma once

#include "sim/device.h"

namespace warpline::cuda {

struct PtxasOptions {
  BinaryOptions honoured;
  std::vector<std::string> not_modelled;  // those that would have changed the machine code, as they were written
};

// Throws InputError for a value that ptxas would refuse.
PtxasOptions read_ptxas_options(std::string_view text);

}  // namespace warpline::cuda
