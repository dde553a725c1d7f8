#include "isa/exec/whole_warp.h"

#include <cstring>

#include "isa/base/vectorized.h"
#include "isa/exec/access.h"

namespace warpline::isa {
namespace {

void load_row(const WarpOffsets& lanes, const u8* start, Row& __restrict row) {
  if (lanes.is_run) return copy_row(&row, start + lanes.offsets[0]);
  u32 differences = 0;
  for (const u32 offset : lanes.offsets) differences |= offset ^ lanes.offsets[0];
  if (differences) {
    for (u32 lane = 0; lane < kWarpLanes; ++lane) std::memcpy(&row[lane], start + lanes.offsets[lane], 4);
  } else {
    for (u32& word : row) std::memcpy(&word, start + lanes.offsets[0], 4);
  }
}

void store_row(const WarpOffsets& lanes, u8* start, const Row& row, u32 bytes) {
  if (lanes.is_run) return copy_row(start + lanes.offsets[0], &row);
  in_store_order(kAllLanes, bytes, [&](u32 lane) { std::memcpy(start + lanes.offsets[lane], &row[lane], 4); });
}

bool move_rows(const Instruction& in, const Warp& warp) {
  WarpOffsets lanes;
  if (!lanes.find(in, warp)) return false;
  u8* const start = lanes.buffer ? lanes.buffer->host : warp.block->shared.data();
  for (size_t word = 0; word < in.bytes / 4; ++word) {
    if (in.kind == Kind::Load) {
      load_row(lanes, start + 4 * word, warp.row(in.dst[word]));
    } else {
      store_row(lanes, start + 4 * word, warp.row(in.src[2 + word]), in.bytes);
    }
  }
  return true;
}

}  // namespace

bool moves_words(const Instruction& in) {
  const bool is_plain = (in.is("ld") && in.dst.size() == in.bytes / 4) || in.is("st");
  return in.is_access() && is_plain && WarpOffsets::suit(in) && bits_of(in.type) >= 32 && in.bytes <= 8;
}

bool move_words(const Instruction& in, const Warp& warp) { return !warp.watch && vectorized<move_rows>(in, warp); }

}  // namespace warpline::isa
