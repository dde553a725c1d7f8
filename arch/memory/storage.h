// Moves a request's bytes where all cores agree on them.
#pragma once

#include "arch/protocol/packet.h"
#include "isa/exec/global_memory.h"

namespace warpline::arch {

inline void perform_on_memory(Packet& packet, isa::GlobalMemory& memory) {
  if (packet.operation == Operation::Atomic) {
    packet.progress.passes = packet.requester->execute_atomic(packet, memory.host(packet.address()));
  } else if (packet.operation == Operation::Write) {
    packet.write_to(memory.host(packet.address()));
  } else if (packet.data) {
    copy_sectors(packet.data, memory.host(packet.address()), packet.sectors);
  }
}

}  // namespace warpline::arch
