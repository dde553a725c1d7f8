// A memory request, as observers and policies see it.
#pragma once

#include "arch/config.h"

namespace warpline::arch {

// A request lies within one segment: 128 aligned bytes, which are one line of most caches.
constexpr u32 kSegmentBytes = kMaxLineBytes;
// One bit for each byte of a segment, and one for each of its four sectors.
__extension__ using ByteMask = unsigned __int128;
using SectorMask = u8;

// The sectors of every aligned piece of `bytes` (32, 64 or 128) that holds one of `sectors`.
constexpr SectorMask round_sectors(SectorMask sectors, u32 bytes) {
  if (bytes == 128) return sectors ? 0b1111 : 0;
  return bytes == 64 ? sectors | (sectors & 0b0101) << 1 | (sectors & 0b1010) >> 1 : sectors;
}

// The sectors of the line that holds `address`.
constexpr SectorMask sectors_of_line(u64 address, u32 line_bytes) {
  return round_sectors(1 << address % kSegmentBytes / kSectorBytes, line_bytes);
}

enum class Operation : u8 { Read, Write, Atomic };
// On whose behalf a request travels.
enum class Client : u8 { Global, Local, Texture, Geometry, Pixel, Constant, Instruction, Cpu };

// A fill is on behalf of the request that missed. What a request lacks, as a write-back lacks a PC, is isa::kNowhere.
struct Request {
  u64 address = 0;  // of the segment
  SectorMask sectors = 0;
  Operation operation = Operation::Read;
  Client client = Client::Global;
  u32 core = isa::kNowhere;
  u32 origin = isa::kNowhere;  // index into Program::origins; none for a write-back or a prefetch
  u32 pc = isa::kNowhere;      // index into Program::code
  u32 warp = isa::kNowhere;    // its slot in the core, as %warpid; of a wave, the first
  u32 launch = 0;              // the GPU's timed launches are numbered from 1, modulo 65,536
};

}  // namespace warpline::arch
