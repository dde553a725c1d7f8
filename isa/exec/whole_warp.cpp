#include "isa/exec/whole_warp.h"

#include <cstring>

#include "isa/base/vectorized.h"
#include "isa/exec/access.h"

namespace warpline::isa {
namespace {

constexpr u32 kMostMovedWords = 4;

// Tiles of 16 by 16 load like this. AVX-512 permutes far faster than it gathers, but AVX2 does not.
const bool kPermutesFast = host_vector_level() == VectorLevel::Avx512;
void permute(const u8* window, const Row& offsets, Row& row) {
  Row words, places;
  copy_row(&words, window);
  for (u32 lane = 0; lane < kWarpLanes; ++lane) places[lane] = (offsets[lane] - offsets[0]) / 4;
#if __has_builtin(__builtin_shuffle)
  using Half = u32 __attribute__((vector_size(sizeof(Row) / 2), may_alias));
  const auto halves = [](Row& whole) { return reinterpret_cast<Half*>(&whole); };
  for (size_t half = 0; half < 2; ++half)
    halves(row)[half] = __builtin_shuffle(halves(words)[0], halves(words)[1], halves(places)[half]);
#else
  for (u32 lane = 0; lane < kWarpLanes; ++lane) row[lane] = words[places[lane]];
#endif
}

// Lanes that are not active load too, from a place that is safe.
void load_rows(const WarpOffsets& lanes, const u8* start, u32 bytes, Row* __restrict rows) {
  if (lanes.is_run) return copy_row(rows, start + lanes.offsets[0]);
  if (kPermutesFast && lanes.is_near && bytes == 4) return permute(start + lanes.offsets[0], lanes.offsets, rows[0]);
  if (!lanes.is_broadcast)
    return load_lanes(rows, kAllLanes, bytes, [&](u32 lane) { return start + lanes.offsets[lane]; });
  for (size_t row = 0; row < bytes / 4; ++row) {
    for (u32& word : rows[row]) std::memcpy(&word, start + lanes.offsets[0] + 4 * row, 4);
  }
}

void record(Footprint::Recorder& recorder, const WarpOffsets& lanes, LaneMask active, u64 block, bool writes) {
  if (lanes.is_run) return recorder.note(lanes.start() + lanes.offsets[0], sizeof(Row), block, writes);
  std::array<u64, kWarpLanes> addresses;
  lanes.list_addresses(addresses);
  recorder.note(addresses, lanes.is_broadcast ? 1 : active, block, writes);
}

bool move_rows(const Instruction& in, const Warp& warp, LaneMask active, Footprint::Recorder* recorder) {
  WarpOffsets lanes;
  if (!lanes.find(in, warp, active)) return false;
  if (recorder && lanes.buffer) record(*recorder, lanes, active, warp.block->number, in.kind == Kind::Store);
  u8* const start = lanes.buffer ? lanes.buffer->host : warp.block->shared.data();
  const u32 words = std::clamp<u32>(in.bytes / 4, 1, kMostMovedWords);
  std::array<Row, kMostMovedWords> rows;
  if (in.kind == Kind::Load) {
    load_rows(lanes, start, 4 * words, rows.data());
    for (u32 word = 0; word < words; ++word) merge(warp.row(in.dst[word]), rows[word], active);
  } else if (lanes.is_run) {
    copy_row(start + lanes.offsets[0], &warp.row(in.src[2]));
  } else {
    for (u32 word = 0; word < words; ++word) merge(rows[word], warp.row(in.src[2 + word]), kAllLanes);
    store_lanes(rows.data(), active, 4 * words, [&](u32 lane) { return start + lanes.offsets[lane]; });
  }
  return true;
}

}  // namespace

bool moves_words(const Instruction& in) {
  const bool is_plain = (in.is("ld") && in.dst.size() == in.bytes / 4) || in.is("st");
  return in.is_access() && is_plain && WarpOffsets::suit(in) && bits_of(in.type) >= 32 &&
         in.bytes <= 4 * kMostMovedWords;
}

bool move_words(const Instruction& in, const Warp& warp, LaneMask lanes, Footprint::Recorder* recorder) {
  return !warp.watch && vectorized<move_rows>(in, warp, lanes, recorder);
}

}  // namespace warpline::isa
