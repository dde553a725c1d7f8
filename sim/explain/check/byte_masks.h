// The checkers follow global memory in blocks of 128 bytes, with a bit for each byte.
#pragma once

#include "arch/observer.h"

namespace warpline::explain {

constexpr u32 kMaskBytes = 8 * sizeof(arch::ByteMask);

inline arch::ByteMask byte_range(u64 first, u64 count) {
  return count >= kMaskBytes ? ~arch::ByteMask{0} << first : ((arch::ByteMask{1} << count) - 1) << first;
}

inline u32 first_byte_of(arch::ByteMask mask) {
  const auto low = static_cast<u64>(mask);
  return low ? std::countr_zero(low) : 64 + std::countr_zero(static_cast<u64>(mask >> 64));
}

// Calls `visit(address, bytes)` for each block of global memory that a load, store or atomic touches.
template <class Visit>
void for_each_global_block(const isa::Access& access, Visit visit) {
  for (LaneMask left = access.in(isa::Space::Global); left;) {
    const u64 block = access.address[std::countr_zero(left)] / kMaskBytes * kMaskBytes;
    arch::ByteMask bytes = 0;
    for (const u32 lane : Bits(left)) {
      if (access.address[lane] - block >= kMaskBytes) continue;
      bytes |= byte_range(access.address[lane] - block, access.bytes);
      left &= ~kLaneBit[lane];
    }
    visit(block, bytes);
  }
}

}  // namespace warpline::explain
