#include "sim/cuda/binary/device_code.h"

#include <elf.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "sim/cuda/binary/bytes.h"
#include "sim/cuda/binary/elf.h"
#include "sim/cuda/binary/fat_binary.h"
#include "sim/cuda/opencl/binary.h"
#include "sim/cuda/protocol.h"

namespace warpline::cuda {
namespace {

namespace fs = std::filesystem;

// PTX for later architectures may use instructions that we lack.
constexpr u32 kNewestArchitecture = 90;

u32 architecture_of(const ElfFile& cubin) {
  return (cubin.abi_version() >= 8 ? cubin.flags() >> 8 : cubin.flags()) & 0xFF;
}

// `.nv.info` is a list of attributes. Only those of one format have data beyond their four bytes.
std::map<std::string, u32> registers_in(const ElfFile& cubin) {
  struct Attribute {
    u8 format, kind;
    u16 bytes;
  };
  constexpr u8 kWithData = 4, kRegisterCount = 0x2F;
  const std::vector<ElfFile::Symbol> symbols = cubin.symbols(".symtab");
  const std::string_view info = cubin.section(".nv.info");
  std::map<std::string, u32> registers;
  for (u64 at = 0; at < info.size();) {
    const auto attribute = record_at<Attribute>(info, at);
    at += sizeof attribute;
    if (attribute.format != kWithData) continue;
    if (attribute.kind == kRegisterCount) {
      const auto [symbol, count] = record_at<std::array<u32, 2>>(info, at);
      if (symbol < symbols.size()) registers.emplace(symbols[symbol].name, count);
    }
    at += attribute.bytes;
  }
  return registers;
}

// The options are the last text in the note that names ptxas.
std::string ptxas_options_in(const ElfFile& cubin) {
  for (const std::string& text : texts_in(cubin.section(".note.nv.tkinfo"))) {
    if (text.starts_with('-') && text.find("-arch ") != std::string::npos) return text;
  }
  return "";
}

std::string contents_of(const fs::path& file) {
  std::ostringstream bytes;
  bytes << std::ifstream(file, std::ios::binary).rdbuf();
  return bytes.str();
}

// Triton keeps each cubin beside its PTX, which unlike the cubin's own copy still has the Python source's lines.
std::string ptx_in_triton_cache(std::string_view image, const std::string& kernel) {
  const auto variable = [](const char* name, const fs::path& otherwise) {
    const char* value = std::getenv(name);
    return value && *value ? fs::path(value) : otherwise;
  };
  std::error_code absent;
  const fs::path cache = variable("TRITON_CACHE_DIR", variable("TRITON_HOME", variable("HOME", "/")) / ".triton/cache");
  for (const fs::path& folder : fs::directory_iterator(cache, absent)) {
    const fs::path cubin = folder / (kernel + ".cubin");
    const u64 bytes = fs::file_size(cubin, absent);
    if (!absent && bytes >= image.size() && contents_of(cubin).starts_with(image))
      return contents_of(folder / (kernel + ".ptx"));
  }
  return "";
}

// With line information, a cubin has the text of its PTX, with NULs for newlines.
DeviceCode code_in_cubin(std::string_view image, u32 architecture) {
  if (!image.starts_with(ELFMAG)) return {};
  const ElfFile cubin{std::string(image)};
  const std::map<std::string, u32> registers = registers_in(cubin);
  DeviceCode code{.options = read_ptxas_options(ptxas_options_in(cubin))};
  if (registers.size() == 1) code.ptx = ptx_in_triton_cache(image, registers.begin()->first);
  if (code.ptx.empty()) code.ptx = cubin.section(".nv_debug_ptx_txt");
  std::ranges::replace(code.ptx, '\0', '\n');
  if (architecture_of(cubin) == architecture) code.options.honoured.registers = registers;
  return code;
}

DeviceCode code_in_fat_binary(std::string_view image, u32 architecture) {
  std::vector<FatEntry> entries = read_fat_binary(image);
  std::ranges::stable_sort(entries, {}, [](const FatEntry& entry) {
    const u32 age =
        entry.architecture <= kNewestArchitecture ? kNewestArchitecture - entry.architecture : entry.architecture;
    return std::tuple(entry.kind, age, !entry.is_tied);
  });
  if (entries.empty() || entries[0].kind > FatEntry::Kind::Cubin) return {};
  if (entries[0].kind == FatEntry::Kind::Cubin) return code_in_cubin(entries[0].unpack(), architecture);
  DeviceCode code{std::string(until_zero(entries[0].unpack())), read_ptxas_options(entries[0].ptxas_options)};
  // Machine code that is older than the PTX was made from other PTX.
  for (const FatEntry& entry : entries) {
    if (entry.kind != FatEntry::Kind::Cubin || entry.architecture != architecture) continue;
    if (entries[0].architecture > architecture) break;
    code.options.honoured.registers = registers_in(ElfFile(entry.unpack()));
    break;
  }
  return code;
}

}  // namespace

DeviceCode read_device_code(std::string_view image, u32 architecture) {
  const bool is_fat = image.starts_with(bytes_of_value(FatHeader{}.magic));
  if (!is_fat && !image.starts_with(ELFMAG))
    return {std::string(until_zero(image)), read_ptxas_options(text_of_note(image, kPtxasNote))};
  DeviceCode code = is_fat ? code_in_fat_binary(image, architecture) : code_in_cubin(image, architecture);
  if (!code.ptx.empty()) return code;
  throw InputError(
      "the program holds machine code but no PTX; rebuild it with 'nvcc -arch=sm_90', or add "
      "'-gencode arch=compute_90,code=compute_90', or to a cubin '-lineinfo'");
}

}  // namespace warpline::cuda
