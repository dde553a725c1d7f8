// A Throughput that counts the time for which it is busy, and the wires that are built of one.
#pragma once

#include "arch/config.h"
#include "arch/engine/throughput.h"

namespace warpline::arch {

class Resource : private Throughput {
 public:
  explicit Resource(u64& busy) : busy_(&busy) {}

  using Throughput::done_at;
  using Throughput::free_at;
  Cycle reserve(Cycle earliest, Cost cost) {
    *busy_ += cost;
    return Throughput::reserve(earliest, cost);
  }

 private:
  u64* busy_;
};

// One direction of a link.
class Wires {
 public:
  Wires(double bytes_per_cycle, u64& busy)
      : sector_cost_(Throughput::cost_of(kSectorBytes / bytes_per_cycle)), use_(busy) {}

  Cycle free_at() const { return use_.free_at(); }
  // These return when the packet leaves. A request takes at least a sector's time, and an acknowledgement none.
  Cycle carry_request(u32 sectors, Cycle at) { return use_.reserve(at, sector_cost_ * std::max(1U, sectors)); }
  Cycle carry_response(u32 sectors, Cycle at) { return use_.reserve(at, sector_cost_ * sectors); }

 private:
  Throughput::Cost sector_cost_;
  Resource use_;
};

}  // namespace warpline::arch
