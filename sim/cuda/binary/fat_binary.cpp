#include "sim/cuda/binary/fat_binary.h"

#include <lz4.h>
#include <zstd.h>

#include "sim/cuda/binary/bytes.h"
#include "sim/cuda/protocol.h"
#include "sim/io/number.h"

namespace warpline::cuda {
namespace {

constexpr u64 kLz4Flag = 0x2000, kZstdFlag = 0x8000, kTiedFlag = 0x100000;
constexpr u64 kMostEntryBytes = 512 << 20;

// A name and options follow it, up to `header_bytes`, and then the payload.
struct EntryHeader {
  FatEntry::Kind kind = FatEntry::Kind::Ptx;
  u16 version = 0x101;
  u32 header_bytes = 0;
  u64 payload_bytes = 0;
  u32 compressed_bytes = 0, options_at = 0, ptx_version = 0, architecture = 0;
  u64 name = 0, flags = 0, reserved = 0, original_bytes = 0;
};

// `options_at` leads to their offset and size. `cc` leaves it 0, and puts them first.
std::string_view options_in(std::string_view entry, const EntryHeader& header) {
  if (!header.options_at) return until_zero(slice(entry, sizeof header, header.header_bytes - sizeof header));
  const auto [at, bytes] = record_at<std::array<u32, 2>>(entry, header.options_at);
  return until_zero(slice(entry, at, bytes));
}

}  // namespace

std::string FatEntry::unpack() const {
  if (!(flags & (kLz4Flag | kZstdFlag))) return std::string(payload);
  if (original_bytes > kMostEntryBytes)
    throw InputError("one module is limited to " + in_binary_units(kMostEntryBytes));
  std::string text(original_bytes, '\0');
  const size_t bytes = flags & kZstdFlag
                           ? ZSTD_decompress(text.data(), text.size(), payload.data(), payload.size())
                           : LZ4_decompress_safe(payload.data(), text.data(), payload.size(), text.size());
  if (bytes != text.size()) throw InputError("the program's compressed device code is damaged");
  return text;
}

std::vector<FatEntry> read_fat_binary(std::string_view bytes) {
  const auto whole = record_at<FatHeader>(bytes, 0);
  if (whole.magic != FatHeader{}.magic) throw InputError("the program's device code is not a fat binary");
  std::vector<FatEntry> entries;
  for (std::string_view rest = slice(bytes, whole.header_bytes, whole.payload_bytes); !rest.empty();) {
    const auto header = record_at<EntryHeader>(rest, 0);
    slice(rest, sizeof header, header.header_bytes - sizeof header);
    std::string_view payload = slice(rest, header.header_bytes, header.payload_bytes);
    if (header.flags & (kLz4Flag | kZstdFlag)) payload = slice(payload, 0, header.compressed_bytes);
    entries.push_back({header.kind, header.architecture, (header.flags & kTiedFlag) != 0,
                       header.kind == FatEntry::Kind::Ptx ? options_in(rest, header) : "", payload, header.flags,
                       header.original_bytes});
    rest.remove_prefix(header.header_bytes + header.payload_bytes);
  }
  return entries;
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
