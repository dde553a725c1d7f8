// The packets that a module has for a port which has pushed back. They leave in order.
#pragma once

#include "arch/engine/pool.h"
#include "arch/protocol/port.h"

namespace warpline::arch {

class OutputQueue {
 public:
  OutputQueue(sc_core::sc_port_b<MemoryPort>& port, PartitionArena& local_arena) : port_(port), waiting_(local_arena) {}

  bool empty() const { return waiting_.empty(); }

  // These two return kAccepted, or else when `drain` must be called.
  Cycle send(Packet& packet) {
    if (!empty()) {
      waiting_.push(&packet);
      return kAccepted;
    }
    const Cycle retry = port_->try_send(packet);
    if (retry != kAccepted) waiting_.push(&packet);
    return retry;
  }
  Cycle drain() {
    while (!empty()) {
      Packet* packet = waiting_.pop();
      if (const Cycle retry = port_->try_send(*packet); retry != kAccepted) {
        waiting_.push_front(packet);
        return retry;
      }
    }
    return kAccepted;
  }

 private:
  sc_core::sc_port_b<MemoryPort>& port_;
  Ring<Packet*> waiting_;
};

}  // namespace warpline::arch
