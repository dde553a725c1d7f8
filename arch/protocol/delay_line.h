// Packets that wait for their time, and leave in the order they came.
#pragma once

#include "arch/engine/pool.h"
#include "arch/protocol/packet.h"

namespace warpline::arch {

class DelayLine {
 public:
  explicit DelayLine(PartitionArena& local_arena) : waiting_(local_arena) {}

  void push(Packet& packet, Cycle due) {
    if (waiting_.empty()) due_ = due;
    waiting_.push({due, &packet});
  }
  // When the first may leave.
  Cycle due() const { return due_; }
  Packet& front() const { return *waiting_.front().second; }
  Packet* behind_front(u32 places) const { return places < waiting_.size() ? waiting_[places].second : nullptr; }
  Packet& pop() {
    Packet& packet = *waiting_.pop().second;
    due_ = waiting_.empty() ? kNever : waiting_.front().first;
    host_prefetch(waiting_[kAhead].second);
    return packet;
  }

  void host_prefetch_front() const {
    for (u32 place = 0; place <= kAhead && place < waiting_.size(); ++place) host_prefetch(waiting_[place].second);
  }

 private:
  static constexpr u32 kAhead = 6;

  Cycle due_ = kNever;
  Ring<std::pair<Cycle, Packet*>> waiting_;
};

}  // namespace warpline::arch
