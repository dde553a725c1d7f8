// Address translation. Addresses do not change; a miss only takes time.
#pragma once

#include "arch/cache/tag_array.h"
#include "arch/engine/arena.h"

namespace warpline::arch {

class Tlb {
 public:
  // `next` is asked on a miss.
  Tlb(const TlbConfig& config, Arena& arena, Counter misses, Tlb* next = nullptr);

  // When the page's translation is known: 0 if it has been all along.
  Cycle translate(u64 address, Cycle now, Counters& counters);

 private:
  struct Page {
    Cycle known_at : 63;
    bool pinned : 1;  // never
  };

  TlbConfig config_;
  Counter misses_;
  Tlb* next_;
  TagArray<Page> tags_;
  u32 last_page_ = 0;
  Cycle last_known_ = 0;
};

}  // namespace warpline::arch
