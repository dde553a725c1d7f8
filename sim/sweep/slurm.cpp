#include <fmt/format.h>
#include <poll.h>

#include <algorithm>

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

// The first line of its output.
std::string ask_slurm(const std::vector<std::string>& command) {
  constexpr u64 kMostBytes = 16 << 20;
  if (!find_program({command[0]})) throw InputError(fmt::format("--slurm needs {}, which is not on PATH", command[0]));
  const TemporaryFolder scratch;
  const bool failed = wait_for_process(start_process(command, scratch.path() / "out", scratch.path() / "errors")) != 0;
  const std::string text = read_text(scratch.path() / (failed ? "errors" : "out"), kMostBytes);
  if (failed) throw InputError(fmt::format("{} failed:\n{}", command[0], text.substr(0, text.rfind('\n'))));
  return text.substr(0, text.find('\n'));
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

std::string submit_to_slurm(const Store& store, const Keys& keys, const SlurmOptions& options) {
  const u64 tasks = std::min<u64>(keys.size(), options.max_tasks);
  const std::filesystem::path folder = store.folder() / "slurm";
  make_folder(folder);
  write_file(folder / "job.sh", slurm_script(store.folder(), keys, tasks));
  std::vector<std::string> command{"sbatch", "--output=" + log_pattern(folder)};
  command.insert(command.end(), options.flags.begin(), options.flags.end());
  const std::string throttle = options.max_running ? fmt::format("%{}", options.max_running) : "";
  command.insert(command.end(), {"--parsable", "--job-name=" + job_name(store), "--chdir=" + folder.string(),
                                 fmt::format("--array=0-{}{}", tasks - 1, throttle), folder / "job.sh"});
  return ask_slurm(command);
}

bool has_slurm_job(const Store& store) {
  return !ask_slurm({"squeue", "--me", "--noheader", "--format=%i", "--name=" + job_name(store)}).empty();
}

void wait_for_slurm(const Store& store) {
  // A cluster's controller is shared, so a long job is asked after ever more rarely.
  constexpr int kLongestMilliseconds = 60'000;
  for (int pause = 500; has_slurm_job(store); pause = std::min(pause * 9 / 8, kLongestMilliseconds)) {
    poll(nullptr, 0, pause);
    throw_if_interrupted();
  }
}

}  // namespace warpline::sweep
