#include "isa/spirv/packing.h"

#include <fmt/format.h>

#include "isa/spirv/translator.h"

namespace warpline::isa::spirv {
namespace {

bool has_sign(const Packing& packing) {
  return packing.kind == Packing::Kind::Signed || packing.kind == Packing::Kind::SignedNormalized;
}

// The integer that stands for 1.
Scalar full_scale(const Packing& packing) {
  return real_literal(static_cast<double>(low_bits(packing.bits - has_sign(packing))), 32);
}

Scalar encode_channel(Writer& ptx, const Packing& packing, const Scalar& channel) {
  if (packing.bits == 32 || packing.kind == Packing::Kind::Unsigned || packing.kind == Packing::Kind::Signed)
    return channel;
  if (packing.kind == Packing::Kind::Real) return ptx.word("cvt.rn.f16.f32", {channel});
  const Scalar clamped = has_sign(packing) ? ptx.word("min.f32", {ptx.word("max.f32", {channel, "-1.0"}), "1.0"})
                                           : ptx.word("cvt.sat.f32.f32", {channel});
  return ptx.word("cvt.rni.s32.f32", {ptx.word("mul.f32", {clamped, full_scale(packing)})});
}

Scalar decode_channel(Writer& ptx, const Packing& packing, const Scalar& field) {
  if (packing.kind == Packing::Kind::Unsigned || packing.kind == Packing::Kind::Signed) return field;
  if (packing.kind == Packing::Kind::Real) return ptx.word("cvt.f32.f16", {field});
  const Scalar fraction = ptx.word("div.approx.f32", {ptx.word("cvt.rn.f32.s32", {field}), full_scale(packing)});
  return has_sign(packing) ? ptx.word("max.f32", {fraction, "-1.0"}) : fraction;
}

// PackUnorm4x8, UnpackHalf2x16 and the like.
void translate_packing(Translator& t, const Operation& operation) {
  const auto names = [&](std::string_view part) { return operation.name.find(part) != std::string::npos; };
  const u32 channels = names("4x8") ? 4 : 2;
  const Packing packing{names("Half")    ? Packing::Kind::Real
                        : names("Snorm") ? Packing::Kind::SignedNormalized
                                         : Packing::Kind::UnsignedNormalized,
                        32 / channels, channels};
  t.define(operation, (names("Unpack") ? unpack_channels : pack_channels)(t.ptx, packing, t.value(operation.id(0))));
}

// The two types may have components of different sizes. The first components have the low bits.
void translate_bit_cast(Translator& t, const Operation& operation) {
  const Type &from = t.types.of(operation.id(0)).scalar(), &to = t.result_type(operation).scalar();
  const u32 piece_bits = std::min(from.bits, to.bits);
  Value pieces, result;
  for (const Scalar& component : t.value(operation.id(0))) {
    const Scalar bits = t.ptx.in_register(from.register_bits(), t.ptx.to_bits(component, from));
    for (u32 shift = 0; shift < from.bits; shift += piece_bits) {
      const Scalar piece =
          shift ? t.ptx.compute(from.register_bits(), "shr." + suffix('b', from), {bits, std::to_string(shift)}) : bits;
      pieces.push_back(t.ptx.resized(piece, {.bits = from.bits}, to.register_bits(), false));
    }
  }
  for (auto piece = pieces.begin(); piece != pieces.end();) {
    Scalar bits = *piece++;
    for (u32 shift = piece_bits; shift < to.bits; shift += piece_bits) {
      bits = t.ptx.compute(to.register_bits(), "bfi." + suffix('b', to),
                           {*piece++, bits, std::to_string(shift), std::to_string(piece_bits)});
    }
    result.push_back(t.ptx.from_bits(bits, to));
  }
  t.define(operation, std::move(result));
}

constexpr auto kPackingRules = std::to_array<Rule>({
    {"PackUnorm4x8 PackSnorm4x8 PackUnorm2x16 PackSnorm2x16 PackHalf2x16", translate_packing},
    {"UnpackUnorm4x8 UnpackSnorm4x8 UnpackUnorm2x16 UnpackSnorm2x16 UnpackHalf2x16", translate_packing},
    {"OpBitcast PackDouble2x32 UnpackDouble2x32", translate_bit_cast},
});

}  // namespace

Packing packing_of_format(const std::string& format) {
  using enum Packing::Kind;
  constexpr std::array<std::pair<std::string_view, Packing::Kind>, 5> kEndings{
      {{"f", Real}, {"ui", Unsigned}, {"i", Signed}, {"", UnsignedNormalized}, {"Snorm", SignedNormalized}}};
  for (const u32 channels : {1, 2, 4}) {
    for (const u32 bits : {8, 16, 32}) {
      for (const auto& [ending, kind] : kEndings) {
        if (format == fmt::format("{:.{}}{}{}", "Rgba", channels, bits, ending)) return {kind, bits, channels};
      }
    }
  }
  throw Unsupported{format == "Unknown" ? "an image with no format qualifier" : "the image format " + format};
}

Value pack_channels(Writer& ptx, const Packing& packing, const Value& channels) {
  Value words;
  for (u32 channel = 0; channel < packing.channels; ++channel) {
    const Scalar field = encode_channel(ptx, packing, channel < channels.size() ? channels[channel] : "0");
    const u32 shift = channel * packing.bits % 32;
    if (shift == 0) {
      words.push_back(field);
    } else {
      words.back() = ptx.word("bfi.b32", {field, words.back(), std::to_string(shift), std::to_string(packing.bits)});
    }
  }
  return words;
}

Value unpack_channels(Writer& ptx, const Packing& packing, const Value& words) {
  if (packing.bits == 32) return words;
  Value channels;
  for (u32 first_bit = 0; first_bit < packing.channels * packing.bits; first_bit += packing.bits) {
    const Scalar field =
        ptx.word(has_sign(packing) ? "bfe.s32" : "bfe.u32",
                 {words[first_bit / 32], std::to_string(first_bit % 32), std::to_string(packing.bits)});
    channels.push_back(decode_channel(ptx, packing, field));
  }
  return channels;
}

std::span<const Rule> packing_rules() { return kPackingRules; }

}  // namespace warpline::isa::spirv
