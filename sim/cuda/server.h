// Runs a program, and answers its processes' requests one at a time.
#pragma once

#include <list>

#include "sim/cuda/client.h"

namespace warpline::cuda {

class Server {
 public:
  // Sets the variables by which programs that we start will find us.
  explicit Server(Session& session);

  // Returns the program's exit status, or 128 plus the signal that ended it.
  int run(const std::vector<std::string>& command);
  bool was_reached() const { return was_reached_; }

 private:
  struct Connection {
    Connection(int number, Session& session) : socket(number, "cannot accept the program's call"), client(session) {}
    Descriptor socket;
    Client client;
  };

  void accept_connection();
  void serve_for_a_moment();

  Session& session_;
  Descriptor listener_;
  std::list<Connection> connections_;
  bool was_reached_ = false;
};

}  // namespace warpline::cuda
