// Numbers packed into words: the texels of a storage image, and what packUnorm4x8 and its like make.
#pragma once

#include "isa/spirv/writer.h"

namespace warpline::isa::spirv {

struct Packing {
  enum class Kind : u8 { Real, Unsigned, Signed, UnsignedNormalized, SignedNormalized };

  Kind kind = Kind::Real;
  u32 bits = 32;  // of each channel
  u32 channels = 1;

  u32 bytes() const { return bits * channels / 8; }
  u32 words() const { return divide_up(bytes(), 4); }
};

// Of an image format, such as Rgba8 or R32ui.
Packing packing_of_format(const std::string& format);

Value pack_channels(Writer& ptx, const Packing& packing, const Value& channels);
Value unpack_channels(Writer& ptx, const Packing& packing, const Value& words);

}  // namespace warpline::isa::spirv
