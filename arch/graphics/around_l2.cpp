#include "arch/graphics/around_l2.h"

#include "arch/memory/storage.h"

namespace warpline::arch::graphics {

// The response leaves as a message, so the packet stays as it is for the rest of this call.
Cycle AroundL2::try_send(Packet& packet) {
  const auto found = old_.find(packet.segment);
  const bool goes_around = packet.client == Client::Pixel;
  if (found == old_.end() && !goes_around) return slice_.try_send(packet);
  const SectorMask held = slice_.sectors_held(packet.first_address());
  if (found != old_.end()) found->second.sectors &= held | ~sectors_of_line(packet.first_address(), line_bytes_);
  if (goes_around) return go_around(packet, held);

  OldBytes& old = found->second;
  const Cycle retry = slice_.try_send(packet);
  if (retry != kAccepted) return retry;
  if (packet.operation == Operation::Atomic) {
    old.sectors &= ~packet.sectors;
  } else if (packet.operation == Operation::Write) {
    packet.write_to(old.data.data());
  } else if (packet.data) {
    copy_sectors(packet.data, old.data.data(), old.sectors & packet.sectors);
  }
  if (!old.sectors) old_.erase(found);
  return kAccepted;
}

Cycle AroundL2::go_around(Packet& packet, SectorMask held) {
  if (const Cycle retry = lower->try_send(packet); retry != kAccepted) return retry;
  if (packet.operation == Operation::Write && (held & packet.sectors)) {
    OldBytes& old = old_[packet.segment];
    copy_sectors(old.data.data(), memory_.host(packet.address()), held & packet.sectors & ~old.sectors);
    old.sectors |= held & packet.sectors;
  }
  perform_on_memory(packet, memory_);
  return kAccepted;
}

}  // namespace warpline::arch::graphics
