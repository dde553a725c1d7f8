// Most reads borrow their bytes (see loans.h) and have no wishes, so a message's label says all there is to say about
// them. They need no packet, which the host would have to fetch again when the answer comes: a ticket takes its place.
// This is for speed alone, and any read can have a packet instead.
#pragma once

#include "arch/base/packet.h"

namespace warpline::arch {

// What a Requester is to a packet. A `note` tells it which of its reads is meant.
class TicketHolder {
 public:
  // These sectors have reached the L1.
  virtual void redeem(u16 note, SectorMask sectors) = 0;
  // `redeem` comes soon. See Part::expect.
  virtual void expect_redeem(u16) {}
  // The memory side calls these two as well, on any of its threads.
  virtual ByteMask needed_bytes(u16 note, SectorMask sectors) const = 0;
  // For when the loan may have been recalled: `block` has what the read finds.
  virtual void take_bytes(u16 note, SectorMask sectors, const u8* block) = 0;

 protected:
  ~TicketHolder() = default;
};

struct Ticket {
  void redeem(SectorMask sectors) const { holder.redeem(note, sectors); }
  void expect_redeem() const { holder.expect_redeem(note); }
  ByteMask needed_bytes(SectorMask sectors) const { return holder.needed_bytes(note, sectors); }
  void take_bytes(SectorMask sectors, const u8* block) const { holder.take_bytes(note, sectors, block); }

  TicketHolder& holder;
  u16 note;
};

// A packet or a ticket, in one word. A ticket's is odd.
class Errand {
 public:
  explicit Errand(u64 number) : number_(number) {}
  explicit Errand(Packet& packet) : number_(std::bit_cast<u64>(&packet)) {}
  explicit Errand(Ticket ticket) : number_(std::bit_cast<u64>(&ticket.holder) | u64{ticket.note} << kAddressBits | 1) {}

  u64 number() const { return number_; }
  bool is_ticket() const { return number_ & 1; }
  Packet& packet() const { return *std::bit_cast<Packet*>(number_); }
  Ticket ticket() const { return {*static_cast<TicketHolder*>(address()), static_cast<u16>(number_ >> kAddressBits)}; }
  // Of the packet, or of the ticket's holder.
  void* address() const { return std::bit_cast<void*>(number_ & (low_bits(kAddressBits) - 1)); }

 private:
  static constexpr u32 kAddressBits = 48;  // Linux maps nothing higher unless it is asked to

  u64 number_;
};

}  // namespace warpline::arch
