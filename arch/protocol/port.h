// How a module hands a packet to the next on the way to memory.
#pragma once

#include <systemc>

#include "arch/protocol/packet.h"

namespace warpline::arch {

constexpr Cycle kAccepted = 0;

class MemoryPort : public virtual sc_core::sc_interface {
 public:
  // Returns kAccepted, perhaps after responding. Anything else is back-pressure: the cycle in which to try again, or
  // kNever for when something in the partition is freed.
  virtual Cycle try_send(Packet& packet) = 0;
  // Nothing is accepted before this cycle.
  virtual Cycle free_at() const { return 0; }
  // Later reads must not get what incoherent caches, from here down, hold now.
  virtual void invalidate() {}
  // These sectors will soon be asked for.
  virtual void host_prefetch_request(u32 /*segment*/, SectorMask) {}
};

using MemoryOutput = sc_core::sc_port<MemoryPort>;

}  // namespace warpline::arch
