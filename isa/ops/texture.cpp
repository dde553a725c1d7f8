// Texture fetches.
#include <fmt/format.h>

#include <algorithm>

#include "isa/exec/access.h"
#include "isa/ops/reals.h"
#include "isa/ptx/statement.h"

namespace warpline::isa {
namespace {

// Rows of the access's data that carry what is needed once the texels have come.
constexpr u32 kAcrossWeight = 4, kDownWeight = 5, kTexelType = 6, kIsFiltered = 7;
// The hardware's filter weights have eight bits.
constexpr s64 kWhole = 256;

struct Coordinate {
  s64 texel;
  u32 weight;  // of the next texel
};

Coordinate locate_texel(const Instruction& in, u32 word, bool filtered) {
  if (in.source_type == Type::S32) return {static_cast<s32>(word), 0};
  const float given = std::bit_cast<float>(word);
  const double position = std::isnan(given) ? 0 : std::clamp<double>(given, -0x1p32, 0x1p32);
  if (!filtered) return {static_cast<s64>(std::floor(position)), 0};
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
    if (access.bytes && access.bytes != bytes_of(texture.type)) {
      warp.fault(in, lane, "the threads of a warp fetch from textures whose texels differ in size");
    }
    access.bytes = bytes_of(texture.type);
    access.address[lane] = texture.address;
    const bool filtered = texture.linear_filter && in.source_type == Type::F32 && is_real(texture.type);
    const Coordinate x = locate_texel(in, warp.row(in.src[2])[lane], filtered);
    const Coordinate y = in.has("2d") ? locate_texel(in, warp.row(in.src[3])[lane], filtered) : Coordinate{};
    access.data[kAcrossWeight][lane] = x.weight;
    access.data[kDownWeight][lane] = y.weight;
    access.data[kTexelType][lane] = static_cast<u32>(texture.type);
    access.data[kIsFiltered][lane] = filtered;
    if (filtered) access.texels = Access::kMaxTexels;
    for (u32 corner = 0; corner < (filtered ? Access::kMaxTexels : 1); ++corner) {
      const s64 column = x.texel + corner % 2, row = y.texel + corner / 2;
      const s64 nearest_column = std::clamp<s64>(column, 0, texture.width - 1);
      const s64 nearest_row = std::clamp<s64>(row, 0, std::max(texture.height, 1U) - 1);
      const bool is_outside = column != nearest_column || row != nearest_row;
      if (is_outside && (texture.border || texture.height == 0)) continue;
      access.texel_lanes[corner] |= kLaneBit[lane];
      access.data[corner][lane] = texture.offset_of(nearest_column, nearest_row);
    }
  }
}

u32 texel_value(const Access& access, u32 corner, u32 lane) {
  if (!(access.texel_lanes[corner] & kLaneBit[lane])) return 0;
  const auto type = static_cast<Type>(access.data[kTexelType][lane]);
  const u32 bits = access.data[corner][lane] & low_bits(bits_of(type));
  if (is_half(type)) return std::bit_cast<u32>(static_cast<float>(format_of(type).decode(bits)));
  return is_signed(type) ? sign_extend(bits, bits_of(type)) : bits;
}

u32 filtered_value(const Access& access, u32 lane) {
  const double across = access.data[kAcrossWeight][lane], down = access.data[kDownWeight][lane];
  double sum = 0;
  for (u32 corner = 0; corner < Access::kMaxTexels; ++corner) {
    const double weight = (corner % 2 ? across : kWhole - across) * (corner / 2 ? down : kWhole - down);
    if (weight != 0) sum += weight * std::bit_cast<float>(texel_value(access, corner, lane));
  }
  return std::bit_cast<u32>(static_cast<float>(sum / (kWhole * kWhole)));
}

// A texture has one channel; the others read as 0, 0 and 1.
void deliver_texels(const Instruction& in, Warp& warp, Access& access) {
  const u32 one = in.type == Type::F32 ? std::bit_cast<u32>(1.0F) : 1;
  for (const u32 lane : Bits(access.active)) {
    for (size_t channel = 1; channel < in.dst.size(); ++channel)
      warp.row(in.dst[channel])[lane] = channel == 3 ? one : 0;
    warp.row(in.dst[0])[lane] =
        access.data[kIsFiltered][lane] ? filtered_value(access, lane) : texel_value(access, 0, lane);
  }
}

void bind_fetch(Instruction& in) {
  in.kind = Kind::Texture;
  in.space = Space::Global;
  in.bytes = 4;
  in.gather = gather_texels;
  in.deliver = deliver_texels;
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
