// Packets that wait for their time, and leave in the order they came.
#pragma once

#include "arch/base/packet.h"
#include "arch/base/pool.h"

namespace warpline::arch {

class DelayLine {
 public:
  void push(Packet& packet, Cycle due) {
    packet.due = due;
    if (packets_.empty()) due_ = due;
    packets_.push(packet);
  }
  // When the first may leave.
  Cycle due() const { return due_; }
  Packet& pop() {
    Packet& packet = packets_.pop();
    due_ = packets_.empty() ? kNever : packets_.front().due;
    return packet;
  }
  void put_back(Packet& packet) {
    due_ = packet.due;
    packets_.push_front(packet);
  }

 private:
  Chain<Packet> packets_;
  Cycle due_ = kNever;
};

}  // namespace warpline::arch
