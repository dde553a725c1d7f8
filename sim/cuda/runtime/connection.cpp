#include "sim/cuda/runtime/connection.h"

#include <sys/un.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace warpline::cuda {
namespace {

// The program's exit handlers would only call the runtime again.
[[noreturn]] void leave(const std::string& message = "") {
  std::fflush(nullptr);
  if (!message.empty()) std::fprintf(stderr, "warpline: error: %s\n", message.c_str());
  _exit(kStoppedStatus);
}

int connect_to_server() {
  const char* name = std::getenv(kSocketVariable);
  if (!name) leave(std::string("this program needs a simulated GPU; run: warpline exec -- ") + program_invocation_name);
  sockaddr_un address{.sun_family = AF_UNIX};
  const size_t length = std::string_view(name).copy(address.sun_path + 1, sizeof address.sun_path - 1);
  const int line = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (connect(line, reinterpret_cast<sockaddr*>(&address), offsetof(sockaddr_un, sun_path) + 1 + length) != 0) {
    leave(std::string("cannot reach 'warpline exec': ") + std::strerror(errno));
  }
  return line;
}

}  // namespace

Message<Reply> exchange(const request::Any& request, std::string_view data) {
  static const int line = connect_to_server();
  static const pid_t owner = getpid();
  if (getpid() != owner)
    leave("a child process cannot use the GPU that its parent has used: fork before any CUDA call");
  Message<Reply> reply;
  if (!Message<request::Any>{request, std::string(data)}.send_to(line) || !reply.receive_from(line)) {
    leave("'warpline exec' has ended before this program");
  }
  if (reply.head.stopped) leave();
  return reply;
}

void stop(const std::string& message) {
  exchange(request::Stop{}, message);
  leave();
}

}  // namespace warpline::cuda
