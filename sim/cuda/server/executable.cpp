#include "sim/cuda/server/executable.h"

#include <fmt/format.h>

#include <algorithm>

#include "isa/base/errors.h"
#include "sim/cuda/binary/elf.h"
#include "sim/io/files.h"

namespace warpline::cuda {

namespace fs = std::filesystem;

namespace {

// Whether `name` is `prefix` and then a capital, as in cudaMalloc.
bool is_call_of(std::string_view prefix, std::string_view name) {
  return name.size() > prefix.size() && name.starts_with(prefix) && std::isupper(name[prefix.size()]);
}

bool defines(const std::vector<ElfFile::Symbol>& symbols, std::string_view name) {
  return std::ranges::any_of(symbols,
                             [&](const ElfFile::Symbol& each) { return each.is_defined && each.name == name; });
}

void check_calls(const ElfFile& program, const std::string& runtime) {
  if (!fs::exists(runtime_folder() / runtime)) {
    throw InputError(fmt::format("it needs {}; rebuild it with CUDA 12 or 13, or with 'warpline cc'", runtime));
  }
  // Another library may hold helpers with names such as these.
  const bool has_other_sources = std::ranges::any_of(program.needed_libraries(), [](const std::string& library) {
    const std::set<std::string> known{"libc",      "libm",     "libdl",   "librt",     "libpthread",
                                      "libstdc++", "libgcc_s", "libgomp", "libcudart", "libcuda"};
    return !known.contains(library.substr(0, library.find('.'))) && !library.starts_with("ld-");
  });
  if (has_other_sources) return;
  const ElfFile ours(runtime_folder() / runtime);
  const std::vector<ElfFile::Symbol> provided = ours.symbols(".dynsym");
  for (const auto& [name, is_defined, is_weak] : program.symbols(".dynsym")) {
    if (is_defined || is_weak || !(is_call_of("cuda", name) || is_call_of("__cuda", name)) || defines(provided, name))
      continue;
    throw InputError(fmt::format("it calls {}, which Warpline does not know; remove the call", name));
  }
}

void check_linkage(const ElfFile& program) {
  const std::set<std::string> libraries = program.needed_libraries();
  const auto runtime = std::ranges::find_if(libraries, [](auto& name) { return name.starts_with("libcudart.so"); });
  if (runtime != libraries.end()) return check_calls(program, *runtime);
  if (program.has_section(".nv_fatbin") && !libraries.contains("libcuda.so.1") &&
      !defines(program.symbols(".symtab"), "__cudaRegisterFatBinary")) {
    throw InputError(
        "its CUDA runtime is linked statically, and its symbols have been stripped; do not strip it, or rebuild it "
        "with 'nvcc -cudart shared'");
  }
}

}  // namespace

fs::path runtime_folder() {
  if (const char* chosen = std::getenv("WARPLINE_RUNTIME")) return fs::absolute(chosen);
  const fs::path here = fs::read_symlink("/proc/self/exe").parent_path();
  for (const char* relative : {WARPLINE_BUILT_RUNTIME, WARPLINE_INSTALLED_RUNTIME}) {
    if (fs::exists(here / relative / "libcudart.so.12")) return fs::canonical(here / relative);
  }
  throw InputError(fmt::format("Warpline's CUDA runtime is not in '{}'; set WARPLINE_RUNTIME to its folder",
                               (here / WARPLINE_INSTALLED_RUNTIME).lexically_normal().string()));
}

void check_executable(const fs::path& program) {
  try {
    open_input(program);
    check_linkage(ElfFile(program));
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot run '{}': {}", program.string(), error.what()));
  }
}

}  // namespace warpline::cuda
