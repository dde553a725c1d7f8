// A sweep's folder. Each file in it appears whole or not at all, and is named by what it was made from.
//
//   workloads/DIGEST/  workload.yaml, its PTX and its data, as they were when the sweep was planned; for a program,
//                      workload.yaml has its command
//   plugins/DIGEST.so  a plug-in, likewise
//   points/KEY/        point.json and gpu.yaml, which say what to run; then result.json
#pragma once

#include <optional>

#include "sim/statistics.h"
#include "sim/sweep/study.h"

namespace warpline::sweep {

constexpr int kStoreFormat = 1;

// As it is read. A map that keeps its order would search through all of a launch's counters for each of them.
using Record = nlohmann::json;

class Store {
 public:
  explicit Store(const std::filesystem::path& folder);

  const std::filesystem::path& folder() const { return folder_; }
  std::filesystem::path folder_of(const std::string& key) const { return folder_ / "points" / key; }

  // Every point that is added after this will load it.
  void add_plugin(const std::filesystem::path& file);
  // With `options` in place of its own. Returns its digest.
  std::string add_workload(const Workload& workload, const Assignments& options);
  // A program stays where it is. Its digest covers its file, and those that its arguments name.
  std::string add_program(const Workload& program, const Assignments& options);
  // Returns its key: a digest of the arguments, the plug-ins and this build of Warpline.
  std::string add_point(const std::string& workload_digest, const GpuDescription& gpu, RunLimits limits) const;

  // The statistics, with "error" if the run failed. None if the point has yet to be run, or its file is damaged.
  std::optional<Record> result(const std::string& key) const;
  void forget_result(const std::string& key) const;

 private:
  std::filesystem::path folder_;
  std::string build_;
  std::vector<std::string> plugins_;                           // relative to a point's folder
  std::map<std::filesystem::path, std::string> data_names_;    // by the user's file
  std::map<std::string, std::filesystem::path> first_copies_;  // by name
};

// Moves to `folder`, simulates its point and writes the result. A failure that would happen again is a result too.
void run_point(const std::filesystem::path& folder);

}  // namespace warpline::sweep
