// A Throughput that counts the time for which it is busy, and the wires that are built of one.
#pragma once

#include "arch/config.h"
#include "arch/engine/throughput.h"
#include "arch/protocol/packet.h"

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
  Wires(double bytes_per_cycle, u64& busy, const LinkConfig& format = {})
      : sector_cost_(Throughput::cost_of(kSectorBytes / bytes_per_cycle)),
        read_cost_(Throughput::cost_of(format.read_request_bytes / bytes_per_cycle)),
        mask_cost_(Throughput::cost_of(format.mask_bytes / bytes_per_cycle)),
        use_(busy) {}

  Cycle free_at() const { return use_.free_at(); }
  // These return when the packet leaves. An acknowledgement takes no time.
  Cycle carry_request(const Packet& packet, Cycle at) {
    if (packet.operation == Operation::Read) return use_.reserve(at, read_cost_);
    return use_.reserve(at, sector_cost_ * packet.request_sectors() + (packet.carries_mask() ? mask_cost_ : 0));
  }
  Cycle carry_response(u32 sectors, Cycle at) { return use_.reserve(at, sector_cost_ * sectors); }
  Cycle carry(Throughput::Cost cost, Cycle at) { return use_.reserve(at, cost); }

 private:
  Throughput::Cost sector_cost_, read_cost_, mask_cost_;
  Resource use_;
};

}  // namespace warpline::arch
