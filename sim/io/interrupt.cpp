#include "sim/io/interrupt.h"

#include <unistd.h>

#include <array>
#include <csignal>

#include "isa/exec/launch.h"

namespace warpline {
namespace {

std::atomic<bool> was_interrupted;
std::atomic<int> caught_signal{SIGINT};
// A signal handler may not lock or allocate, hence a fixed table.
std::array<std::atomic<const char*>, 1024> unfinished_files;

void exchange_unfinished(const char* from, const char* to) {
  for (std::atomic<const char*>& slot : unfinished_files) {
    const char* expected = from;
    if (slot.compare_exchange_strong(expected, to)) return;
  }
}

void handle_signal(int number, void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_NODEFER;
  sigaction(number, &action, nullptr);
}

void on_interrupt(int number) {
  caught_signal = number;
  if (was_interrupted.exchange(true)) die_of_interrupt();
  handle_signal(SIGALRM, [](int) { die_of_interrupt(); });
  alarm(1);
}

void on_broken_pipe(int number) {
  caught_signal = number;
  die_of_interrupt();
}

}  // namespace

void catch_interrupts() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    struct sigaction before{};
    sigaction(number, nullptr, &before);
    if (number == SIGHUP && before.sa_handler == SIG_IGN) continue;  // under nohup
    handle_signal(number, number == SIGPIPE ? on_broken_pipe : on_interrupt);
  }
  handle_signal(SIGXFSZ, [](int) {});  // a file that outgrows its limit fails as on a full disk
}

const std::atomic<bool>& interrupt_flag() { return was_interrupted; }

void throw_if_interrupted() {
  if (was_interrupted) throw isa::Interrupted();
}

void allow_time_to_finish() { alarm(0); }

void die_of_interrupt() {
  for (const std::atomic<const char*>& slot : unfinished_files) {
    if (const char* path = slot) unlink(path);
  }
  handle_signal(caught_signal, SIG_DFL);
  raise(caught_signal);
  _exit(128 + caught_signal);
}

void remove_if_killed(const char* path) { exchange_unfinished(nullptr, path); }
void keep_if_killed(const char* path) { exchange_unfinished(path, nullptr); }

}  // namespace warpline
