#include <sys/wait.h>

#include <csignal>

#include "sim/io/interrupt.h"
#include "sim/io/process.h"
#include "sim/sweep/workers.h"

namespace warpline::sweep {

void run_locally(const Store& store, const Keys& keys, u64 jobs, const std::function<void(const std::string&)>& ended) {
  std::map<pid_t, std::string> running;
  try {
    for (auto next = keys.begin(); next != keys.end() || !running.empty();) {
      throw_if_interrupted();
      if (next != keys.end() && running.size() < jobs) {
        const std::filesystem::path folder = store.folder_of(*next), log = folder / "log.txt";
        // This path stays valid even if the executable is rebuilt meanwhile.
        running[start_process({"/proc/self/exe", "sweep", "--point", folder}, log, log)] = *next;
        ++next;
        continue;
      }
      siginfo_t news{};
      if (waitid(P_ALL, 0, &news, WEXITED | WNOWAIT) != 0) continue;
      wait_for_process(news.si_pid);
      if (const auto point = running.extract(news.si_pid)) ended(point.mapped());
    }
  } catch (...) {
    for (const auto& [process, key] : running) kill(process, SIGTERM);
    throw;
  }
}

}  // namespace warpline::sweep
