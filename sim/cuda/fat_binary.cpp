#include "sim/cuda/fat_binary.h"

#include <lz4.h>
#include <zstd.h>

#include <algorithm>
#include <vector>

#include "isa/ptx/limits.h"
#include "sim/cuda/binary.h"
#include "sim/cuda/protocol.h"
#include "sim/io/number.h"

namespace warpline::cuda {
namespace {

constexpr u16 kPtxEntry = 1;
constexpr u64 kLz4Flag = 0x2000, kZstdFlag = 0x8000;
// PTX for later architectures may use instructions that we lack.
constexpr u32 kNewestArchitecture = 90;

// Options follow it, up to `header_bytes`, and then the payload.
struct EntryHeader {
  u16 kind = kPtxEntry, version = 0x101;
  u32 header_bytes = 0;
  u64 payload_bytes = 0;
  u32 compressed_bytes = 0, options_at = 0, ptx_version = 0, architecture = 0;
  u64 name = 0, flags = 0, reserved = 0, original_bytes = 0;
};

struct FatEntry : EntryHeader {
  std::string_view options, payload;
};

std::string text_of(const FatEntry& entry) {
  if (!(entry.flags & (kLz4Flag | kZstdFlag))) return std::string(until_zero(entry.payload));
  if (entry.original_bytes > isa::kMaxPtxBytes) {
    throw InputError("one module's PTX is limited to " + in_binary_units(isa::kMaxPtxBytes));
  }
  const std::string_view packed = slice(entry.payload, 0, entry.compressed_bytes);
  std::string text(entry.original_bytes, '\0');
  const size_t bytes = entry.flags & kZstdFlag
                           ? ZSTD_decompress(text.data(), text.size(), packed.data(), packed.size())
                           : LZ4_decompress_safe(packed.data(), text.data(), packed.size(), text.size());
  if (bytes != text.size()) throw InputError("the program's compressed PTX is damaged");
  return std::string(until_zero(text));
}

// As in "-dlcm=cg" or "-dlcm cg".
std::string_view option_value(std::string_view options, std::string_view name) {
  const size_t at = options.rfind(name);
  if (at == std::string_view::npos || at + name.size() == options.size()) return {};
  const std::string_view rest = until_zero(options.substr(at + name.size() + 1));
  return rest.substr(0, rest.find(' '));
}

}  // namespace

DeviceCode read_fat_binary(std::string_view bytes) {
  const auto header = record_at<FatHeader>(bytes, 0);
  if (header.magic != FatHeader{}.magic) throw InputError("the program's device code is not a fat binary");
  std::vector<FatEntry> entries;
  for (std::string_view rest = slice(bytes, header.header_bytes, header.payload_bytes); !rest.empty();) {
    FatEntry entry{record_at<EntryHeader>(rest, 0)};
    entry.options = slice(rest, sizeof(EntryHeader), entry.header_bytes - sizeof(EntryHeader));
    entry.payload = slice(rest, entry.header_bytes, entry.payload_bytes);
    if (entry.kind == kPtxEntry) entries.push_back(entry);
    rest.remove_prefix(entry.header_bytes + entry.payload_bytes);
  }
  if (entries.empty()) {
    throw InputError(
        "the program holds machine code but no PTX; rebuild it with 'nvcc -arch=sm_90', or add "
        "'-gencode arch=compute_90,code=compute_90'");
  }
  const FatEntry& best = *std::ranges::min_element(entries, {}, [](const FatEntry& entry) {
    return entry.architecture <= kNewestArchitecture ? kNewestArchitecture - entry.architecture : entry.architecture;
  });
  DeviceCode code{text_of(best), best.architecture};
  const std::string_view registers = option_value(best.options, "-maxrregcount");
  if (!registers.empty()) code.max_registers = parse_count(registers, 0, UINT16_MAX);
  for (const char* name : {"-dlcm", "-def-load-cache"}) {
    const std::string_view cache = option_value(best.options, name);
    if (cache.empty()) continue;
    if (cache != "ca" && cache != "cg") throw InputError("-dlcm must be ca or cg, not " + quote(cache));
    code.load_cache = cache == "ca" ? isa::LoadCache::Ca : isa::LoadCache::Cg;
  }
  return code;
}

std::string make_fat_binary(std::string_view ptx, u32 architecture, std::string_view ptxas_options) {
  const auto padded = [](std::string_view text) { return std::string(text) + std::string(8 - text.size() % 8, '\0'); };
  const std::string options = padded(ptxas_options), payload = padded(ptx);
  const EntryHeader entry{.header_bytes = static_cast<u32>(sizeof(EntryHeader) + options.size()),
                          .payload_bytes = payload.size(),
                          .architecture = architecture};
  const FatHeader header{.payload_bytes = entry.header_bytes + entry.payload_bytes};
  return std::string(bytes_of_value(header)).append(bytes_of_value(entry)).append(options).append(payload);
}

}  // namespace warpline::cuda
