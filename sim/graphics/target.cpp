#include "sim/graphics/target.h"

#include <png.h>

#include <cstring>

#include "arch/graphics/quad.h"

namespace warpline {
namespace {

enum TargetFormat : u8 { kRgba8, kRgba32f, kR32f, kDepth32f };

size_t format_of(const Yaml& target) {
  const Yaml* format = target.find("format");
  return format ? format->as_choice("format", {"rgba8", "rgba32f", "r32f", "depth32f"}) : size_t{kRgba8};
}

}  // namespace

BufferSpec read_target(const Yaml& name, const Yaml& entry) {
  constexpr u32 kLargestSide = 8192;
  entry.allow_keys({"width", "height", "format", "filter", "address"});
  const size_t format = format_of(entry);
  isa::Texture image;
  image.type = format == kRgba8 ? isa::Type::U8 : isa::Type::F32;
  image.channels = format <= kRgba32f ? 4 : 1;
  image.width = entry.require("width").as_count(1, kLargestSide);
  image.height = entry.require("height").as_count(1, kLargestSide);
  image.normalized_coordinates = true;
  image.normalized_values = format == kRgba8;
  read_sampling(entry, image.linear_filter, image.border, image.repeat);
  BufferSpec buffer{.name = name.text(), .entry = entry, .count = image.tiled_bytes()};
  buffer.target = image;
  return buffer;
}

bool is_depth_target(const BufferSpec& target) { return format_of(target.entry) == kDepth32f; }

std::string rows_of(const isa::Texture& image, std::span<const u8> tiled) {
  std::string rows;
  for (u32 y = 0; y < image.height; ++y) {
    for (u32 x = 0; x < image.width; ++x)
      rows.append(reinterpret_cast<const char*>(&tiled[image.offset_of(x, y)]), image.texel_bytes());
  }
  return rows;
}

std::string png_of(const isa::Texture& image, std::string_view rows) {
  isa::Texture screen;
  screen.normalized_values = true;
  std::string pixels;
  for (size_t offset = 0; offset < rows.size(); offset += image.texel_bytes()) {
    arch::graphics::Texel texel{};
    std::memcpy(texel.data(), &rows[offset], image.texel_bytes());
    if (image.channels == 1) texel.fill(texel[0]);
    if (!image.normalized_values) texel = arch::graphics::encode(std::bit_cast<arch::graphics::Colour>(texel), screen);
    pixels.append(reinterpret_cast<const char*>(texel.data()), 3);
  }
  png_image png{.version = PNG_IMAGE_VERSION, .width = image.width, .height = image.height, .format = PNG_FORMAT_RGB};
  png_alloc_size_t bytes = PNG_IMAGE_PNG_SIZE_MAX(png);
  std::string file(bytes, '\0');
  if (!png_image_write_to_memory(&png, file.data(), &bytes, 0, pixels.data(), 0, nullptr))
    throw InputError(std::string("cannot make a PNG file: ") + png.message);
  file.resize(bytes);
  return file;
}

}  // namespace warpline
