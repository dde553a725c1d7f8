// Texture fetches.
#include <fmt/format.h>

#include <algorithm>

#include "isa/base/vectorized.h"
#include "isa/exec/access.h"
#include "isa/ops/reals.h"
#include "isa/ops/statement.h"

namespace warpline::isa {
namespace {

// Rows of the access's data that carry what is needed once the texels have come.
constexpr u32 kAcrossWeight = 4, kDownWeight = 5, kTextureIndex = 6;
// The hardware's filter weights have eight bits.
constexpr s64 kWhole = 256;

struct Coordinate {
  s64 texel;
  u32 weight;  // of the next texel
};

bool is_filtered(const Instruction& in, const Texture& texture) {
  return texture.linear_filter && in.source_type == Type::F32;
}

s64 bring_inside(s64 texel, s64 count, Texture::Repeat repeat) {
  if (repeat == Texture::Repeat::None) return std::clamp<s64>(texel, 0, count - 1);
  const s64 period = repeat == Texture::Repeat::Wrap ? count : 2 * count, phase = (texel % period + period) % period;
  return phase < count ? phase : period - 1 - phase;
}

Coordinate locate_texel(const Instruction& in, u32 word, const Texture& texture, u32 count) {
  if (in.source_type == Type::S32) return {static_cast<s32>(word), 0};
  const double given = double{std::bit_cast<float>(word)} * (texture.normalized_coordinates ? count : 1);
  const double position = std::isnan(given) ? 0 : std::clamp<double>(given, -0x1p32, 0x1p32);
  if (!is_filtered(in, texture)) return {static_cast<s64>(std::floor(position)), 0};
  const auto fixed = static_cast<s64>(std::floor((position - 0.5) * kWhole + 0.5));
  return {fixed >> 8, static_cast<u32>(fixed & (kWhole - 1))};
}

const Texture& texture_for(const Instruction& in, const Warp& warp, u32 lane, u64 handle) {
  const std::vector<Texture>* textures = warp.launch->textures;
  if (!textures || handle - 1 >= textures->size() || (*textures)[handle - 1].width == 0) {
    warp.fault(in, lane, fmt::format("{:#x} is not the handle of a texture", handle));
  }
  return (*textures)[handle - 1];
}

void gather_texels(const Instruction& in, Warp& warp, Access& access) {
  access.lanes = {};
  access.texel_lanes = {};
  access.texels = 1;
  access.bytes = 0;
  for (const u32 lane : Bits(access.active)) {
    const Texture& texture = texture_for(in, warp, lane, access.address[lane]);
    // A wide texel, which is never filtered, is fetched as several words.
    const u32 bytes = std::min(texture.texel_bytes(), 4U), words = texture.texel_bytes() / bytes;
    if (access.bytes && access.bytes != bytes) {
      warp.fault(in, lane, "the threads of a warp fetch from textures whose texels differ in size");
    }
    access.bytes = bytes;
    access.data[kTextureIndex][lane] = access.address[lane] - 1;
    access.address[lane] = texture.address;
    const u32 rows = std::max(texture.height, 1U), corners = is_filtered(in, texture) ? Access::kMaxTexels : 1;
    const Coordinate x = locate_texel(in, warp.row(in.src[2])[lane], texture, texture.width);
    const Coordinate y = in.has("2d") ? locate_texel(in, warp.row(in.src[3])[lane], texture, rows) : Coordinate{};
    access.data[kAcrossWeight][lane] = x.weight;
    access.data[kDownWeight][lane] = y.weight;
    access.texels = std::max<u32>(access.texels, corners * words);
    for (u32 corner = 0; corner < corners; ++corner) {
      const s64 column = x.texel + corner % 2, row = y.texel + corner / 2;
      const s64 inner_column = bring_inside(column, texture.width, texture.repeat);
      const s64 inner_row = bring_inside(row, rows, texture.repeat);
      const bool is_outside = column != inner_column || row != inner_row;
      if (is_outside && (texture.border || texture.height == 0)) continue;
      for (u32 word = 0; word < words; ++word) {
        access.texel_lanes[corner + word] |= kLaneBit[lane];
        access.data[corner + word][lane] = texture.offset_of(inner_column, inner_row) + word * bytes;
      }
    }
  }
}

u32 channel_value(const Texture& texture, const Access& access, u32 corner, u32 channel, u32 lane) {
  const u32 width = bits_of(texture.type), first_bit = channel * width, word = corner + first_bit / 32;
  if (!(access.texel_lanes[word] & kLaneBit[lane])) return 0;
  const u32 bits = access.data[word][lane] >> first_bit % 32 & low_bits(width);
  if (is_half(texture.type)) return std::bit_cast<u32>(static_cast<float>(format_of(texture.type).decode(bits)));
  const u32 value = is_signed(texture.type) ? sign_extend(bits, width) : bits;
  if (!texture.normalized_values) return value;
  const auto largest = static_cast<float>(low_bits(width - is_signed(texture.type)));
  return std::bit_cast<u32>(std::max(static_cast<float>(static_cast<s32>(value)) / largest, -1.0F));
}

u32 filtered_value(const Texture& texture, const Access& access, u32 channel, u32 lane) {
  const double across = access.data[kAcrossWeight][lane], down = access.data[kDownWeight][lane];
  double sum = 0;
  for (u32 corner = 0; corner < Access::kMaxTexels; ++corner) {
    const double weight = (corner % 2 ? across : kWhole - across) * (corner / 2 ? down : kWhole - down);
    if (weight != 0) sum += weight * std::bit_cast<float>(channel_value(texture, access, corner, channel, lane));
  }
  return std::bit_cast<u32>(static_cast<float>(sum / (kWhole * kWhole)));
}

// Channels that a texture lacks read as 0, and the last of them as 1.
void deliver_texels(const Instruction& in, Warp& warp, Access& access) {
  const u32 one = in.type == Type::F32 ? std::bit_cast<u32>(1.0F) : 1;
  for (const u32 lane : Bits(access.active)) {
    const Texture& texture = (*warp.launch->textures)[access.data[kTextureIndex][lane]];
    for (u32 channel = in.dst.size(); channel-- > 0;) {
      u32& result = warp.row(in.dst[channel])[lane];
      if (channel >= texture.channels) {
        result = channel == 3 ? one : 0;
      } else {
        result = is_filtered(in, texture) ? filtered_value(texture, access, channel, lane)
                                          : channel_value(texture, access, 0, channel, lane);
      }
    }
  }
}

void bind_fetch(Instruction& in) {
  in.kind = Kind::Texture;
  in.space = Space::Global;
  in.bytes = 4;
  in.gather = Vectorized<gather_texels>::best();
  in.deliver = Vectorized<deliver_texels>::best();
}

void read_fetch(Statement& s) {
  s.expect_arguments(2, 2);
  const Argument& place = s.arguments[1];
  if (place.kind != Argument::Kind::Address || place.items.size() != 2 || place.items[0].variable) {
    s.fail(place, "expected [texture object, {coordinates}]; texture references and samplers are not supported");
  }
  for (const Argument& channel : s.elements(s.arguments[0], 4)) append(s.in.dst, s.destination(channel, s.in.type));
  s.in.src = s.source(place.items[0], Type::U64);
  const size_t axes = s.in.has("2d") ? 2 : 1;
  // Old compilers pad the coordinates to four.
  const std::span<const Argument> coordinates = s.elements(place.items[1], place.items[1].items.size() == 4 ? 4 : axes);
  for (size_t axis = 0; axis < 2; ++axis) {
    s.in.src.push_back(axis < axes ? s.source(coordinates[axis], s.in.source_type)[0] : s.literal(0));
  }
  s.emit(s.in);
}

constexpr auto kTextureForms = std::to_array<Form>({
    {"tex (1d 2d) v4 <u32 s32 f32> <s32 f32>", "", Unit::Texture, bind_fetch, read_fetch},
});

}  // namespace

Family texture_family() { return {"Textures", kTextureForms}; }

}  // namespace warpline::isa
