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
void check_library(std::ifstream& file, u64 size) {
  Elf64_Ehdr header{};
  file.read(reinterpret_cast<char*>(&header), sizeof header);
  if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_type != ET_DYN)
    throw InputError("it is not a shared library; docs/extending.md says how to compile one");
  // Linkers put the table of sections last.
  if (!file || header.e_shoff + u64{header.e_shnum} * header.e_shentsize > size)
    throw InputError("the file is truncated");
}

std::string loader_error(const std::string& path) {
  std::string message = dlerror();
  if (message.starts_with(path + ": ")) message.erase(0, path.size() + 2);
  if (!message.starts_with("undefined symbol")) return message;
  return message + "; compile it again, against the headers of this Warpline";
}

}  // namespace

void load_plugin(const std::filesystem::path& file) {
  std::ifstream stream = open_input(file);
  const std::string path = absolute(file);  // a bare name would be looked for among the system's libraries
  try {
    check_library(stream, file_size(file));
    if (!dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) throw InputError(loader_error(path));
  } catch (const std::exception& error) {
    throw InputError(fmt::format("cannot load the plug-in '{}': {}", file.string(), error.what()));
  }
}

}  // namespace warpline
