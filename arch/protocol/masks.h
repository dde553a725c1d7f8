// The parts of a segment: masks of its sectors, words and bytes.
#pragma once

#include <cstring>

#include "arch/request.h"

namespace warpline::arch {

constexpr u32 kSectorsPerSegment = kSegmentBytes / kSectorBytes;
using SegmentData = std::array<u8, kSegmentBytes>;
using WordMask = u32;

constexpr u32 count_sectors(SectorMask sectors) { return std::popcount(u32{sectors}); }

inline u32 count_bytes(ByteMask bytes) {
  return std::popcount(static_cast<u64>(bytes)) + std::popcount(static_cast<u64>(bytes >> 64));
}

constexpr WordMask words_in(SectorMask sectors) { return (sectors * 0x00204081U & 0x01010101) * 0xFF; }

template <class Mask = SectorMask>
constexpr Mask sectors_of_words(WordMask words) {
  const u32 high_bits = (((words & 0x7F7F7F7F) + 0x7F7F7F7F) | words) & 0x80808080;
  return high_bits * 0x00204081 >> 28;
}

inline ByteMask bytes_of_words(WordMask words) {
  static constexpr std::array<u32, 256> kOfSector = [] {
    std::array<u32, 256> table{};
    for (u32 eight = 0; eight < table.size(); ++eight) {
      for (const u32 word : Bits(eight)) table[eight] |= 15U << 4 * word;
    }
    return table;
  }();
  const auto half = [](u32 sixteen) { return join_words(kOfSector[sixteen & 255], kOfSector[sixteen >> 8 & 255]); };
  return ByteMask{half(words >> 16)} << 64 | half(words);
}

inline ByteMask bytes_in(SectorMask sectors) { return bytes_of_words(words_in(sectors)); }

inline SectorMask sectors_touched(ByteMask bytes) {
  SectorMask sectors = 0;
  for (u32 sector = 0; sector < kSectorsPerSegment; ++sector) {
    sectors |= (static_cast<u32>(bytes >> kSectorBytes * sector) != 0) << sector;
  }
  return sectors;
}

inline SectorMask sectors_covered(ByteMask bytes) { return ~sectors_touched(~bytes) & 0b1111; }

inline void copy_sectors(u8* to, const u8* from, SectorMask sectors) {
  for (const u32 sector : Bits<u32>(sectors)) {
    std::memcpy(to + sector * kSectorBytes, from + sector * kSectorBytes, kSectorBytes);
  }
}

inline void copy_words(u8* to, const u8* from, WordMask words) {
  const SectorMask sectors = sectors_of_words(words);
  if (words == words_in(sectors)) return copy_sectors(to, from, sectors);
  for (const size_t word : Bits(words)) std::memcpy(to + 4 * word, from + 4 * word, 4);
}

inline void copy_bytes(u8* to, const u8* from, ByteMask bytes) {
  for (const u32 half : {0U, 64U}) {
    for (const u32 byte : Bits(static_cast<u64>(bytes >> half))) to[half + byte] = from[half + byte];
  }
}

}  // namespace warpline::arch
