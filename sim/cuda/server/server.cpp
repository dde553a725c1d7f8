#include "sim/cuda/server/server.h"

#include <poll.h>
#include <sys/un.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>

#include "isa/exec/launch.h"
#include "sim/io/interrupt.h"
#include "sim/io/process.h"

namespace warpline::cuda {
namespace {

using namespace std::chrono_literals;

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
  name_ = address.sun_path + 1;
}

void Server::accept_connection() {
  const Process& added = processes_.emplace_back(accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC), session_);
  // Any user of this host can see the socket.
  ucred peer{};
  socklen_t length = sizeof peer;
  if (getsockopt(added.socket(), SOL_SOCKET, SO_PEERCRED, &peer, &length) == 0 && peer.uid == geteuid()) {
    was_reached_ = true;
  } else {
    processes_.pop_back();
  }
}

bool Server::take_requests(std::chrono::milliseconds patience) {
  std::vector<pollfd> sockets;
  for (const Process& process : processes_) sockets.push_back({process.socket(), POLLIN});
  sockets.push_back({listener_, POLLIN});
  if (poll(sockets.data(), sockets.size(), static_cast<int>(patience.count())) <= 0) return false;
  auto news = sockets.begin();
  for (Process& process : processes_) {
    if ((news++)->revents) process.take_request();
  }
  if (news->revents) accept_connection();
  last_request_ = Clock::now();
  return true;
}

// Work that the host has yet to submit may belong beside or before what it has. So the device runs only as far as a
// call waits for it, and stands still during a host function. A host that stays silent may be waiting in some other
// way.
std::optional<u64> Server::cycle_to_run_to() const {
  std::optional<u64> limit;
  bool is_in_host_function = false;
  for (const Process& process : processes_) {
    if (const auto patience = process.patience(); patience && Clock::now() - last_request_ > *patience)
      return Timeline::kNoLimit;
    limit = std::max(limit, process.awaited_cycle());
    is_in_host_function |= process.is_in_host_function();
  }
  return is_in_host_function ? std::nullopt : limit;
}

bool Server::run_device() {
  bool has_moved = false;
  try {
    const std::optional<u64> limit = cycle_to_run_to();
    has_moved = !session_.error && limit && session_.timeline.step(*limit);
  } catch (const isa::Interrupted&) {
    throw;
  } catch (const std::exception&) {
    session_.error = std::current_exception();
  }
  for (Process& process : processes_) process.answer_waits(has_moved);
  processes_.remove_if([](Process& process) { return process.clear_up_if_gone(); });
  return has_moved;
}

int Server::serve(pid_t program) {
  try {
    for (bool is_busy = true; is_busy || !has_ended(program);) {
      throw_if_interrupted();
      const bool was_asked = take_requests(is_busy ? 0ms : 5ms);
      is_busy = run_device() || was_asked;
    }
    while (take_requests(0ms) || run_device()) throw_if_interrupted();
  } catch (...) {
    kill(program, SIGTERM);
    throw;
  }
  return wait_for_process(program);
}

}  // namespace warpline::cuda
