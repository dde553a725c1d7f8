#include "isa/ops/sampling.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "isa/base/real_formats.h"
#include "isa/base/vectorized.h"
#include "isa/exec/access.h"

namespace warpline::isa {
namespace {

// Rows of the access's data that carry what is needed once the texels have come. The first has a byte for each axis,
// the weight of the next texel along it, and above those the number of texels to blend.
constexpr u32 kWeightsRow = Access::kMaxTexels + 1, kTextureRow = kWeightsRow + 1, kReferenceRow = kWeightsRow + 2;
// The hardware's filter weights have eight bits.
constexpr s64 kWhole = 256;

bool is_cube(const Instruction& in) { return in.has("cube") || in.has("acube"); }

u32 axes_of(const Instruction& in) { return in.has("1d") || in.has("a1d") ? 1 : in.has("3d") ? 3 : 2; }

u32 gathered_channel(const Instruction& in) { return in.has("g") + 2 * in.has("b") + 3 * in.has("a"); }

// Where one thread samples.
struct Point {
  std::array<double, 3> at{};
  u32 layer = 0;
};

// A direction's longest component picks one of six layers, and the other two are a place on that face.
Point project_on_cube(const Point& direction) {
  const auto [x, y, z] = direction.at;
  const double longest = std::max({std::fabs(x), std::fabs(y), std::fabs(z)});
  const auto on_face = [&](u32 face, double across, double down) {
    return Point{{(across / longest + 1) / 2, (down / longest + 1) / 2, 0}, 6 * direction.layer + face};
  };
  if (std::fabs(z) == longest) return z < 0 ? on_face(5, -x, -y) : on_face(4, x, -y);
  if (std::fabs(y) == longest) return y < 0 ? on_face(3, x, -z) : on_face(2, x, z);
  return x < 0 ? on_face(1, z, -y) : on_face(0, -z, -y);
}

// The one or two texels that a coordinate touches along an axis; negative where it is the border.
struct Span {
  std::array<s64, 2> texels{};
  u32 weight = 0;  // of the second
};

s64 bring_inside(s64 texel, s64 count, Sampler::Mode mode) {
  if (texel >= 0 && texel < count) return texel;
  if (mode == Sampler::Mode::Clamp) return texel < 0 ? 0 : count - 1;
  if (mode != Sampler::Mode::Wrap && mode != Sampler::Mode::Mirror) return -1;
  const s64 period = mode == Sampler::Mode::Wrap ? count : 2 * count, phase = (texel % period + period) % period;
  return phase < count ? phase : period - 1 - phase;
}

Span locate_texels(double position, s32 offset, u32 count, Sampler::Mode mode, bool takes_two) {
  position = (std::isnan(position) ? 0 : std::clamp(position, -0x1p32, 0x1p32)) + offset;
  if (mode == Sampler::Mode::ClampToHalf) position = std::clamp<double>(position, 0, count - !takes_two);
  if (!takes_two) return {{bring_inside(static_cast<s64>(std::floor(position)), count, mode)}};
  const auto fixed = static_cast<s64>(std::floor((position - 0.5) * kWhole + 0.5));
  return {{bring_inside(fixed >> 8, count, mode), bring_inside((fixed >> 8) + 1, count, mode)},
          static_cast<u32>(fixed & (kWhole - 1))};
}

// A texel of more than 32 bits is fetched as several words. A gather needs only the one that has its channel.
u32 words_per_texel(const Texture& texture, bool gathers) { return gathers ? 1 : divide_up(texture.texel_bytes(), 4); }

// Puts the offsets of texels in the access, for the lanes that have one texture and one sampler.
class Fetch {
 public:
  Fetch(const Instruction& in, const Warp& warp, const Texture& texture, const Sampler& sampler)
      : texture_(texture),
        sizes_{texture.width, std::max(texture.height, 1U), std::max(texture.depth, 1U)},
        modes_(sampler.modes),
        axes_(axes_of(in)),
        is_cube_(is_cube(in)),
        is_whole_(in.source_type == Type::S32),
        gathers_(in.is("tld4")),
        takes_two_(gathers_ || (sampler.linear && in.source_type == Type::F32 && texture.reads_reals())),
        corners_(takes_two_ ? 1U << axes_ : 1),
        words_(words_per_texel(texture, gathers_)),
        first_word_(gathers_ ? std::min(gathered_channel(in), texture.channels - 1) * bytes_of(texture.type) / 4 : 0) {
    static constexpr Row kZeros{};
    for (u32 which = 0; which < sources_.size(); ++which)
      sources_[which] = which < in.src.size() ? &warp.row(in.src[which]) : &kZeros;
    const bool is_scaled = in.source_type == Type::F32 && texture.normalized_coordinates && !sampler.unnormalized;
    for (u32 axis = 0; axis < 3; ++axis) scales_[axis] = is_scaled || is_cube_ ? sizes_[axis] : 1;
    if (is_cube_) modes_.fill(Sampler::Mode::Clamp);
  }

  void plan(Access& access, LaneMask lanes) const {
    access.texels = std::max(access.texels, corners_ * words_);
    merge(access.data[kReferenceRow], *sources_[kReference], lanes);
    for (const u32 lane : Bits(lanes)) plan_lane(access, lane);
  }

 private:
  void plan_lane(Access& access, u32 lane) const {
    const Point point = is_cube_ ? project_on_cube(given_point(lane)) : given_point(lane);
    const s64 layer = std::min(point.layer, sizes_[2] - 1);
    const auto span_along = [&](u32 axis, s64 otherwise) {
      if (axis >= axes_) return Span{{otherwise, otherwise}};
      // An offset has four bits, or six in a gather.
      const auto offset = static_cast<s32>(sign_extend((*sources_[kOffsets])[lane] >> 8 * axis, gathers_ ? 6 : 4));
      return locate_texels(point.at[axis] * scales_[axis], offset, sizes_[axis], modes_[axis], takes_two_);
    };
    const Span across = span_along(0, 0), down = span_along(1, 0), deep = span_along(2, layer);
    access.data[kWeightsRow][lane] = across.weight | down.weight << 8 | deep.weight << 16 | corners_ << 24;
    for (u32 corner = 0; corner < corners_; ++corner) {
      const s64 x = across.texels[corner % 2], y = down.texels[corner / 2 % 2], z = deep.texels[corner / 4];
      if ((x | y | z) < 0) continue;
      const u32 offset = texture_.offset_of(x, z * sizes_[1] + y) + 4 * first_word_;
      for (u32 word = 0; word < words_; ++word) {
        access.texel_lanes()[corner * words_ + word] |= kLaneBit[lane];
        access.data[corner * words_ + word][lane] = offset + 4 * word;
      }
    }
  }

  Point given_point(u32 lane) const {
    constexpr u32 kLastLayer = 0xFFFF;
    const auto coordinate = [&](u32 which) -> double {
      const u32 word = (*sources_[which])[lane];
      return is_whole_ ? static_cast<double>(static_cast<s32>(word)) : std::bit_cast<float>(word);
    };
    return {{coordinate(kX), coordinate(kY), coordinate(kZ)}, std::min((*sources_[kLayer])[lane], kLastLayer)};
  }

  const Texture texture_;
  std::array<u32, 3> sizes_;
  std::array<Sampler::Mode, 3> modes_;
  u32 axes_;
  bool is_cube_, is_whole_, gathers_, takes_two_;
  u32 corners_, words_, first_word_;
  std::array<double, 3> scales_;
  std::array<const Row*, kReference + 1> sources_;
};

LaneMask lanes_like(const Row& values, u32 model) {
  LaneMask lanes = 0;
  for (u32 lane = 0; lane < kWarpLanes; ++lane) lanes |= all_if(values[lane] == values[model]) & kLaneBit[lane];
  return lanes;
}

void plan_fetch(const Instruction& in, Warp& warp, Access& access) {
  access.lanes = {};
  access.texel_lanes() = {};
  access.texels = 1;
  access.bytes = 0;
  for (LaneMask left = access.active; left;) {
    const u32 first = std::countr_zero(left),
              sampler = kSampler < in.src.size() ? warp.row(in.src[kSampler])[first] : 0;
    LaneMask lanes = left & lanes_like(warp.row(in.src[0]), first) & lanes_like(warp.row(in.src[1]), first);
    if (kSampler < in.src.size()) lanes &= lanes_like(warp.row(in.src[kSampler]), first);
    left &= ~lanes;
    const u64 handle = access.address[first];
    const Texture& texture = texture_for(in, warp, first, handle);
    const u32 bytes = std::min(texture.texel_bytes(), 4U);
    if (access.bytes && access.bytes != bytes) {
      warp.fault(in, first, "the threads of a warp fetch from textures whose texels differ in size");
    }
    access.bytes = bytes;
    for (const u32 lane : Bits(lanes)) {
      access.data[kTextureRow][lane] = handle - 1;
      access.address[lane] = texture.address;
    }
    Fetch(in, warp, texture, sampler ? sampler_for(in, warp, first, sampler) : texture.sampler()).plan(access, lanes);
  }
}

// The texels that have come from one texture, a row of lanes at a time. Those of other lanes mean nothing.
class Texels {
 public:
  Texels(const Instruction& in, const Texture& texture, const Access& access)
      : in_(in), texture_(texture), access_(access), gathers_(in.is("tld4")) {}

  // Channels that a texture lacks read as 0, and the last of them as 1.
  Row values(u32 corner, u32 channel) const {
    constexpr u32 kOne = std::bit_cast<u32>(1.0F);
    Row words;
    if (channel >= texture_.channels) {
      words.fill(channel < 3 ? 0 : in_.type == Type::F32 ? kOne : 1);
      return words;
    }
    words = stored_values(corner, channel);
    if (in_.src.size() <= kReference) return words;
    for (u32 lane = 0; lane < kWarpLanes; ++lane) {
      words[lane] =
          all_if(std::bit_cast<float>(access_.data[kReferenceRow][lane]) <= std::bit_cast<float>(words[lane])) & kOne;
    }
    return words;
  }

  // All these lanes blend as many corners as `model` does.
  Row filtered_values(u32 channel, u32 model) const {
    const Row& weights = access_.data[kWeightsRow];
    const u32 corners = weights[model] >> 24;
    if (corners == 1 || channel >= texture_.channels) return values(0, channel);
    std::array<double, kWarpLanes> sums{};
    for (u32 corner = 0; corner < corners; ++corner) {
      const Row texels = values(corner, channel);
      for (u32 lane = 0; lane < kWarpLanes; ++lane) {
        // An axis that is not filtered has no weight for its second texel.
        const auto along = [&](u32 axis) {
          const auto next = static_cast<s32>(weights[lane] >> 8 * axis & 0xFF);
          return corner >> axis & 1 ? next : static_cast<s32>(kWhole) - next;
        };
        const s32 weight = along(0) * along(1) * along(2);
        sums[lane] += weight * 0x1p-24 * std::bit_cast<float>(texels[lane] & all_if(weight != 0));
      }
    }
    Row words;
    for (u32 lane = 0; lane < kWarpLanes; ++lane) words[lane] = std::bit_cast<u32>(static_cast<float>(sums[lane]));
    return words;
  }

 private:
  // The border has all bits 0.
  Row stored_values(u32 corner, u32 channel) const {
    const Type type = texture_.type;
    const u32 width = bits_of(type), first_bit = channel * width;
    const u32 row = corner * words_per_texel(texture_, gathers_) + (gathers_ ? 0 : first_bit / 32);
    const u32 kept = low_bits(width), sign = is_signed(type) ? 1U << (width - 1) : 0,
              inside = access_.texel_lanes()[row];
    Row words;
    for (u32 lane = 0; lane < kWarpLanes; ++lane) {
      const u32 bits = access_.data[row][lane] >> first_bit % 32 & kept & all_if((inside & kLaneBit[lane]) != 0);
      words[lane] = (bits ^ sign) - sign;
    }
    if (is_half(type)) {
      for (u32& word : words) word = std::bit_cast<u32>(static_cast<float>(format_of(type).decode(word)));
    } else if (texture_.normalized_values) {
      const auto largest = static_cast<float>(low_bits(width - is_signed(type)));
      for (u32& word : words)
        word = std::bit_cast<u32>(std::max(static_cast<float>(static_cast<s32>(word)) / largest, -1.0F));
    }
    return words;
  }

  const Instruction& in_;
  const Texture& texture_;
  const Access& access_;
  bool gathers_;
};

void deliver_texels(const Instruction& in, Warp& warp, Access& access) {
  // A gather goes round the footprint, from the start of its second row.
  constexpr std::array<u32, 4> kGatherOrder{2, 3, 1, 0};
  Row corners;
  for (u32 lane = 0; lane < kWarpLanes; ++lane) corners[lane] = access.data[kWeightsRow][lane] >> 24;
  for (LaneMask left = access.active; left;) {
    const u32 first = std::countr_zero(left);
    const LaneMask lanes = left & lanes_like(access.data[kTextureRow], first) & lanes_like(corners, first);
    left &= ~lanes;
    const Texels texels(in, (*warp.launch->textures)[access.data[kTextureRow][first]], access);
    for (u32 result = in.dst.size(); result-- > 0;) {
      const Row values = in.is("tld4") ? texels.values(kGatherOrder[result], gathered_channel(in))
                                       : texels.filtered_values(result, first);
      merge(warp.row(in.dst[result]), values, lanes);
    }
  }
}

}  // namespace

const Texture& texture_for(const Instruction& in, const Warp& warp, u32 lane, u64 handle) {
  const std::vector<Texture>* textures = warp.launch->textures;
  if (!textures || handle - 1 >= textures->size() || (*textures)[handle - 1].width == 0) {
    warp.fault(in, lane,
               fmt::format("{:#x} is not the handle of a texture{}", handle,
                           handle ? "" : "; a texture reference needs a texture of the same name"));
  }
  return (*textures)[handle - 1];
}

Sampler sampler_for(const Instruction& in, const Warp& warp, u32 lane, u32 word) {
  return word & Sampler::kPacked ? Sampler::unpack(word) : texture_for(in, warp, lane, word).sampler();
}

void bind_fetch(Instruction& in) {
  in.kind = Kind::Texture;
  in.space = Space::Global;
  in.bytes = 4;
  in.gather = Vectorized<plan_fetch>::best();
  in.deliver = Vectorized<deliver_texels>::best();
}

}  // namespace warpline::isa
