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

// Puts the offsets of one lane's texels in the access.
class LaneFetch {
 public:
  LaneFetch(const Instruction& in, const Warp& warp, u32 lane, const Texture& texture)
      : in_(in), warp_(warp), lane_(lane), texture_(texture) {}

  void plan(Access& access, bool gathers) const {
    const Sampler sampler = source(kSampler) ? sampler_for(in_, warp_, lane_, source(kSampler)) : texture_.sampler();
    const bool filters = sampler.linear && in_.source_type == Type::F32 && texture_.reads_reals();
    const bool is_scaled = in_.source_type == Type::F32 && texture_.normalized_coordinates && !sampler.unnormalized;
    const Point point = is_cube(in_) ? project_on_cube(given_point()) : given_point();
    const std::array sizes{texture_.width, std::max(texture_.height, 1U), std::max(texture_.depth, 1U)};
    const s64 layer = std::min(point.layer, sizes[2] - 1);
    std::array<Span, 3> spans{Span{}, Span{}, Span{{layer, layer}}};
    for (u32 axis = 0; axis < axes_of(in_); ++axis) {
      // An offset has four bits, or six in a gather.
      const auto offset = static_cast<s32>(sign_extend(source(kOffsets) >> 8 * axis, gathers ? 6 : 4));
      spans[axis] = locate_texels(point.at[axis] * (is_scaled || is_cube(in_) ? sizes[axis] : 1), offset, sizes[axis],
                                  is_cube(in_) ? Sampler::Mode::Clamp : sampler.modes[axis], filters || gathers);
    }
    const u32 corners = filters || gathers ? 1U << axes_of(in_) : 1, words = words_per_texel(texture_, gathers);
    access.texels = std::max(access.texels, corners * words);
    access.data[kWeightsRow][lane_] = spans[0].weight | spans[1].weight << 8 | spans[2].weight << 16 | corners << 24;
    access.data[kReferenceRow][lane_] = source(kReference);
    const u32 first_word =
        gathers ? std::min(gathered_channel(in_), texture_.channels - 1) * bytes_of(texture_.type) / 4 : 0;
    for (u32 corner = 0; corner < corners; ++corner) {
      const s64 x = spans[0].texels[corner % 2], y = spans[1].texels[corner / 2 % 2], z = spans[2].texels[corner / 4];
      if ((x | y | z) < 0) continue;
      for (u32 word = 0; word < words; ++word) {
        access.texel_lanes()[corner * words + word] |= kLaneBit[lane_];
        access.data[corner * words + word][lane_] = texture_.offset_of(x, z * sizes[1] + y) + 4 * (first_word + word);
      }
    }
  }

 private:
  u32 source(u32 which) const { return which < in_.src.size() ? warp_.row(in_.src[which])[lane_] : 0; }

  Point given_point() const {
    constexpr u32 kLastLayer = 0xFFFF;
    const auto coordinate = [&](u32 which) -> double {
      if (in_.source_type == Type::S32) return static_cast<s32>(source(which));
      return std::bit_cast<float>(source(which));
    };
    return {{coordinate(kX), coordinate(kY), coordinate(kZ)}, std::min(source(kLayer), kLastLayer)};
  }

  const Instruction& in_;
  const Warp& warp_;
  u32 lane_;
  const Texture& texture_;
};

void plan_fetch(const Instruction& in, Warp& warp, Access& access) {
  access.lanes = {};
  access.texel_lanes() = {};
  access.texels = 1;
  access.bytes = 0;
  const bool gathers = in.is("tld4");
  for (const u32 lane : Bits(access.active)) {
    const Texture& texture = texture_for(in, warp, lane, access.address[lane]);
    const u32 bytes = std::min(texture.texel_bytes(), 4U);
    if (access.bytes && access.bytes != bytes) {
      warp.fault(in, lane, "the threads of a warp fetch from textures whose texels differ in size");
    }
    access.bytes = bytes;
    access.data[kTextureRow][lane] = access.address[lane] - 1;
    access.address[lane] = texture.address;
    LaneFetch(in, warp, lane, texture).plan(access, gathers);
  }
}

// The texels that have come for one lane.
class LaneTexels {
 public:
  LaneTexels(const Instruction& in, const Texture& texture, const Access& access, u32 lane, bool gathers)
      : in_(in), texture_(texture), access_(access), lane_(lane), gathers_(gathers) {}

  // Channels that a texture lacks read as 0, and the last of them as 1.
  u32 value(u32 corner, u32 channel) const {
    constexpr u32 kOne = std::bit_cast<u32>(1.0F);
    if (channel >= texture_.channels) return channel < 3 ? 0 : in_.type == Type::F32 ? kOne : 1;
    const u32 word = stored_value(corner, channel);
    if (in_.src.size() <= kReference) return word;
    return std::bit_cast<float>(access_.data[kReferenceRow][lane_]) <= std::bit_cast<float>(word) ? kOne : 0;
  }

  u32 filtered_value(u32 channel) const {
    const u32 weights = access_.data[kWeightsRow][lane_], corners = weights >> 24;
    if (corners == 1 || channel >= texture_.channels) return value(0, channel);
    double sum = 0;
    for (u32 corner = 0; corner < corners; ++corner) {
      double weight = 1;
      for (u32 axis = 0; 1U << axis < corners; ++axis) {
        const double next = static_cast<double>(weights >> 8 * axis & 0xFF) / kWhole;
        weight *= corner >> axis & 1 ? next : 1 - next;
      }
      if (weight != 0) sum += weight * std::bit_cast<float>(value(corner, channel));
    }
    return std::bit_cast<u32>(static_cast<float>(sum));
  }

 private:
  u32 stored_value(u32 corner, u32 channel) const {
    const Type type = texture_.type;
    const u32 width = bits_of(type), first_bit = channel * width;
    const u32 row = corner * words_per_texel(texture_, gathers_) + (gathers_ ? 0 : first_bit / 32);
    if (!(access_.texel_lanes()[row] & kLaneBit[lane_])) return 0;
    const u32 bits = access_.data[row][lane_] >> first_bit % 32 & low_bits(width);
    if (is_half(type)) return std::bit_cast<u32>(static_cast<float>(format_of(type).decode(bits)));
    const u32 number = is_signed(type) ? sign_extend(bits, width) : bits;
    if (!texture_.normalized_values) return number;
    const auto largest = static_cast<float>(low_bits(width - is_signed(type)));
    return std::bit_cast<u32>(std::max(static_cast<float>(static_cast<s32>(number)) / largest, -1.0F));
  }

  const Instruction& in_;
  const Texture& texture_;
  const Access& access_;
  u32 lane_;
  bool gathers_;
};

void deliver_texels(const Instruction& in, Warp& warp, Access& access) {
  // A gather goes round the footprint, from the start of its second row.
  constexpr std::array<u32, 4> kGatherOrder{2, 3, 1, 0};
  const bool gathers = in.is("tld4");
  for (const u32 lane : Bits(access.active)) {
    const LaneTexels texels(in, (*warp.launch->textures)[access.data[kTextureRow][lane]], access, lane, gathers);
    for (u32 result = in.dst.size(); result-- > 0;) {
      warp.row(in.dst[result])[lane] =
          gathers ? texels.value(kGatherOrder[result], gathered_channel(in)) : texels.filtered_value(result);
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
