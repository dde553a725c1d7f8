// The 128 bytes that describe a tensor to the tensor memory accelerator.
#pragma once

#include <string>

#include "isa/base/types.h"

namespace warpline::isa {

// A kernel may copy a map, edit it with tensormap.replace, or build it that way from zeros. Dimension 0 is innermost.
struct TensorMap {
  static constexpr u32 kMaxRank = 5, kMaxBox = 256, kMaxElementStride = 8;
  // Numbered as tensormap.replace numbers them.
  enum class Element : u8 { U8, U16, U32, S32, U64, S64, F16, F32, F32Ftz, F64, Bf16, Tf32, Tf32Ftz };

  Type type() const;
  u32 rank() const { return last_dimension + 1; }
  u32 swizzle_bytes() const { return swizzle ? 16U << swizzle : 0; }
  // Why cuTensorMapEncodeTiled would refuse it; nothing if it is valid.
  std::string objection() const;

  u64 address = 0;
  u64 unused = 0;  // CUTLASS clears a bit here, to work around a driver's fault
  std::array<u32, kMaxRank> dims{}, box{}, element_strides{};
  u32 last_dimension = 0;
  Element element = Element::U8;
  u8 interleave = 0;
  u8 swizzle = 0;  // none, or 32, 64 or 128 bytes
  u8 fills_nan = 0;
  u32 padding = 0;
  std::array<u64, kMaxRank> strides{};  // in bytes, from dimension 1 on
};
static_assert(sizeof(TensorMap) == 128);

}  // namespace warpline::isa
