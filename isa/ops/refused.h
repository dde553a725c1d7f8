// Parts of PTX that Warpline knows of and does not model.
#pragma once

#include <array>
#include <string>
#include <string_view>

namespace warpline::isa {

struct Refusal {
  std::string_view feature;
  std::string_view names;  // opcodes, .modifiers, %registers and functions; one that ends in * is a prefix
};

inline constexpr auto kRefusals = std::to_array<Refusal>({
    {"im2col copies", ".im2col*"},
    {"tensor memory", "tcgen05"},
    {"cluster launch control", "clusterlaunchcontrol"},
    {"dynamic parallelism", "cudaLaunchDevice* cudaGetParameterBuffer* cudaDeviceSynchronize __cudaCDP*"},
    {"the device heap", "malloc free"},
    {"surfaces", "suld sust sured suq"},
    {"block-scaled matrices", ".block_scale"},
    {"multi-GPU memory", "multimem"},
});

// Why `name`, which stands in `written`, is not supported; nothing if it is not one of those above.
std::string refusal_of(std::string_view name, std::string_view written);

}  // namespace warpline::isa
