#include "sim/cuda/binary/elf.h"

#include <fcntl.h>
#include <gelf.h>

#include "isa/base/errors.h"
#include "sim/cuda/server/descriptor.h"

namespace warpline::cuda {
namespace {

template <class Value>
Value* sound(Value* result) {
  if (!result) throw InputError("the program is damaged or cut short");
  return result;
}

GElf_Ehdr file_header(Elf* elf) {
  GElf_Ehdr header;
  return *sound(gelf_getehdr(elf, &header));
}

GElf_Shdr header_of(Elf_Scn* section) {
  GElf_Shdr header;
  return *sound(gelf_getshdr(section, &header));
}

Elf_Scn* find_section(Elf* elf, std::string_view name) {
  size_t names = 0;
  if (!elf || elf_getshdrstrndx(elf, &names) != 0) return nullptr;
  for (Elf_Scn* section = elf_nextscn(elf, nullptr); section; section = elf_nextscn(elf, section)) {
    if (sound(elf_strptr(elf, names, header_of(section).sh_name)) == name) return section;
  }
  return nullptr;
}

}  // namespace

ElfFile::ElfFile(const std::filesystem::path& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC), "cannot read the program");
  elf_version(EV_CURRENT);
  elf_.reset(elf_begin(file, ELF_C_READ_MMAP, nullptr), elf_end);
  check(std::filesystem::file_size(path));
  if (elf_) elf_cntl(elf_.get(), ELF_C_FDREAD);
}

ElfFile::ElfFile(std::string bytes) : bytes_(std::move(bytes)) {
  elf_version(EV_CURRENT);
  elf_.reset(elf_memory(bytes_.data(), bytes_.size()), elf_end);
  check(bytes_.size());
}

// libelf takes a file whose table of sections is cut off for one that has none.
void ElfFile::check(u64 file_bytes) {
  if (elf_kind(elf_.get()) != ELF_K_ELF) return elf_.reset();
  const GElf_Ehdr header = file_header(elf_.get());
  if (header.e_shoff + u64{header.e_shnum} * header.e_shentsize > file_bytes) sound<Elf>(nullptr);
}

u32 ElfFile::flags() const { return file_header(elf_.get()).e_flags; }
u32 ElfFile::abi_version() const { return file_header(elf_.get()).e_ident[EI_ABIVERSION]; }
bool ElfFile::has_section(std::string_view name) const { return find_section(elf_.get(), name) != nullptr; }

std::string_view ElfFile::section(std::string_view name) const {
  Elf_Scn* section = find_section(elf_.get(), name);
  const Elf_Data* data = section ? elf_rawdata(section, nullptr) : nullptr;
  return data && data->d_buf ? std::string_view(static_cast<const char*>(data->d_buf), data->d_size) : "";
}

std::vector<ElfFile::Symbol> ElfFile::symbols(std::string_view table) const {
  std::vector<Symbol> all;
  Elf_Scn* section = find_section(elf_.get(), table);
  GElf_Sym symbol;
  for (int index = 0; section && gelf_getsym(elf_getdata(section, nullptr), index, &symbol); ++index) {
    all.push_back({sound(elf_strptr(elf_.get(), header_of(section).sh_link, symbol.st_name)),
                   symbol.st_shndx != SHN_UNDEF, GELF_ST_BIND(symbol.st_info) == STB_WEAK});
  }
  return all;
}

std::set<std::string> ElfFile::needed_libraries() const {
  std::set<std::string> names;
  Elf_Scn* section = find_section(elf_.get(), ".dynamic");
  GElf_Dyn entry;
  for (int index = 0; section && gelf_getdyn(elf_getdata(section, nullptr), index, &entry); ++index) {
    if (entry.d_tag == DT_NEEDED)
      names.insert(sound(elf_strptr(elf_.get(), header_of(section).sh_link, entry.d_un.d_val)));
  }
  return names;
}

}  // namespace warpline::cuda
