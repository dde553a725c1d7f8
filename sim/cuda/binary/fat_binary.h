// The container in which a CUDA program carries its device code.
#pragma once

#include <string>
#include <vector>

#include "isa/base/lanes.h"

namespace warpline::cuda {

struct FatHeader {
  u32 magic = 0xBA55ED50;
  u16 version = 1, header_bytes = 16;
  u64 payload_bytes = 0;
};

// What the compiler puts in a program to point at a fat binary.
struct FatWrapper {
  u32 magic = 0x466243B1, version = 1;
  const FatHeader* fat_binary = nullptr;
};

// It points into the fat binary.
struct FatEntry {
  enum class Kind : u16 { Ptx = 1, Cubin = 2 };

  // Throws InputError if it is damaged.
  std::string unpack() const;

  Kind kind;
  u32 architecture;  // 80 for compute_80
  bool is_tied;      // to that architecture alone, as sm_90a is
  std::string_view ptxas_options, payload;
  u64 flags, original_bytes;
};

// Throws InputError if it is damaged.
std::vector<FatEntry> read_fat_binary(std::string_view bytes);

std::string make_fat_binary(std::string_view ptx, u32 architecture, std::string_view ptxas_options);

}  // namespace warpline::cuda
