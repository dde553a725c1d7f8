#include "sim/cuda/executable.h"

#include <elf.h>
#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <vector>

#include "sim/cuda/binary.h"
#include "sim/io/files.h"

namespace warpline::cuda {

namespace fs = std::filesystem;

namespace {

// What the dynamic loader will make of a file.
struct Linkage {
  std::set<std::string> sections, libraries, imports, exports;
  bool has_rpath = false;
};

Linkage read_linkage(const fs::path& path) {
  std::ifstream file = open_input(path);
  const u64 size = fs::file_size(path);
  const auto read = [&](u64 at, u64 count) {
    std::string bytes(std::min(count, size - std::min(at, size)), '\0');
    file.seekg(static_cast<std::streamoff>(std::min(at, size))).read(bytes.data(), std::ssize(bytes));
    return bytes;
  };
  const std::string start = read(0, sizeof(Elf64_Ehdr));
  if (!start.starts_with(ELFMAG "\2")) return {};
  const auto header = record_at<Elf64_Ehdr>(start, 0);
  const std::string table = read(header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
  const auto section_at = [&](u64 index) { return record_at<Elf64_Shdr>(table, index * sizeof(Elf64_Shdr)); };
  const auto contents = [&](u64 index) { return read(section_at(index).sh_offset, section_at(index).sh_size); };
  const auto name_in = [](std::string_view names, u64 at) {
    return std::string(until_zero(slice(names, at, names.size() - at)));
  };

  Linkage linkage;
  const std::string section_names = header.e_shnum ? contents(header.e_shstrndx) : "";
  for (u64 index = 0; index < header.e_shnum; ++index) {
    const Elf64_Shdr section = section_at(index);
    linkage.sections.insert(name_in(section_names, section.sh_name));
    if (section.sh_type != SHT_DYNSYM && section.sh_type != SHT_DYNAMIC) continue;
    const std::string records = contents(index), names = contents(section.sh_link);
    for (u64 at = 0; section.sh_type == SHT_DYNSYM && at < records.size(); at += sizeof(Elf64_Sym)) {
      const auto symbol = record_at<Elf64_Sym>(records, at);
      if (symbol.st_shndx == SHN_UNDEF && ELF64_ST_BIND(symbol.st_info) == STB_WEAK) continue;
      (symbol.st_shndx == SHN_UNDEF ? linkage.imports : linkage.exports).insert(name_in(names, symbol.st_name));
    }
    for (u64 at = 0; section.sh_type == SHT_DYNAMIC && at < records.size(); at += sizeof(Elf64_Dyn)) {
      const auto entry = record_at<Elf64_Dyn>(records, at);
      if (entry.d_tag == DT_NEEDED) linkage.libraries.insert(name_in(names, entry.d_un.d_val));
      linkage.has_rpath |= entry.d_tag == DT_RPATH;
    }
  }
  return linkage;
}

// Whether `name` is `prefix` and then a capital, as in cudaMalloc or cuInit.
bool is_call_of(std::string_view prefix, std::string_view name) {
  return name.size() > prefix.size() && name.starts_with(prefix) && std::isupper(name[prefix.size()]);
}

void check_calls(const Linkage& program, const std::string& runtime) {
  if (!fs::exists(runtime_folder() / runtime)) {
    throw InputError(fmt::format("it needs {}; rebuild it with CUDA 12 or 13, or with 'warpline cc'", runtime));
  }
  // Another library may hold helpers with names such as these.
  const bool has_other_sources = std::ranges::any_of(program.libraries, [](const std::string& library) {
    const std::set<std::string> known{"libc",      "libm",     "libdl",   "librt",     "libpthread",
                                      "libstdc++", "libgcc_s", "libgomp", "libcudart", "libcuda"};
    return !known.contains(library.substr(0, library.find('.'))) && !library.starts_with("ld-");
  });
  const std::set<std::string> provided = read_linkage(runtime_folder() / runtime).exports;
  for (const std::string& name : program.imports) {
    if (has_other_sources || !(is_call_of("cuda", name) || is_call_of("__cuda", name)) || provided.contains(name))
      continue;
    throw InputError(fmt::format("it calls {}, which Warpline does not know; remove the call", name));
  }
}

void check_linkage(const Linkage& program, const std::string& runtime) {
  if (runtime.empty() && program.sections.contains(".nv_fatbin")) {
    throw InputError("its CUDA runtime is linked statically; rebuild it with 'nvcc -cudart shared'");
  }
  for (const std::string& name : program.imports) {
    if (!program.libraries.contains("libcuda.so.1") || !is_call_of("cu", name)) continue;
    throw InputError(fmt::format("it calls {} of the driver API; use the runtime API instead", name));
  }
  if (!runtime.empty()) check_calls(program, runtime);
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

std::optional<std::string> check_executable(const fs::path& program) {
  try {
    const Linkage linkage = read_linkage(program);
    const auto found =
        std::ranges::find_if(linkage.libraries, [](auto& name) { return name.starts_with("libcudart.so"); });
    const std::string runtime = found == linkage.libraries.end() ? "" : *found;
    check_linkage(linkage, runtime);
    return linkage.has_rpath && !runtime.empty() ? std::optional(runtime) : std::nullopt;
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot run '{}': {}", program.string(), error.what()));
  }
}

}  // namespace warpline::cuda
