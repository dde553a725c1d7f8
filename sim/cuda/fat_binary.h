// The container in which a CUDA program carries its device code.
#pragma once

#include <string>

#include "isa/compile.h"

namespace warpline::cuda {

struct FatHeader {
  u32 magic = 0xBA55ED50;
  u16 version = 1, header_bytes = 16;
  u64 payload_bytes = 0;
};

struct DeviceCode {
  std::string ptx;
  u32 architecture = 0;  // 80 for compute_80
  // From the options that were meant for ptxas.
  u32 max_registers = 0;
  isa::LoadCache load_cache = isa::LoadCache::Default;
};

// The newest PTX up to compute_90, or else the oldest. Throws InputError if there is none, or if it is damaged.
DeviceCode read_fat_binary(std::string_view bytes);

std::string make_fat_binary(std::string_view ptx, u32 architecture, std::string_view ptxas_options);

}  // namespace warpline::cuda
