// What islands send each other: a packet, a ticket or a number, and when it arrives.
#pragma once

#include "arch/base/ticket.h"

namespace warpline::arch {

// All that the crossbar needs of a packet, which it then does not have to fetch from the host's memory. Bit-fields
// would be put together in memory, and stall the host.
class Label {
 public:
  constexpr Label() = default;
  explicit Label(const Packet& packet)
      : bits_(packet.sectors | static_cast<u32>(packet.operation) << kOperation | (packet.core & 1023U) << kCore |
              u32{packet.progress.from_cluster_caches} << kFromClusterCaches | u32{packet.data != nullptr} << kHasData |
              u32{packet.hints.is_plain()} << kIsPlainRead | u64{packet.block} << kBlock) {}
  static Label for_plain_read(u32 core, u32 block, SectorMask sectors) {
    return Label(sectors | static_cast<u32>(Operation::Read) << kOperation | core << kCore | 1U << kIsPlainRead |
                 u64{block} << kBlock);
  }
  // Joining labels adds what one of these says.
  static Label for_receiver(u32 receiver) { return Label(receiver << kReceiver); }
  static Label for_crossing(u32 cluster, bool is_far) { return Label(cluster << kCluster | u32{is_far} << kIsFar); }
  Label for_answer() const { return Label(bits_ & ~(low_bits(kCore - kReceiver) << kReceiver)); }
  Label operator|(Label other) const { return Label(bits_ | other.bits_); }

  SectorMask sectors() const { return field(0, kOperation); }
  Operation operation() const { return Operation(field(kOperation, kFromClusterCaches)); }
  bool from_cluster_caches() const { return field(kFromClusterCaches, kHasData); }
  bool has_data() const { return field(kHasData, kIsPlainRead); }
  // It borrowed when it was sent, and has no other wish: if it hits, nothing needs its packet.
  bool is_plain_read() const { return field(kIsPlainRead, kReceiver); }
  u32 receiver() const { return field(kReceiver, kIsFar); }
  bool is_far() const { return field(kIsFar, kCore); }
  u32 core() const { return field(kCore, kCluster); }
  u32 cluster() const { return field(kCluster, kBlock); }
  u32 block() const { return bits_ >> kBlock; }

  u64 first_address() const { return arch::first_address(block(), sectors()); }
  u32 request_sectors() const { return operation() == Operation::Read ? 0 : count_sectors(sectors()); }
  u32 response_sectors() const { return operation() == Operation::Write ? 0 : count_sectors(sectors()); }

 private:
  static constexpr u32 kOperation = 4, kFromClusterCaches = 6, kHasData = 7, kIsPlainRead = 8, kReceiver = 9,
                       kIsFar = 15, kCore = 16, kCluster = 26, kBlock = 32;

  explicit Label(u64 bits) : bits_(bits) {}
  u32 field(u32 first, u32 end) const { return static_cast<u32>(bits_) >> first & low_bits(end - first); }

  u64 bits_ = 0;
};

struct Message {
  static Message carrying(Packet& packet, Cycle at) { return {at, Errand(packet).number(), Label(packet)}; }
  Errand errand() const { return Errand(number); }
  bool has_ticket() const { return errand().is_ticket(); }
  Packet* packet() const { return std::bit_cast<Packet*>(number); }

  Cycle at;
  u64 number;
  Label label;
};

using Messages = std::span<const Message* const>;

}  // namespace warpline::arch
