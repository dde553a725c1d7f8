#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "sim/io/files.h"
#include "sim/io/interrupt.h"
#include "sim/io/process.h"
#include "sim/sweep/digest.h"
#include "sim/sweep/workers.h"

namespace warpline::sweep {
namespace {

std::string shell_word(std::string_view text) {
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? R"('\'')" : std::string(1, letter);
  return word + '\'';
}

// Slurm expands % anywhere in the path, and cannot be given a backslash.
std::string log_pattern(const std::filesystem::path& folder) {
  std::string pattern;
  for (const char letter : folder.string()) pattern.append(letter == '%' ? 2 : 1, letter);
  return pattern.find('\\') == std::string::npos ? pattern + "/%A_%a.log" : "/dev/null";
}

std::string job_name(const Store& store) { return "warpline-" + digest_of(canonical(store.folder()).string()); }

std::string ask_slurm(const std::vector<std::string>& command) {
  constexpr u64 kMostBytes = 16 << 20;
  const TemporaryFolder scratch;
  const bool failed = wait_for_process(start_process(command, scratch.path() / "out", scratch.path() / "errors")) != 0;
  const std::string text = read_text(scratch.path() / (failed ? "errors" : "out"), kMostBytes);
  if (failed) throw InputError(fmt::format("{} failed:\n{}", command[0], text.substr(0, text.rfind('\n'))));
  return text;
}

void pause_for(int milliseconds) {
  poll(nullptr, 0, milliseconds);
  throw_if_interrupted();
}

// squeue takes defaults from its environment, and a filter there could hide the job.
void drop_queue_filters() {
  std::vector<std::string> names;
  for (char** entry = environ; *entry; ++entry) {
    const std::string_view text = *entry;
    if (text.starts_with("SQUEUE_")) names.emplace_back(text.substr(0, text.find('=')));
  }
  for (const std::string& name : names) unsetenv(name.c_str());
}

// Of squeue's lines. A state that is not known to be final may yet run.
std::set<std::string> live_states(const std::string& listing) {
  static const std::set<std::string> kFinal{"BOOT_FAIL", "CANCELLED",     "COMPLETED", "DEADLINE", "FAILED",
                                            "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "REVOKED",  "TIMEOUT"};
  std::set<std::string> states;
  std::istringstream lines(listing);
  for (std::string line; std::getline(lines, line);) {
    std::string state;
    if (std::istringstream(line) >> state && state != "CLUSTER:" && !kFinal.contains(state)) states.insert(state);
  }
  return states;
}

}  // namespace

std::string slurm_script(const std::filesystem::path& folder, const Keys& keys, u64 tasks) {
  return fmt::format(R"(#!/bin/bash
# Written by 'warpline sweep'.
keys=(
{}
)
cd {}/points || exit
for ((i = SLURM_ARRAY_TASK_ID; i < ${{#keys[@]}}; i += {})); do
  {} sweep --point "${{keys[i]}}" >"${{keys[i]}}/log.txt" 2>&1
done
)",
                     fmt::join(keys, "\n"), shell_word(folder.string()), tasks,
                     shell_word(std::filesystem::read_symlink("/proc/self/exe").string()));
}

SlurmQueue::SlurmQueue(const Store& store, const SlurmOptions& options, std::ostream& out)
    : store_(store), options_(options), out_(out) {
  for (const char* program : {"sbatch", "squeue"}) {
    if (!find_program({program})) throw InputError(fmt::format("--slurm needs {}, which is not on PATH", program));
  }
  drop_queue_filters();
  make_folder(store.folder() / "slurm");
  // Two sweeps that both found no job would both submit one. Some clusters' file systems have no locks.
  lock_ = open((store.folder() / "slurm/lock").c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0666);
  if (flock(lock_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return;
  out_ << "Waiting for another sweep in this folder.\n" << std::flush;
  flock(lock_, LOCK_EX);  // Ctrl-C ends this, and then the next call
}

SlurmQueue::~SlurmQueue() { close(lock_); }

std::string SlurmQueue::submit(const Keys& keys) const {
  const u64 tasks = std::min<u64>(keys.size(), options_.max_tasks);
  const std::filesystem::path folder = store_.folder() / "slurm";
  write_file(folder / "job.sh", slurm_script(store_.folder(), keys, tasks));
  std::vector<std::string> command{"sbatch", "--output=" + log_pattern(folder)};
  command.insert(command.end(), options_.flags.begin(), options_.flags.end());
  const std::string throttle = options_.max_running ? fmt::format("%{}", options_.max_running) : "";
  command.insert(command.end(), {"--parsable", "--job-name=" + job_name(store_), "--chdir=" + folder.string(),
                                 fmt::format("--array=0-{}{}", tasks - 1, throttle), folder / "job.sh"});
  const std::string answer = ask_slurm(command);
  return answer.substr(0, answer.find_first_of(";\n"));
}

std::string SlurmQueue::ask_states() const {
  constexpr int kMostTries = 6;
  // --all takes in hidden partitions.
  std::vector<std::string> command{
      "squeue", "--me", "--all", "--states=all", "--noheader", "--format=%T", "--name=" + job_name(store_)};
  for (const std::string& flag : options_.flags) {
    if (flag.starts_with("--clusters=")) command.push_back(flag);
  }
  for (int tries = 1;; ++tries) {
    try {
      return ask_slurm(command);
    } catch (const InputError& error) {
      if (tries == kMostTries)
        throw InputError(fmt::format("{}\nAny job carries on: repeat this command to collect it.", error.what()));
    }
    pause_for(125 << tries);
  }
}

void SlurmQueue::wait() const {
  // A cluster's controller is shared, so a long job is asked after ever more rarely.
  constexpr int kLongestMilliseconds = 60'000;
  std::set<std::string> reported;
  for (int pause = 500;; pause = std::min(pause * 9 / 8, kLongestMilliseconds)) {
    const std::set<std::string> states = live_states(ask_states());
    if (states.empty()) return;
    if (states != reported) out_ << fmt::format("Waiting for Slurm: {}\n", fmt::join(states, ", ")) << std::flush;
    reported = states;
    pause_for(pause);
  }
}

}  // namespace warpline::sweep
