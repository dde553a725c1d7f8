// Answers the requests of a program's processes, and lets the device run when they need it to.
#pragma once

#include <chrono>
#include <list>

#include "sim/cuda/server/process.h"

namespace warpline::cuda {

class Server {
 public:
  explicit Server(Session& session);

  // Of the socket, in the abstract namespace.
  const std::string& name() const { return name_; }
  // Returns the program's exit status, or 128 plus the signal that ended it.
  int serve(pid_t program);
  bool was_reached() const { return was_reached_; }

 private:
  using Clock = std::chrono::steady_clock;

  void accept_connection();
  // Returns whether there were any.
  bool take_requests(std::chrono::milliseconds patience);
  std::optional<u64> cycle_to_run_to() const;
  // Returns whether the device did anything.
  bool run_device();

  Session& session_;
  Descriptor listener_;
  std::string name_;
  std::list<Process> processes_;
  Clock::time_point last_request_ = Clock::now();
  bool was_reached_ = false;
};

}  // namespace warpline::cuda
