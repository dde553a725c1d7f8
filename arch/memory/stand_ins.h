// Packets for the tickets that a slice cannot answer at once. They last until it has.
#pragma once

#include "arch/base/pool.h"
#include "arch/memory/crossbar.h"

namespace warpline::arch {

class StandIns final : private Requester {
 public:
  StandIns(Quarters& quarters, std::span<Waypoint* const> outlets) : outlets_(outlets), packets_(quarters) {}

  Packet& take(const Message& read) {
    Packet& packet = packets_.take();
    // Only observers ask for an origin, and nothing borrows while they watch.
    const Intent intent{.core = static_cast<u16>(read.label.core()), .origin = read.label.cluster()};
    packet.start(intent, read.label.block(), read.label.sectors(), *this);
    packet.lanes = read.number;
    packet.form.is_ragged = true;  // so that its bytes are asked for, in the rare case that they matter
    return packet;
  }
  void give_back(Packet& packet) { packets_.give_back(packet); }

 private:
  void complete(Packet& packet, Cycle at) override {
    static_cast<Outlet*>(outlets_[packet.origin])->send({at, packet.lanes, Label(packet)});
    give_back(packet);
  }
  ByteMask bytes_of(const Packet& packet) const override {
    return Errand(packet.lanes).ticket().needed_bytes(packet.sectors);
  }

  std::span<Waypoint* const> outlets_;
  Pool<Packet> packets_;
};

}  // namespace warpline::arch
