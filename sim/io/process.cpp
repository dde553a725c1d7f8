#include "sim/io/process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <sstream>

#include "isa/base/errors.h"
#include "sim/io/interrupt.h"

namespace warpline {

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

  constexpr int kCreate = O_WRONLY | O_CREAT | O_TRUNC | O_APPEND;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (!output.empty()) posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output.c_str(), kCreate, 0666);
  if (!errors.empty()) posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, errors.c_str(), kCreate, 0666);
  pid_t process = 0;
  const int error = posix_spawnp(&process, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error) throw InputError(fmt::format("cannot start {}: {}", quote(command[0]), std::strerror(error)));
  return process;
}

int wait_for_process(pid_t process) {
  int status = 0;
  do {
    if (interrupt_flag()) kill(process, SIGTERM);
  } while (waitpid(process, &status, 0) < 0 && errno == EINTR);
  throw_if_interrupted();
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

}  // namespace warpline
