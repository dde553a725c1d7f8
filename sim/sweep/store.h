// A sweep's folder. Each file in it appears whole or not at all, and is named by what it was made from.
//
//   workloads/DIGEST/  workload.yaml, its PTX and its data, as they were when the sweep was planned
//   points/KEY/        point.json and gpu.yaml, which say what to run; then result.json
#pragma once

#include <optional>

#include "sim/statistics.h"
#include "sim/sweep/study.h"

namespace warpline::sweep {

constexpr int kStoreFormat = 1;

class Store {
 public:
  explicit Store(const std::filesystem::path& folder);

  const std::filesystem::path& folder() const { return folder_; }
  std::filesystem::path folder_of(const std::string& key) const { return folder_ / "points" / key; }

  // Returns its digest.
  std::string add_workload(const Workload& workload) const;
  // Returns its key: a digest of the arguments, and of this build of Warpline.
  std::string add_point(const std::string& workload_digest, const GpuDescription& gpu, RunLimits limits) const;

  // The statistics, with "error" if the run failed. None if the point has yet to be run, or its file is damaged.
  std::optional<Json> result(const std::string& key) const;
  void forget_result(const std::string& key) const;

 private:
  std::filesystem::path folder_;
  std::string build_;
};

// Moves to `folder`, simulates its point and writes the result. A failure that would happen again is a result too.
void run_point(const std::filesystem::path& folder);

}  // namespace warpline::sweep
