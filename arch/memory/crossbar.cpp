#include "arch/memory/crossbar.h"

#include <utility>

namespace warpline::arch {

Module& CrossbarPort::route(Packet& packet) {
  packet.cluster = cluster_;
  ++counters()[Counter::CrossbarRequests];
  counters()[Counter::CrossbarRequestBytes] += kSectorBytes * packet.request_sectors();
  counters()[Counter::CrossbarResponseBytes] += kSectorBytes * packet.response_sectors();
  return packet.is_shared_data ? *data_share : *slices[map_.nearest(packet.address, partition_)];
}

// Answers come from many slices, so they meet the port's bandwidth at this end.
void CrossbarPort::receive(const Message& message) {
  release_credit();
  message.packet->respond(island(), reserve_response(*message.packet, now()));
}

Cycle ReadMerger::offer(Packet& packet) {
  if (newest_.empty()) {
    newest_.resize(1 << kTableBits);
    written_.resize(1 << kTableBits);
  }
  Cycle& written = written_[hash(packet.address)];
  if (packet.operation != Operation::Read) written = now();
  if (packet.operation != Operation::Read || packet.hints.is_strong) return lower->offer(packet);

  const u64 key = packet.address | packet.sectors;
  Group*& newest = newest_[hash(key)];
  if (newest && newest->key == key && newest->size < limit_ && now() - newest->sent <= open_cycles_ &&
      newest->sent > std::max(written, packet.not_before)) {
    ++newest->size;
    newest->followers.push(packet);
    counters()[Counter::MergedSectors] += count_sectors(packet.sectors);
    return kTaken;
  }
  Group& group = groups_.take();
  packet.return_through(group);
  // The bytes that the followers need are not known yet.
  const ByteMask needed = std::exchange(packet.bytes, bytes_in(packet.sectors));
  if (const Cycle retry = lower->offer(packet); retry != kTaken) {
    --packet.depth;
    packet.bytes = needed;
    groups_.give_back(group);
    return retry;
  }
  group.merger = this;
  group.key = key;
  group.needed = needed;
  group.sent = now();
  group.size = 1;
  newest = &group;
  return kTaken;
}

void ReadMerger::Group::complete(Packet& packet, Island& here, Cycle at) {
  key = 0;
  while (!followers.empty()) {
    Packet& follower = followers.pop();
    copy_sectors(follower.data.data(), packet.data.data(), packet.sectors);
    follower.answered_by = packet.answered_by;
    follower.respond(here, at);
  }
  packet.bytes = needed;
  merger->groups_.give_back(*this);
  packet.respond(here, at);
}

}  // namespace warpline::arch
