// The dotted words that follow an opcode, as a set.
#pragma once

#include <bitset>
#include <optional>
#include <string_view>

#include "isa/base/lanes.h"

namespace warpline::isa {

// clang-format off
inline constexpr auto kModifierNames = std::to_array<std::string_view>({
    "rn", "rz", "rm", "rp", "rna", "rni", "rzi", "rmi", "rpi", "ftz", "noftz", "sat", "satfinite", "relu", "NaN",
    "xorsign", "abs", "approx", "full", "lo", "hi", "wide", "cc", "shiftamt", "l", "r", "clamp", "wrap",
    "oob", "po", "shr7", "shr15", "texref", "samplerref", "surfref",
    "a1d", "a2d", "cube", "acube", "2dms", "a2dms", "base", "level", "grad", "g", "b", "a",
    "width", "height", "depth", "channel_data_type", "channel_order", "normalized_coords", "array_size",
    "num_mipmap_levels", "num_samples", "force_unnormalized_coords", "filter_mode",
    "addr_mode_0", "addr_mode_1", "addr_mode_2",
    "f4e", "b4e", "rc8", "ecl", "ecr", "rc16",
    "eq", "ne", "lt", "le", "gt", "ge", "ls", "hs", "equ", "neu", "ltu", "leu", "gtu", "geu", "num", "nan",
    "finite", "infinite", "number", "notanumber", "normal", "subnormal",
    "and", "or", "xor", "add", "inc", "dec", "min", "max", "cas", "exch", "popc",
    "global", "shared", "local", "const", "param", "shared::cluster", "to", "v2", "v4", "v8",
    "weak", "volatile", "relaxed", "acquire", "release", "acq_rel", "sc", "cta", "gpu", "gl", "sys",
    "ca", "cg", "cs", "lu", "cv", "nc", "wb", "wt", "L1", "L2",
    "L1::evict_normal", "L1::evict_unchanged", "L1::evict_first", "L1::evict_last", "L1::no_allocate",
    "L2::evict_normal", "L2::evict_unchanged", "L2::evict_first", "L2::evict_last",
    "L2::64B", "L2::128B", "L2::256B", "L2::cache_hint", "fractional",
    "uni", "sync", "aligned", "arrive", "red", "warp", "up", "down", "bfly", "idx", "all", "any", "ballot",
    "parity", "noinc", "noComplete", "1d", "2d", "row", "col", "trans", "x1", "x2", "x4",
    "m8n8", "m8n8k4", "m8n8k16", "m16n8k4", "m16n8k8", "m16n8k16", "m16n8k32",
    "m16n16k8", "m16n16k16", "m32n8k16", "m8n32k16",
    "m8n8k32", "m8n8k128", "m16n8k64", "m16n8k128", "m16n8k256", "sp", "sp::ordered_metadata",
    "m64nNk8", "m64nNk16", "m64nNk32", "m64nNk64", "m64nNk256",
    "mmio", "cluster", "alias", "async", "async::generic", "tensormap::generic", "mbarrier_init", "tensormap",
    "sync_restrict::shared::cta", "sync_restrict::shared::cluster", "range", "expect_tx", "read",
    "mbarrier::complete_tx::bytes", "bulk_group", "multicast::cluster", "tile", "3d", "4d", "5d", "b1024",
    "global_address", "rank", "box_dim", "global_dim", "global_stride", "element_stride", "elemtype",
    "interleave_layout", "swizzle_mode", "fill_mode",
});
// clang-format on

constexpr std::optional<size_t> modifier_index(std::string_view name) {
  for (size_t i = 0; i < kModifierNames.size(); ++i) {
    if (kModifierNames[i] == name) return i;
  }
  return std::nullopt;
}

// A name looked up during compilation: `has("ftz")` is one bit test, and a misspelling does not build.
struct Modifier {
  consteval Modifier(const char* name) : index(modifier_index(name).value()) {}  // NOLINT(*-optional-access)
  size_t index;
};

using Modifiers = std::bitset<kModifierNames.size()>;

}  // namespace warpline::isa
