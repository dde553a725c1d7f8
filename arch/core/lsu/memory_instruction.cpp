#include "arch/core/lsu/memory_instruction.h"

namespace warpline::arch {
namespace {

// Calls `visit(access, lanes, bytes, offset)` for each warp's share of a request. `offset(lane)` is within the segment.
template <class Visit>
void for_each_warp(const MemoryInstruction& instruction, const CoalescedRequest& request, Visit visit) {
  u64 lanes = request.lanes;
  for (u32 warp = 0; lanes; ++warp, lanes >>= kWarpLanes) {
    const auto chosen = static_cast<LaneMask>(lanes);
    if (!chosen) continue;
    isa::Access& access = *instruction.warps[warp];
    if (request.space == isa::Space::Local) {
      visit(access, chosen, std::min(access.bytes, 4U), [&](u64 lane) { return 4 * lane + access.address[lane] % 4; });
    } else if (access.texels) {
      std::array<u8, kWarpLanes> offsets;  // the values replace those in the row
      for (const u32 lane : Bits(chosen))
        offsets[lane] = (access.address[lane] + access.data[request.row][lane]) % kSegmentBytes;
      visit(access, chosen, access.bytes, [&](u32 lane) { return offsets[lane]; });
    } else {
      visit(access, chosen, access.bytes, [&](u32 lane) { return access.address[lane] % kSegmentBytes; });
    }
  }
}

}  // namespace

ByteMask MemoryInstruction::bytes_of(const CoalescedRequest& request) const {
  ByteMask mask = 0;
  for_each_warp(*this, request, [&](const isa::Access&, LaneMask lanes, u32 bytes, auto offset) {
    for (const u32 lane : Bits(lanes)) mask |= ByteMask{low_bits(bytes)} << offset(lane);
  });
  return mask;
}

ByteMask MemoryInstruction::byte_mask_of(const Packet& packet) const {
  return bytes_of(static_cast<const LanePacket&>(packet).lanes_request());
}

void MemoryInstruction::store(const CoalescedRequest& request, u8* segment) const {
  for_each_warp(*this, request, [&](const isa::Access& access, LaneMask lanes, u32 bytes, auto offset) {
    if (access.is_run && lanes == kAllLanes) return void(std::memcpy(segment, access.data, sizeof(Row)));
    isa::store_lanes(&access.data[request.row], lanes, bytes, [&](u32 lane) { return segment + offset(lane); });
  });
}

void MemoryInstruction::load(const CoalescedRequest& request, const u8* segment) const {
  for_each_warp(*this, request, [&](isa::Access& access, LaneMask lanes, u32 bytes, auto offset) {
    if (access.is_run && lanes == kAllLanes) return void(std::memcpy(access.data, segment, sizeof(Row)));
    isa::load_lanes(&access.data[request.row], lanes, bytes, [&](u32 lane) { return segment + offset(lane); });
  });
}

// The lowest lane goes first. Each sector takes a pass, and lanes with the same word take turns.
u32 MemoryInstruction::execute_atomic(const Packet& packet, u8* segment) {
  std::array<u8, kSegmentBytes / 4> turns{};
  std::array<u8, kSectorsPerSegment> passes{};
  const CoalescedRequest request = static_cast<const LanePacket&>(packet).lanes_request();
  for_each_warp(*this, request, [&](isa::Access& access, LaneMask lanes, u32, auto offset) {
    isa::update_lanes(*decoded->in, isa::Space::Global, access, lanes,
                      [&](u32 lane) { return segment + offset(lane); });
    for (const u32 lane : Bits(lanes)) {
      u8& of_sector = passes[offset(lane) / kSectorBytes];
      of_sector = std::max(of_sector, ++turns[offset(lane) / 4]);
    }
  });
  return passes[0] + passes[1] + passes[2] + passes[3];
}

void MemoryInstruction::host_prefetch_response(const Packet& packet) {
  if (!has_results) return;
  const u64 lanes = static_cast<const LanePacket&>(packet).lanes;
  const u32 first = std::countr_zero(lanes), last = std::bit_width(lanes) - 1;
  const isa::Access* access = warps[first / kWarpLanes];
  host_prefetch(access);
  if (static_cast<LaneMask>(lanes) != kAllLanes) {
    host_prefetch(&access->address[first % kWarpLanes]);
    host_prefetch(&access->address[last % kWarpLanes]);
  }
  host_prefetch(access + 1, sizeof(Row));  // where AccessPool puts the rows
}

}  // namespace warpline::arch
