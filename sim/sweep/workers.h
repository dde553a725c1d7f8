// The two ways to run points: each in a process of its own, which writes its result and a log.txt to the store.
#pragma once

#include <functional>

#include "sim/sweep/store.h"

namespace warpline::sweep {

using Keys = std::vector<std::string>;

// Calls `ended` with each point's key as its process ends.
void run_locally(const Store& store, const Keys& keys, u64 jobs, const std::function<void(const std::string&)>& ended);

// Returns the job's number.
std::string submit_to_slurm(const Store& store, const Keys& keys, const SlurmOptions& options);
// Whichever sweep submitted it.
bool has_slurm_job(const Store& store);
void wait_for_slurm(const Store& store);

// The job array's script. Task T runs points T, T + tasks, and so on.
std::string slurm_script(const std::filesystem::path& folder, const Keys& keys, u64 tasks);

}  // namespace warpline::sweep
