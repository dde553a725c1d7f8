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
    {"dynamic stack allocation", "alloca stacksave stackrestore"},
    {"surfaces", "suld sust sured suq"},
    {"texture queries, gathers, mipmaps and layers", "txq tld4 istypep .level .grad .3d .a1d .a2d .cube .acube"},
    {"sparse, sub-byte and block-scaled matrices", ".sp .sp::ordered_metadata .s4 .u4 .b1 .block_scale"},
    {"128-bit registers", ".b128"},
    {"multi-GPU memory", "multimem"},
    {"scalar and comparing video instructions", "vadd vsub vabsdiff vmin vmax vset vset2 vset4 vshl vshr vmad"},
    {"cache policies over address ranges", ".range applypriority"},
});

// Why `name`, which stands in `written`, is not supported; nothing if it is not one of those above.
std::string refusal_of(std::string_view name, std::string_view written);

}  // namespace warpline::isa
