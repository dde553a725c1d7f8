#include "isa/spirv/images.h"

#include <fmt/format.h>

#include "isa/ops/pattern.h"
#include "isa/spirv/memory.h"
#include "isa/spirv/packing.h"

namespace warpline::isa::spirv {
namespace {

ImageType image_type_of(const Translator& t, Id image) { return {t.assembly, t.assembly.definition(image).type}; }

// The optional operands, from the mask at `first` on, by their names in it.
std::map<std::string_view, Id> image_operands(const Operation& operation, size_t first) {
  std::map<std::string_view, Id> operands;
  size_t next = first + 1;
  for (std::string_view mask = first < operation.operands.size() ? std::string_view(operation.word(first)) : "";
       !mask.empty();) {
    const std::string_view name = take_word(mask, '|');
    if (name == "ConstOffsets" || name == "Offsets") throw Unsupported{"a gather with four offsets"};
    const bool is_flag = name == "None" || name == "NonPrivateTexel" || name == "VolatileTexel" ||
                         name.ends_with("Extend") || name == "Nontemporal";
    operands[name] = is_flag ? 0 : operation.id(next);
    next += is_flag ? 0 : name == "Grad" ? 2 : 1;
  }
  return operands;
}

// Vectors in PTX have one, two or four elements.
std::string padded(Writer& ptx, Value parts) {
  if (parts.size() == 3) parts.push_back(parts[2]);
  for (Scalar& part : parts) part = ptx.in_register(32, part);
  return fmt::format("{{{}}}", fmt::join(parts, ", "));
}

// A texture has one level of detail, so the level that is asked for is passed over.
void translate_sample(Translator& t, const Operation& operation) {
  const auto names = [&](std::string_view part) { return operation.name.find(part) != std::string::npos; };
  const ImageType image = image_type_of(t, operation.id(0));
  const bool is_fetch = operation.is("OpImageFetch"), compares = names("Dref"), gathers = names("Gather");
  Value coordinates = t.value(operation.id(1));
  Scalar reference = compares ? t.scalar(operation.id(2)) : "";
  if (names("Proj")) {
    const Scalar divisor = coordinates.at(image.axes);
    for (Scalar& each : std::span(coordinates).first(image.axes)) each = t.ptx.word("div.approx.f32", {each, divisor});
    if (compares) reference = t.ptx.word("div.approx.f32", {reference, divisor});
  }
  const Scalar layer = image.is_layered ? coordinates.at(image.axes) : "";
  coordinates.resize(image.axes);
  if (image.is_layered) coordinates = joined({is_fetch ? layer : t.ptx.word("cvt.rni.u32.f32", {layer})}, coordinates);

  Value place = t.value(operation.id(0)), result;
  place.push_back(padded(t.ptx, coordinates));
  while (result.size() < 4) result.push_back(t.ptx.new_register(32));
  Value operands{braced(result), fmt::format("[{}]", fmt::join(place, ", "))};
  for (const auto& [name, id] : image_operands(operation, compares || gathers ? 3 : 2)) {
    if (name.ends_with("Offset")) operands.push_back(padded(t.ptx, t.value(id)));
  }
  if (compares) operands.push_back(reference);
  const Type& texel = t.result_type(operation).scalar();
  const std::string verb =
      gathers ? fmt::format("tld4.{}", "rgba"[compares ? 0 : t.constant(operation.id(2)) % 4]) : "tex";
  t.ptx.emit(fmt::format("{}.{}{}.v4.{}32.{}32", verb, image.is_layered ? "a" : "",
                         image.is_cube ? "cube" : fmt::format("{}d", image.axes),
                         texel.kind == Type::Kind::Real ? 'f'
                         : texel.is_signed              ? 's'
                                                        : 'u',
                         is_fetch ? 's' : 'f'),
             operands);
  result.resize(t.result_type(operation).scalars);
  t.define(operation, std::move(result));
}

// Its value is the texture's handle, and then the sampler's.
void translate_sampled_image(Translator& t, const Operation& operation) {
  t.define(operation, {t.scalar(operation.id(0)), t.scalar(operation.id(1))});
}

void translate_image_of(Translator& t, const Operation& operation) { t.define(operation, {t.scalar(operation.id(0))}); }

// A storage image's registers hold its address, width, height, and depth or layers.
Scalar size_along(const ImageType& image, const Value& registers, u32 coordinate) {
  return registers.at(coordinate < image.axes ? 1 + coordinate : 3);
}

void translate_size(Translator& t, const Operation& operation) {
  constexpr std::array kQueries{"txq.width.b32", "txq.height.b32", "txq.depth.b32", "txq.array_size.b32"};
  const ImageType image = image_type_of(t, operation.id(0));
  const Value& registers = t.value(operation.id(0));
  Value sizes;
  for (u32 i = 0; i < t.result_type(operation).scalars; ++i) {
    const bool counts_layers = image.is_layered && i + 1 == t.result_type(operation).scalars;
    sizes.push_back(image.is_storage ? size_along(image, registers, i)
                                     : t.ptx.word(kQueries.at(counts_layers ? 3 : i), {"[" + registers[0] + "]"}));
    if (counts_layers && image.is_cube) sizes.back() = t.ptx.word("div.u32", {sizes.back(), "6"});
  }
  t.define(operation, std::move(sizes));
}

void translate_levels(Translator& t, const Operation& operation) { t.define(operation, {"1"}); }

// The texel at `coordinates` of the storage image in `variable`.
Place texel_of(Translator& t, const Place& variable, Id coordinates) {
  const ImageType image(t.assembly, variable.type->id);
  const Value& at = t.value(coordinates);
  Place texel{.space = Place::Space::Global,
              .guard = "1",
              .is_coherent = variable.is_coherent,
              .is_volatile = variable.is_volatile};
  // The faces of a cube are its layers.
  const u32 count = image.is_cube ? 3 : image.coordinates();
  Scalar number;
  for (u32 i = count; i-- > 0;) {
    const Scalar size = size_along(image, variable.registers, i);
    texel.guard = t.ptx.test("setp.lt.and.u32", {at.at(i), size, texel.guard});
    number = number.empty() ? at[i] : t.ptx.word("mad.lo.u32", {number, size, at[i]});
  }
  texel.base = t.ptx.compute(64, "mad.wide.u32",
                             {number, std::to_string(packing_of_format(image.format).bytes()), variable.registers[0]});
  return texel;
}

// Once calls are inlined, a storage image comes straight from its variable.
Place accessed_texel(Translator& t, const Operation& operation, size_t first_optional) {
  const Operation* source = &t.assembly.definition(operation.id(0));
  while (source->is("OpCopyObject")) source = &t.assembly.definition(source->id(0));
  if (!source->is("OpLoad")) throw Unsupported{"an image that is chosen as the shader runs"};
  Place texel = texel_of(t, t.place(source->id(0)), operation.id(1));
  for (const auto& [name, id] : image_operands(operation, first_optional)) {
    texel.is_coherent |= name.starts_with("MakeTexel");
    texel.is_volatile |= name == "VolatileTexel";
  }
  return texel;
}

// Channels that the format lacks read as 0, and the last of them as 1.
void translate_read(Translator& t, const Operation& operation) {
  const Packing packing = packing_of_format(image_type_of(t, operation.id(0)).format);
  const Value words =
      load_bits(t.ptx, accessed_texel(t, operation, 2), std::min(8 * packing.bytes(), 32U), packing.words());
  Value channels = unpack_channels(t.ptx, packing, words);
  const bool is_real = t.result_type(operation).scalar().kind == Type::Kind::Real;
  while (channels.size() < 4) {
    const int missing = channels.size() == 3;
    channels.push_back(is_real ? real_literal(missing, 32) : std::to_string(missing));
  }
  channels.resize(t.result_type(operation).scalars);
  t.define(operation, std::move(channels));
}

void translate_write(Translator& t, const Operation& operation) {
  const Packing packing = packing_of_format(image_type_of(t, operation.id(0)).format);
  const Value words = pack_channels(t.ptx, packing, t.value(operation.id(2)));
  store_bits(t.ptx, accessed_texel(t, operation, 3), std::min(8 * packing.bytes(), 32U), words);
}

void translate_texel_pointer(Translator& t, const Operation& operation) {
  Place texel = texel_of(t, t.place(operation.id(0)), operation.id(1));
  texel.type = &t.types.pointee(operation.type);
  t.define_place(operation.result, std::move(texel));
}

constexpr auto kImageRules = std::to_array<Rule>({
    {"OpImageSampleExplicitLod OpImageSampleDrefExplicitLod OpImageSampleProjExplicitLod "
     "OpImageSampleProjDrefExplicitLod "
     "OpImageSampleImplicitLod OpImageSampleDrefImplicitLod OpImageSampleProjImplicitLod "
     "OpImageSampleProjDrefImplicitLod "
     "OpImageFetch OpImageGather OpImageDrefGather",
     translate_sample},
    {"OpSampledImage", translate_sampled_image},
    {"OpImage", translate_image_of},
    {"OpImageQuerySize OpImageQuerySizeLod", translate_size},
    {"OpImageQueryLevels", translate_levels},
    {"OpImageRead", translate_read},
    {"OpImageWrite", translate_write},
    {"OpImageTexelPointer", translate_texel_pointer},
});

}  // namespace

ImageType::ImageType(const Assembly& assembly, Id type) {
  const Operation* image = &assembly.definition(type);
  if (image->is("OpTypeSampledImage")) image = &assembly.definition(image->id(0));
  const std::string& shape = image->word(1);
  if (image->number(4)) throw Unsupported{"a multisampled image"};
  if (shape == "SubpassData") throw Unsupported{"a subpass input"};
  is_cube = shape == "Cube";
  axes = shape == "1D" || shape == "Buffer" ? 1 : shape == "3D" || is_cube ? 3 : 2;
  is_layered = image->number(3);
  is_storage = image->number(5) == 2;
  format = image->word(6);
}

std::span<const Rule> image_rules() { return kImageRules; }

}  // namespace warpline::isa::spirv
