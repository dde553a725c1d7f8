#include "sim/cuda/client/connection.h"

#include <sys/un.h>
#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>

#include "sim/cuda/client/early_reads.h"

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

// Whichever waiting thread comes first reads the replies for all.
class Line {
 public:
  Message<Reply> exchange(const request::Any& request, std::string_view data) {
    const u64 number = send(request, data);
    std::unique_lock lock(mutex_);
    while (!replies_.contains(number)) {
      if (is_being_read_) {
        arrival_.wait(lock);
        continue;
      }
      is_being_read_ = true;
      lock.unlock();
      Message<Reply> reply = receive();
      lock.lock();
      is_being_read_ = false;
      replies_[reply.head.number] = std::move(reply);
      arrival_.notify_all();
    }
    return std::move(replies_.extract(number).mapped());
  }

 private:
  u64 send(const request::Any& request, std::string_view data) {
    const std::lock_guard lock(sending_);
    if (!Message<Request>{{++requests_, request}, std::string(data)}.send_to(socket_)) leave(kServerGone);
    return requests_;
  }

  Message<Reply> receive() const {
    Message<Reply> reply;
    if (!reply.receive_from(socket_)) leave(kServerGone);
    const size_t own_bytes = reply.data.size() - reply.head.printed_bytes;
    if (reply.head.printed_bytes) std::fwrite(&reply.data[own_bytes], 1, reply.head.printed_bytes, stdout);
    reply.data.resize(own_bytes);
    if (reply.head.stopped) leave();
    return reply;
  }

  static constexpr const char* kServerGone = "'warpline exec' has ended before this program";
  const int socket_ = connect_to_server();
  std::mutex sending_, mutex_;
  std::condition_variable arrival_;
  u64 requests_ = 0;
  std::map<u64, Message<Reply>> replies_;
  bool is_being_read_ = false;
};

std::atomic<pid_t> line_owner = 0;

// So that what the last kernels print is seen.
void finish_work() {
  if (!is_connected()) return;
  const std::vector<HostRead> reads = stop_watching_results();
  exchange(request::WaitForAll{.is_leaving = true});
  report_if_changed(reads);
}

}  // namespace

Message<Reply> exchange(const request::Any& request, std::string_view data) {
  // It outlives the program's destructors, which may still call.
  static Line* const line = [] {
    line_owner = getpid();
    std::atexit(finish_work);
    return new Line;
  }();
  if (!is_connected()) leave("a child process cannot use the GPU that its parent has used: fork before any CUDA call");
  return line->exchange(request, data);
}

bool is_connected() { return line_owner == getpid(); }

void warn(const std::string& message) { exchange(request::Warn{}, message); }

void stop(const std::string& message) {
  exchange(request::Stop{}, message);
  leave();
}

}  // namespace warpline::cuda
