// Copies and fills, of up to three dimensions, between any kinds of memory.
#pragma once

#include "sim/cuda/client/context.h"

namespace warpline::cuda {

enum class CopyMode : u8 {
  Blocking,  // returns once the host could see the result
  Staged,    // returns at once, unless pageable memory must be waited for, as cudaMemcpyAsync does
  Deferred,  // returns at once, and pageable memory is used when the copy's turn comes
};

// The addresses decide where the bytes lie. Returns the first of the work; the stream's is the last.
WorkId copy(const Rows& to, const Rows& from, const Extent& extent, CUstream_st& stream, CopyMode mode);
void fill(const Rows& to, std::string_view pattern, const Extent& extent, CUstream_st& stream, CopyMode mode);

// A box within pitched memory of `rows` rows to a plane. Fails if the extent's rows would overlap.
Rows rows_of_box(u64 memory, u64 pitch, u64 rows, const std::array<u64, 3>& corner, const Extent& extent);

}  // namespace warpline::cuda
