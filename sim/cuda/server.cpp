#include "sim/cuda/server.h"

#include <poll.h>
#include <sys/un.h>
#include <sys/wait.h>

#include <csignal>

#include "sim/io/interrupt.h"
#include "sim/io/process.h"

namespace warpline::cuda {
namespace {

// Leaves the exit status to be collected.
bool has_ended(pid_t process) {
  siginfo_t news{};
  return waitid(P_PID, process, &news, WEXITED | WNOHANG | WNOWAIT) != 0 || news.si_pid != 0;
}

}  // namespace

Server::Server(Session& session)
    : session_(session), listener_(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), "cannot create a socket") {
  // Bound to no name, a socket is given a free one that leaves nothing on disk.
  sockaddr_un address{.sun_family = AF_UNIX};
  socklen_t length = sizeof address;
  checked(bind(listener_, reinterpret_cast<sockaddr*>(&address), sizeof address.sun_family), "cannot bind a socket");
  checked(getsockname(listener_, reinterpret_cast<sockaddr*>(&address), &length), "cannot name a socket");
  checked(listen(listener_, SOMAXCONN), "cannot listen on a socket");
  setenv(kSocketVariable, address.sun_path + 1, 1);
  setenv(kMirrorVariable, session.mirror_file.path().c_str(), 1);
}

void Server::accept_connection() {
  const Connection& added = connections_.emplace_back(accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC), session_);
  // Any user of this host can see the socket.
  ucred peer{};
  socklen_t length = sizeof peer;
  if (getsockopt(added.socket, SOL_SOCKET, SO_PEERCRED, &peer, &length) == 0 && peer.uid == geteuid()) {
    was_reached_ = true;
  } else {
    connections_.pop_back();
  }
}

void Server::serve_for_a_moment() {
  constexpr int kMilliseconds = 10;
  std::vector<pollfd> sockets;
  for (const Connection& connection : connections_) sockets.push_back({connection.socket, POLLIN});
  sockets.push_back({listener_, POLLIN});
  if (poll(sockets.data(), sockets.size(), kMilliseconds) <= 0) return;
  auto news = sockets.begin();
  connections_.remove_if([&](Connection& connection) {
    if (!(news++)->revents) return false;
    Message<request::Any> request;
    if (request.receive_from(connection.socket) && connection.client.answer(request).send_to(connection.socket)) {
      return false;
    }
    connection.client.free_all();
    return true;
  });
  if (news->revents) accept_connection();
}

int Server::run(const std::vector<std::string>& command) {
  const pid_t program = start_process(command);
  try {
    while (!has_ended(program)) {
      throw_if_interrupted();
      serve_for_a_moment();
    }
  } catch (...) {
    kill(program, SIGTERM);
    throw;
  }
  return wait_for_process(program);
}

}  // namespace warpline::cuda
