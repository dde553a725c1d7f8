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
    {"the tensor memory accelerator (TMA)",
     ".bulk .tensormap tensormap .expect_tx .complete_tx .mbarrier::complete_tx::bytes"},
    {"warpgroup matrix multiplication", "wgmma setmaxnreg"},
    {"tensor memory", "tcgen05"},
    {"thread block clusters",
     ".cluster .shared::cluster mapa getctarank clusterlaunchcontrol %cluster* %nclusterid* %is_explicit_cluster"},
    {"dynamic parallelism", "cudaLaunchDevice* cudaGetParameterBuffer* cudaDeviceSynchronize __cudaCDP*"},
    {"the device heap", "malloc free"},
    {"surfaces", "suld sust sured suq"},
    {"3D textures", ".3d"},
    {"sparse, sub-byte and block-scaled matrices", ".sp .sp::ordered_metadata .s4 .u4 .b1 .block_scale"},
    {"multi-GPU memory", "multimem"},
    {"cache policies over address ranges", ".range applypriority"},
});

// Why `name`, which stands in `written`, is not supported; nothing if it is not one of those above.
std::string refusal_of(std::string_view name, std::string_view written);

}  // namespace warpline::isa
