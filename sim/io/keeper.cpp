// This runs in the fork of a process that may have had threads, so it makes system calls and allocates nothing.
#include "sim/io/keeper.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <csignal>
#include <utility>

#include "sim/io/process.h"

namespace warpline {
namespace {

constexpr int kGraceSeconds = 2, kCouldNotStart = 127;

void end_with(pid_t parent, int signal) {
  prctl(PR_SET_PDEATHSIG, signal);
  if (getppid() != parent) _exit(kCouldNotStart);
}

struct Ending {
  int status = 0;
  bool was_asked_for = false;
};

Ending await_program(pid_t program) {
  sigset_t awaited;
  sigemptyset(&awaited);
  for (const int number : {SIGCHLD, SIGINT, SIGTERM, SIGALRM}) sigaddset(&awaited, number);
  for (Ending ending;;) {
    siginfo_t sender{};
    const int number = sigwaitinfo(&awaited, &sender);
    // The terminal's Ctrl-C reaches the program by itself.
    if (number == SIGINT && sender.si_code == SI_USER) kill(program, SIGINT);
    if (number == SIGTERM && !std::exchange(ending.was_asked_for, true)) {
      kill(program, SIGTERM);
      alarm(kGraceSeconds);
    }
    if (number == SIGALRM) kill(program, SIGKILL);
    for (pid_t ended = 0; (ended = waitpid(-1, &ending.status, WNOHANG)) > 0;) {
      if (ended == program) return ending;
    }
  }
}

bool has_children() {
  pid_t ended = 0;
  while ((ended = waitpid(-1, nullptr, WNOHANG)) > 0) continue;
  return ended == 0;
}

void signal_children(int number) {
  std::array<char, 1 << 14> list{};
  const int file = open("/proc/thread-self/children", O_RDONLY);
  const ssize_t size = read(file, list.data(), list.size());
  close(file);
  for (const char *next = list.data(), *end = next + size; next < end; ++next) {
    pid_t child = 0;
    next = std::from_chars(next, end, child).ptr;
    if (child > 0 && next < end) kill(child, number);  // a number that the buffer has cut has no space after it
  }
}

// As each orphan ends, its own children become the keeper's.
void end_orphans(int signal) {
  constexpr int kRoundMilliseconds = 10;
  for (int round = 0; round < kGraceSeconds * 1000 / kRoundMilliseconds && has_children(); ++round) {
    if (signal) signal_children(signal);
    poll(nullptr, 0, kRoundMilliseconds);
  }
}

// Before 2.34 glibc has no closefrom, and before 5.9 Linux has no close_range.
void close_every_descriptor() {
  constexpr long kCloseRange = 436;
  if (syscall(kCloseRange, 0U, ~0U, 0U) == 0) return;
  for (long descriptor = sysconf(_SC_OPEN_MAX); descriptor-- > 0;) close(static_cast<int>(descriptor));
}

}  // namespace

void fork_under_keeper(pid_t parent) {
  end_with(parent, SIGTERM);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  std::signal(SIGCHLD, SIG_DFL);
  const pid_t keeper = getpid(), program = fork();
  if (program < 0) _exit(kCouldNotStart);
  if (program == 0) return end_with(keeper, SIGKILL);

  close_every_descriptor();
  const Ending ending = await_program(program);
  if (!ending.was_asked_for) end_orphans(0);  // a pipeline's last stage may still be writing
  end_orphans(SIGTERM);
  end_orphans(SIGKILL);
  _exit(exit_status_of(ending.status));
}

}  // namespace warpline
