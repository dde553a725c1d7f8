// The 64 bits of an mbarrier. A phase is over when no arrival and no byte is still due.
#pragma once

#include "isa/exec/access.h"

namespace warpline::isa {

// Each word has a count in its low 20 bits: the arrivals due, and those that each phase expects. The bytes due lie in
// the bits above these, and the parity of the phase in the very top one.
class Mbarrier {
 public:
  static constexpr u32 kCountBits = 20, kCountMask = low_bits(kCountBits);
  // A test of the phase loads the mbarrier, and keeps the parity that it asks about in the top bit of this row.
  static constexpr u32 kAwaitedRow = 2;

  explicit constexpr Mbarrier(u64 bits)
      : pending_(bits & kCountMask),
        expected_(bits >> 32 & kCountMask),
        bytes_((static_cast<u32>(bits) >> kCountBits) | (bits >> (32 + kCountBits)) << kLowByteBits),
        parity_(bits >> 63) {}

  constexpr void drop(u32 arrivals) { expected_ -= arrivals; }

  // The bits after `arrivals`, and with `more_bytes` due: fewer if that is negative.
  constexpr u64 after(u32 arrivals, u32 more_bytes) const {
    const u32 pending = (pending_ - arrivals) & kCountMask, bytes = (bytes_ + more_bytes) & low_bits(kByteBits);
    const bool is_over = pending == 0 && bytes == 0;
    const u32 expected = expected_ & kCountMask;
    return join_words((is_over ? expected : pending) | bytes << kCountBits,
                      expected | bytes >> kLowByteBits << kCountBits | (parity_ ^ is_over) << 31);
  }

 private:
  static constexpr u32 kLowByteBits = 32 - kCountBits, kByteBits = 2 * kLowByteBits - 1;

  u32 pending_, expected_, bytes_, parity_;
};

// The lanes of such a test whose phase is over.
inline LaneMask lanes_past_phase(const Access& access) {
  LaneMask lanes = 0;
  for (u32 lane = 0; lane < kWarpLanes; ++lane) {
    lanes |= all_if((access.data[1][lane] ^ access.data[Mbarrier::kAwaitedRow][lane]) >> 31) & kLaneBit[lane];
  }
  return lanes & access.active;
}

}  // namespace warpline::isa
