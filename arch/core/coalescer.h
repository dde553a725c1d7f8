// Turns the lanes' addresses into requests, one for each line.
#pragma once

#include "arch/base/packet.h"
#include "arch/policies/coalescing.h"

namespace warpline::arch {

struct Piece {
  ByteMask bytes;
  u64 address;  // of the 128-byte block
  u64 lanes;
  SectorMask sectors;
  u8 row;
  Client client;
  isa::Space space;
};

struct LaneAddresses {
  std::array<const u64*, 2> of_warp{};
  u64 lanes = 0;
  u32 bytes = 0;  // for each lane
};

class Coalescer {
 public:
  Coalescer(const std::string& rule, u32 line_bytes)
      : rule_(Registry<Coalescing>::make(rule, {line_bytes})), line_bytes_(line_bytes) {}

  // Appends pieces that are `like` this one in all but their place and lanes.
  void coalesce(const LaneAddresses& addresses, bool is_read, Piece like, std::vector<Piece>& pieces) const;

 private:
  std::unique_ptr<Coalescing> rule_;
  u32 line_bytes_;
};

}  // namespace warpline::arch
