#include "arch/core/wave_access.h"

namespace warpline::arch {
namespace {

// Calls `visit(part, lanes, bytes, offset)` for each warp's share of a piece. `offset(lane)` is within the block.
template <class Visit>
void for_each_part(const WaveAccess& access, const Piece& piece, Visit visit) {
  u64 lanes = piece.lanes;
  for (u32 warp = 0; lanes; ++warp, lanes >>= kWarpLanes) {
    const auto chosen = static_cast<LaneMask>(lanes);
    if (!chosen) continue;
    isa::Access& part = *access.warps[warp];
    if (piece.space == isa::Space::Local) {
      visit(part, chosen, std::min(part.bytes, 4U), [&](u64 lane) { return 4 * lane + part.address[lane] % 4; });
    } else if (part.texels) {
      std::array<u8, kWarpLanes> offsets;  // the values replace those in the row
      for (const u32 lane : Bits(chosen))
        offsets[lane] = (part.address[lane] + part.data[piece.row][lane]) % kMaxLineBytes;
      visit(part, chosen, part.bytes, [&](u32 lane) { return offsets[lane]; });
    } else {
      visit(part, chosen, part.bytes, [&](u32 lane) { return part.address[lane] % kMaxLineBytes; });
    }
  }
}

}  // namespace

[[gnu::noinline]] ByteMask WaveAccess::bytes_of(const Piece& piece) const {
  ByteMask mask = 0;
  for_each_part(*this, piece, [&](const isa::Access&, LaneMask lanes, u32 bytes, auto offset) {
    for (const u32 lane : Bits(lanes)) mask |= ByteMask{low_bits(bytes)} << offset(lane);
  });
  return mask;
}

void WaveAccess::store(const Piece& piece, u8* block) const {
  for_each_part(*this, piece, [&](const isa::Access& part, LaneMask lanes, u32 bytes, auto offset) {
    if (part.is_run && lanes == kAllLanes) return void(std::memcpy(block, part.data, sizeof(Row)));
    isa::store_lanes(part, lanes, piece.row, bytes, [&](u32 lane) { return block + offset(lane); });
  });
}

[[gnu::noinline]] void WaveAccess::load_run(const Piece& piece, const u8* block) const {
  if (piece.lanes == kAllLanes) return copy_row(run_row, block);
  std::memcpy(&(*run_row)[std::countr_zero(piece.lanes)], block + size_t{4} * std::countr_zero(piece.words),
              size_t{4} * std::popcount(piece.lanes));
}

[[gnu::noinline]] void WaveAccess::load_several(const Piece& piece, const u8* block) const {
  for_each_part(*this, piece, [&](isa::Access& part, LaneMask lanes, u32 bytes, auto offset) {
    if (part.is_run && lanes == kAllLanes) return void(std::memcpy(part.data, block, sizeof(Row)));
    isa::load_lanes(part, lanes, piece.row, bytes, [&](u32 lane) { return block + offset(lane); });
  });
}

void WaveAccess::expect_answer(const Packet& packet) {
  if (!packet.data || !takes_bytes || run_row) return;
  const u32 lane = std::countr_zero(packet.lanes);
  const isa::Access* part = warps[lane / kWarpLanes];
  prefetch(part);
  prefetch(&part->address[lane % kWarpLanes]);
  prefetch(reinterpret_cast<const u32*>(part + 1) + lane % kWarpLanes);  // where AccessPool puts the rows
}

}  // namespace warpline::arch
