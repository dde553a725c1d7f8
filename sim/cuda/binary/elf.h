// A program, a library or a cubin, read with libelf.
#pragma once

#include <filesystem>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "isa/base/lanes.h"

struct Elf;

namespace warpline::cuda {

// Throws InputError if the file is damaged. One that is no ELF file has nothing in it.
class ElfFile {
 public:
  struct Symbol {
    std::string_view name;
    bool is_defined, is_weak;
  };

  explicit ElfFile(const std::filesystem::path& path);
  explicit ElfFile(std::string bytes);

  u32 flags() const;
  u32 abi_version() const;
  bool has_section(std::string_view name) const;
  // Empty if there is none.
  std::string_view section(std::string_view name) const;
  // Of `.symtab` or `.dynsym`.
  std::vector<Symbol> symbols(std::string_view table) const;
  std::set<std::string> needed_libraries() const;

 private:
  void check(u64 file_bytes);

  std::string bytes_;
  std::shared_ptr<Elf> elf_;
};

}  // namespace warpline::cuda
