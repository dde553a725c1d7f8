// A render pass as data. Its shaders are linked into one kernel, whose blocks are single waves: see ShaderWave.
#pragma once

#include <optional>
#include <utility>

#include "arch/observer.h"
#include "isa/spirv/shader.h"

namespace warpline::arch::graphics {

constexpr u32 kMaxColourTargets = 8;
using Colour = std::array<float, 4>;
// Which of a shader's output words hold a vector; isa::kNowhere for those that it lacks.
using OutputVector = std::array<u32, 4>;

// A tiled image: four normalised bytes or up to four floats for each pixel.
struct Attachment {
  enum class Load : u8 { Load, Clear, DontCare };

  isa::Texture image;
  Load load = Load::Clear;
  bool stores = true;
  Colour clear{};
};

// What a wave has in shared memory: the header, and then `stride` words for each lane.
struct Routine {
  enum HeaderWord : u8 { kNumber, kLanes, kLoadsAttributes, kArguments = 4 };

  std::vector<u32> header;
  u32 stride = 0, outputs = 0;
};

// A lane's first word is its vertex's index. An attribute's components lie from `first_word` on.
struct Attribute {
  u64 address = 0;
  u32 stride = 0, components = 0, first_word = 0;
};

struct VertexStage : Routine {
  std::vector<Attribute> attributes;
  OutputVector position{};
};

struct FragmentStage : Routine {
  struct Input : isa::spirv::ShaderWord {
    u32 vertex_output;
  };

  std::vector<Input> inputs;
  std::vector<OutputVector> colours;  // by attachment
  u32 depth = isa::kNowhere, discarded = isa::kNowhere;
  bool early_fragment_tests = false, writes_memory = false;
};

enum class Cull : u8 { None, Back, Front };
// A bit each for less, equal and greater.
enum class Compare : u8 { Never, Less, Equal, LessOrEqual, Greater, NotEqual, GreaterOrEqual, Always };
enum class Blend : u8 { None, Alpha, Add, Multiply };
// Whether depth is tested and written before the fragment shader or after it.
enum class DepthOrder : u8 { Unused, Early, EarlyTestLateWrite, Late };

struct Draw {
  std::string place;  // for messages
  u64 indices = 0;    // their address; 0 if the vertices come in order
  u32 index_bytes = 4;
  u32 first = 0, triangles = 0;
  u64 vertices = ~u64{0};  // that every attribute has
  VertexStage vertex;
  std::optional<FragmentStage> fragment;
  Cull cull = Cull::None;
  Compare compare = Compare::Less;
  bool writes_depth = true;
  DepthOrder depth_order = DepthOrder::Unused;
  Blend blend = Blend::None;
};

struct Pass {
  u32 width() const { return attachments[0].image.width; }
  u32 height() const { return attachments[0].image.height; }
  bool has_depth() const { return colour_count < attachments.size(); }

  std::vector<Attachment> attachments;  // the colours, and then any depth
  u32 colour_count = 0;
  std::vector<Draw> draws;
  PassBarrier barrier;
};

// As early as gives the picture that late tests would.
inline DepthOrder choose_depth_order(const Draw& draw, const RasterConfig& raster) {
  if (draw.compare == Compare::Always && !draw.writes_depth) return DepthOrder::Unused;
  if (!draw.fragment || draw.fragment->early_fragment_tests) return DepthOrder::Early;
  if (!raster.early_depth || draw.fragment->depth != isa::kNowhere || draw.fragment->writes_memory)
    return DepthOrder::Late;
  if (draw.fragment->discarded == isa::kNowhere || !draw.writes_depth) return DepthOrder::Early;
  // The early test sees depths that writes in flight have yet to change, which must not turn a failure into a pass.
  return draw.compare == Compare::NotEqual ? DepthOrder::Late : DepthOrder::EarlyTestLateWrite;
}

}  // namespace warpline::arch::graphics
