#include "isa/exec/tensor_map.h"

#include <fmt/format.h>

namespace warpline::isa {

Type TensorMap::type() const {
  using enum Type;
  constexpr std::array kTypeOf{U8, U16, U32, S32, U64, S64, F16, F32, F32, F64, Bf16, Tf32, Tf32};
  const auto index = static_cast<size_t>(element);
  return index < kTypeOf.size() ? kTypeOf[index] : None;
}

std::string TensorMap::objection() const {
  constexpr u32 kGrain = 16;
  if (last_dimension >= kMaxRank) return "a tensor has 1 to 5 dimensions";
  if (type() == Type::None) return "its type of element is unknown";
  if (interleave) return "Warpline does not model interleaved layouts";
  if (swizzle > 3) return "the swizzle must be 0, 32, 64 or 128 bytes";
  if (fills_nan && !is_real(type())) return "only a tensor of reals can be filled with NaN";
  if (address % kGrain) return fmt::format("its address, {:#x}, is not a multiple of 16", address);
  for (u32 axis = 0; axis < rank(); ++axis) {
    if (dims[axis] == 0) return fmt::format("dimension {} is empty", axis);
    if (box[axis] - 1 >= kMaxBox) return fmt::format("a side of the box is 1 to 256 elements, not {}", box[axis]);
    if (element_strides[axis] - 1 >= kMaxElementStride) {
      return fmt::format("an element stride is 1 to 8, not {}", element_strides[axis]);
    }
    if (axis && (strides[axis - 1] % kGrain || strides[axis - 1] >> 40)) {
      return fmt::format("a stride is a multiple of 16 bytes below 2^40, not {}", strides[axis - 1]);
    }
  }
  const u32 row = box[0] * bytes_of(type());
  if (row % kGrain) return fmt::format("a row of the box is {} bytes, which is not a multiple of 16", row);
  if (swizzle && row > swizzle_bytes()) {
    return fmt::format("a row of the box is {} bytes, more than the swizzle's {}", row, swizzle_bytes());
  }
  return "";
}

}  // namespace warpline::isa
