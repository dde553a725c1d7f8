#pragma once

#include "isa/base/lanes.h"

namespace warpline::arch {

struct DramTraffic {
  u64 bytes() const { return read_bytes + write_bytes; }

  u64 read_bytes = 0, write_bytes = 0;
};

}  // namespace warpline::arch
