#include "sim/io/inputs.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <fstream>
#include <map>
#include <optional>

#include "isa/base/errors.h"

namespace warpline {

namespace fs = std::filesystem;

namespace {

using FileIdentity = std::pair<dev_t, ino_t>;

std::optional<std::map<FileIdentity, fs::path>> protected_inputs;

std::optional<FileIdentity> identity_of(const fs::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return FileIdentity(status.st_dev, status.st_ino);
}

}  // namespace

InputProtection::InputProtection() { protected_inputs.emplace(); }
InputProtection::~InputProtection() { protected_inputs.reset(); }

void protect_input(const fs::path& path) {
  if (!protected_inputs) return;
  std::error_code ignored;
  // The links on its way may not last.
  if (const auto identity = identity_of(path)) (*protected_inputs)[*identity] = fs::canonical(path, ignored);
}

// In make's syntax, "\ ", "\#" and "$$" stand for their second characters.
void protect_dependencies(const fs::path& rule) {
  std::ifstream file(rule);
  std::string name;
  for (char letter = 0; file.get(letter);) {
    if (letter == ' ' || letter == '\n') {
      protect_input(name);
      name.clear();
      continue;
    }
    const int next = file.peek();
    if ((letter == '\\' && (next == ' ' || next == '#')) || (letter == '$' && next == '$')) file.get(letter);
    name += letter;
  }
  protect_input(name);
}

void check_output_path(const fs::path& path) {
  const std::optional<FileIdentity> identity = identity_of(path);
  if (!protected_inputs || !identity) return;
  const auto input = protected_inputs->find(*identity);
  // A temporary file may have been removed since, and its number given to another.
  if (input != protected_inputs->end() && identity_of(input->second) == identity)
    throw InputError(fmt::format("cannot write '{}': it is an input of this run", path.string()));
}

}  // namespace warpline
