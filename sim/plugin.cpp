#include "sim/plugin.h"

#include <dlfcn.h>
#include <elf.h>
#include <fmt/format.h>

#include <cstring>

#include "isa/base/errors.h"
#include "sim/io/files.h"

namespace warpline {
namespace {

// The loader maps a library without looking at its length, and one that was cut short then ends the process.
const char* defect_of(std::ifstream& file, u64 size) {
  Elf64_Ehdr header{};
  file.read(reinterpret_cast<char*>(&header), sizeof header);
  if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_type != ET_DYN)
    return "it is not a shared library; docs/extending.md says how to compile one";
  // Linkers put the table of sections last.
  return file && header.e_shoff + u64{header.e_shnum} * header.e_shentsize <= size ? nullptr : "the file is truncated";
}

std::string loader_error(const std::string& path) {
  std::string message = dlerror();
  if (message.starts_with(path + ": ")) message.erase(0, path.size() + 2);
  if (!message.starts_with("undefined symbol")) return message;
  return message + "; compile it again, against the headers of this Warpline";
}

std::string failure_prefix;

// An exception cannot pass through the loader.
[[noreturn]] void exit_for_exception() {
  constexpr int kBadInput = 2;
  std::string cause = "it ended the process as it started";
  try {
    if (std::current_exception()) throw;
  } catch (const std::exception& error) {
    cause = error.what();
  } catch (...) {
    cause = "it threw an exception as it started";
  }
  fmt::print(stderr, "warpline: error: {}{}\n", failure_prefix, cause);
  std::_Exit(kBadInput);
}

}  // namespace

void load_plugin(const std::filesystem::path& file) {
  std::ifstream stream = open_input(file);
  failure_prefix = fmt::format("cannot load the plug-in '{}': ", file.string());
  if (const char* defect = defect_of(stream, file_size(file))) throw InputError(failure_prefix + defect);
  const std::string path = absolute(file);  // a bare name would be looked for among the system's libraries
  const std::terminate_handler before = std::set_terminate(exit_for_exception);
  const void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  std::set_terminate(before);
  if (!library) throw InputError(failure_prefix + loader_error(path));
}

}  // namespace warpline
