// txq and istypep.
#include "isa/ops/sampling.h"
#include "isa/ops/statement.h"

namespace warpline::isa {
namespace {

// OpenCL's numbers, from CL_SNORM_INT8 to CL_FLOAT.
u32 channel_type_of(const Texture& texture) {
  if (is_real(texture.type)) return bits_of(texture.type) == 16 ? 0x10DD : 0x10DE;
  const u32 first = texture.normalized_values ? (is_signed(texture.type) ? 0x10D0 : 0x10D2)
                                              : (is_signed(texture.type) ? 0x10D7 : 0x10DA);
  return first + std::countr_zero(bytes_of(texture.type));
}

u32 texture_attribute(const Instruction& in, const Texture& texture) {
  constexpr u32 kRed = 0x10B0, kRedGreen = 0x10B2, kRgba = 0x10B5;
  if (in.has("width")) return texture.width;
  if (in.has("height")) return std::max(texture.height, 1U);
  if (in.has("depth")) return texture.is_layered ? 1 : std::max(texture.depth, 1U);
  if (in.has("array_size")) return texture.is_layered ? texture.depth : 0;
  if (in.has("normalized_coords")) return texture.normalized_coordinates;
  if (in.has("channel_data_type")) return channel_type_of(texture);
  if (in.has("channel_order")) return texture.channels == 1 ? kRed : texture.channels == 2 ? kRedGreen : kRgba;
  return 0;  // no texture has mipmaps or several samples
}

u32 sampler_attribute(const Instruction& in, const Sampler& sampler) {
  if (in.has("filter_mode")) return sampler.linear;
  if (in.has("force_unnormalized_coords")) return sampler.unnormalized;
  return static_cast<u32>(sampler.modes[in.has("addr_mode_1") + 2 * in.has("addr_mode_2")]);
}

// The launch has the textures, so a query can be neither folded nor moved to where its handle may be bad.
template <bool kOfSampler>
void bind_query(Instruction& in) {
  in.is_ordered = true;
  in.execute = [](const Instruction& self, Warp& warp, LaneMask lanes) {
    for (const u32 lane : Bits(lanes)) {
      const u64 handle = warp.wide(self.src.data(), lane);
      warp.row(self.dst[0])[lane] = kOfSampler ? sampler_attribute(self, sampler_for(self, warp, lane, handle))
                                               : texture_attribute(self, texture_for(self, warp, lane, handle));
    }
  };
}

void read_query(Statement& s) {
  s.expect_arguments(2 + s.in.has("level"), 2 + s.in.has("level"));
  const Argument& place = s.arguments[1];
  if (place.kind != Argument::Kind::Address || place.items.size() != 1) s.fail(place, "expected [texture]");
  s.read_operands("b32 =");
  s.in.src = s.source(place.items[0], Type::U64);
  if (s.in.has("level")) s.word(2);
  s.emit(s.in);
}

void read_handle_test(Statement& s) {
  s.expect_arguments(2, 2);
  s.read_operands("pred = u64");
  if (s.in.has("surfref")) return s.move(s.in.dst, {Operand::never()});
  const Operand is_short = s.compute("setp.eq.u32", {s.in.src[1], s.literal(0), Operand::always()});
  static_assert(Sampler::kPacked == 1U << 31, "a packed sampler is negative");
  s.emit(s.in.has("texref") ? "setp.gt.s32" : "setp.lt.s32", s.in.dst, {s.in.src[0], s.literal(0), is_short});
}

constexpr auto kQueryForms = std::to_array<Form>({
    {"txq [level] (width height depth) <b32>", "", Unit::Transcendental, bind_query<false>, read_query},
    {"txq (channel_data_type channel_order normalized_coords array_size num_mipmap_levels num_samples) <b32>", "",
     Unit::Transcendental, bind_query<false>, read_query},
    {"txq (force_unnormalized_coords filter_mode addr_mode_0 addr_mode_1 addr_mode_2) <b32>", "", Unit::Transcendental,
     bind_query<true>, read_query},
    {"istypep (texref samplerref surfref)", "", Unit::Integer, nullptr, read_handle_test},
});

}  // namespace

Family texture_query_family() { return {"Texture queries", kQueryForms}; }

}  // namespace warpline::isa
