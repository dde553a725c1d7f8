// Runs the executable as a user would, on files that a test makes.
#pragma once

#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <string>
#include <vector>

#include "sim/io/files.h"
#include "sim/io/process.h"

namespace warpline::test {

inline const std::filesystem::path kSourceFolder = WARPLINE_SOURCE_DIR;
inline const std::string kExecutable = WARPLINE_EXECUTABLE;

inline std::string read_file(const std::filesystem::path& path) {
  std::string bytes(std::filesystem::file_size(path), '\0');
  open_input(path).read(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  return bytes;
}

template <class Element>
std::vector<Element> read_elements(const std::filesystem::path& path) {
  const std::string bytes = read_file(path);
  std::vector<Element> elements(bytes.size() / sizeof(Element));
  std::memcpy(elements.data(), bytes.data(), elements.size() * sizeof(Element));
  return elements;
}

// A folder that lasts as long as the test.
class Scratch : public TemporaryFolder {
 public:
  std::string operator/(const std::string& name) const { return path() / name; }

  // Returns the file's path.
  std::string write(const std::string& name, std::string_view text) const {
    make_folder((path() / name).parent_path());
    write_file(path() / name, text);
    return *this / name;
  }
};

// Waits for another process to make it so.
template <class Condition>
bool eventually(Condition holds) {
  for (int tries = 0; tries < 6000 && !holds(); ++tries) usleep(10'000);
  return holds();
}

struct Outcome {
  int status = 0;
  std::string out, errors;
};

inline Outcome run_program(const std::vector<std::string>& command) {
  const Scratch scratch;
  const int status = wait_for_process(start_process(command, scratch / "out", scratch / "errors"));
  return {status, read_file(scratch / "out"), read_file(scratch / "errors")};
}

inline Outcome run_warpline(std::vector<std::string> words) {
  words.insert(words.begin(), kExecutable);
  return run_program(words);
}

}  // namespace warpline::test
