// The two ways to run points: each in a process of its own, which writes its result and a log.txt to the store.
#pragma once

#include <functional>

#include "sim/sweep/store.h"

namespace warpline::sweep {

using Keys = std::vector<std::string>;

// Calls `ended` with each point's key as its process ends.
void run_locally(const Store& store, const Keys& keys, u64 jobs, const std::function<void(const std::string&)>& ended);

// A sweep's jobs on a Slurm cluster. They are known by its folder, so whichever sweep submitted them.
class SlurmQueue {
 public:
  // Waits until no other sweep is using the folder's jobs. What they do is reported to `out`.
  SlurmQueue(const Store& store, const SlurmOptions& options, std::ostream& out);
  SlurmQueue(const SlurmQueue&) = delete;
  SlurmQueue& operator=(const SlurmQueue&) = delete;
  ~SlurmQueue();

  // Returns the job's number.
  std::string submit(const Keys& keys) const;
  // Until no task is pending, running or suspended. Throws InputError if Slurm keeps failing to say.
  void wait() const;

 private:
  std::string ask_states() const;

  const Store& store_;
  const SlurmOptions& options_;
  std::ostream& out_;
  int lock_;
};

// The job array's script. Task T runs points T, T + tasks, and so on.
std::string slurm_script(const std::filesystem::path& folder, const Keys& keys, u64 tasks);

}  // namespace warpline::sweep
