// Builds the programs in test/cuda, and runs them under `exec`.
#pragma once

#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include "sim/statistics.h"
#include "test/sim/harness.h"

namespace warpline::test {

inline const Scratch& cuda_programs() {
  static const Scratch folder;
  return folder;
}

inline std::string built_by_cc(const std::string& name, const std::string& flag = "-O0") {
  std::string program = cuda_programs() / (name + flag);
  if (std::filesystem::exists(program)) return program;
  const std::string file = name.ends_with(".cpp") ? name : name + ".cu";
  const Outcome build = run_warpline({"cc", kSourceFolder / "test/cuda" / file, flag, "-o", program});
  INFO(build.errors);
  REQUIRE(build.status == 0);
  return program;
}

struct Execution : Outcome {
  Json launches;
};

inline Execution execute(const std::vector<std::string>& command, std::vector<std::string> words = {}) {
  const Scratch scratch;
  words.insert(words.begin(), {"exec", "--json", scratch / "stats.json"});
  words.emplace_back("--");
  words.insert(words.end(), command.begin(), command.end());
  Execution result{run_warpline(words)};
  if (std::filesystem::exists(scratch / "stats.json"))
    result.launches = Json::parse(read_file(scratch / "stats.json"))["launches"];
  UNSCOPED_INFO(result.out << result.errors);
  return result;
}

}  // namespace warpline::test
