// What the texture unit does for tex and tld4: which texels it fetches, and what it makes of them.
#pragma once

#include "isa/exec/warp.h"

namespace warpline::isa {

// The sources of a fetch, after the two words of its handle. Those after kY are left off from the end when unused.
enum FetchSource : u8 {
  kX = 2,
  kY,
  kZ,
  kLayer,
  kOffsets,    // in texels: a byte for each axis
  kSampler,    // what a `.samplerref` holds; 0 for the texture's own
  kReference,  // that each texel is compared with
};

void bind_fetch(Instruction& in);

// Faults unless `handle` is that of a texture.
const Texture& texture_for(const Instruction& in, const Warp& warp, u32 lane, u64 handle);
// The sampler that a `.samplerref` or a texture's handle stands for.
Sampler sampler_for(const Instruction& in, const Warp& warp, u32 lane, u32 word);

}  // namespace warpline::isa
