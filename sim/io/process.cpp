#include "sim/io/process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <sstream>

#include "isa/base/errors.h"
#include "sim/io/interrupt.h"
#include "sim/io/keeper.h"

namespace warpline {
namespace {

bool redirect(int descriptor, const std::filesystem::path& file) {
  if (file.empty()) return true;
  const int opened = open(file.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666);
  return opened >= 0 && dup2(opened, descriptor) >= 0;
}

}  // namespace

std::optional<std::filesystem::path> find_program(const std::vector<std::string>& names) {
  const char* search_path = std::getenv("PATH");
  for (const std::string& name : names) {
    std::istringstream folders(search_path ? search_path : "");
    for (std::string folder; std::getline(folders, folder, ':');) {
      std::filesystem::path program = std::filesystem::path(folder) / name;
      if (access(program.c_str(), X_OK) == 0 && !std::filesystem::is_directory(program)) return program;
    }
  }
  return std::nullopt;
}

pid_t start_process(const std::vector<std::string>& command, const std::filesystem::path& output,
                    const std::filesystem::path& errors) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);

  std::array<int, 2> report{};  // carries errno if the program cannot be started, and closes when it has been
  const auto fail = [&](int error) {
    throw InputError(fmt::format("cannot start {}: {}", quote(command[0]), std::strerror(error)));
  };
  if (pipe2(report.data(), O_CLOEXEC) != 0) fail(errno);
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const pid_t parent = getpid(), process = fork();
  if (process == 0) {
    fork_under_keeper(parent);
    std::signal(SIGTERM, SIG_DFL);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    if (redirect(STDOUT_FILENO, output) && redirect(STDERR_FILENO, errors)) execvp(words[0], words.data());
    _exit(write(report[1], &errno, sizeof errno) < 0);
  }
  int error = process < 0 ? errno : 0;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  close(report[1]);
  while (read(report[0], &error, sizeof error) < 0 && errno == EINTR) continue;
  close(report[0]);
  if (error && process > 0) wait_for_process(process);
  if (error) fail(error);
  return process;
}

int exit_status_of(int wait_status) {
  return WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : 128 + WTERMSIG(wait_status);
}

int wait_for_process(pid_t process) {
  int status = 0;
  do {
    if (interrupt_flag()) kill(process, SIGTERM);
  } while (waitpid(process, &status, 0) < 0 && errno == EINTR);
  throw_if_interrupted();
  return exit_status_of(status);
}

}  // namespace warpline
