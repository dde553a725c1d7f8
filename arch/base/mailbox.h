// The messages that are on their way to one island.
#pragma once

#include <vector>

#include "arch/base/throughput.h"

namespace warpline::arch {

class Module;
struct Packet;

struct Message {
  Cycle at;
  Module* to;
  union {
    Packet* packet;
    u64 number;
  };
};

class Mailbox {
 public:
  void post(const Message& message) { posted_.push_back(message); }
  // Puts what has been posted in order of time. Messages for one cycle stay in the order of posting.
  void sort();

  // These see only what has been sorted.
  Cycle next_time() const { return next_ == end_ ? kNever : next_->at; }
  const Message& take() { return *next_++; }
  const Message* ahead(size_t places) const { return places < size_t(end_ - next_) ? next_ + places : nullptr; }

 private:
  std::vector<Message> posted_, sorted_;
  const Message *next_ = nullptr, *end_ = nullptr;
};

}  // namespace warpline::arch
