#include "sim/workload/arguments.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "isa/ptx/limits.h"
#include "sim/io/number.h"

namespace warpline {
namespace {

using isa::Type;

class ArgumentPacker {
 public:
  ArgumentPacker(const KernelHandle& kernel, const NamedArguments& names, const NamedMaps& maps, u32& shared_bytes)
      : kernel_(kernel), names_(names), maps_(maps), shared_bytes_(shared_bytes) {}

  void pack(const Yaml& argument, const isa::Variable& parameter, std::span<u8> bytes) {
    if (has_fields(argument)) return pack_fields(argument, parameter, loads(parameter), names_, bytes);
    if (const auto map = argument.is_map() ? maps_.end() : maps_.find(argument.text()); map != maps_.end()) {
      if (bytes.size() != sizeof map->second) {
        argument.fail(
            fmt::format("a tensor map has 128 bytes, but parameter {} has {}", quote(parameter.name), bytes.size()));
      }
      std::memcpy(bytes.data(), &map->second, bytes.size());
      return;
    }
    const Yaml* local = argument.is_map() ? argument.find("local") : nullptr;
    if (local) argument.allow_keys({"local"});
    const Scalar value =
        local || parameter.points_to_shared
            ? Scalar{place_in_shared(local ? *local : argument, parameter), std::min<u64>(bytes.size(), 8)}
            : read_scalar(argument, type_for_number(parameter), names_);
    if (value.bytes != bytes.size()) {
      argument.fail(fmt::format("this argument has {} bytes, but parameter {} has {}{}", value.bytes,
                                quote(parameter.name), bytes.size(),
                                bytes.size() > 8 ? "; give a structure as a list of its fields" : ""));
    }
    std::memcpy(bytes.data(), &value.bits, value.bytes);
  }

 private:
  std::vector<ParameterLoad> loads(const isa::Variable& parameter) const {
    if (is_untyped(parameter.type)) return loads_of(parameter, *kernel_.definition, *kernel_.module);
    std::vector<ParameterLoad> elements;
    for (u64 offset = 0; offset < parameter.bytes; offset += bytes_of(parameter.type))
      elements.push_back({offset, parameter.type});
    return elements;
  }

  // Compilers declare signed parameters unsigned, so an integer may be either.
  Type type_for_number(const isa::Variable& parameter) const {
    if (parameter.is_array) return type_of_field(0, parameter.bytes, loads(parameter));
    return parameter.type == Type::F32 || parameter.type == Type::F64 ? parameter.type
                                                                      : type_of_field(0, parameter.bytes, {});
  }

  u64 place_in_shared(const Yaml& size, const isa::Variable& parameter) {
    constexpr u32 kAlignment = 16;
    if (!parameter.points_to_shared)
      size.fail(fmt::format("parameter {} is not a __local pointer", quote(parameter.name)));
    if (!parse_number(size.text()))
      size.fail(fmt::format("parameter {} is __local: give its size in bytes", quote(parameter.name)));
    const u64 offset = round_up(shared_bytes_, kAlignment), end = offset + size.as_count(1, isa::kMaxSharedBytes);
    if (end > isa::kMaxSharedBytes)
      size.fail(fmt::format("shared memory is limited to {} bytes", isa::kMaxSharedBytes));
    shared_bytes_ = end;
    return offset;
  }

  const KernelHandle& kernel_;
  const NamedArguments& names_;
  const NamedMaps& maps_;
  u32& shared_bytes_;
};

bool is_buffer_size(const isa::Variable& parameter) { return parameter.name.ends_with(isa::spirv::kBufferSizeMark); }

Extent& extent_named(const Yaml& argument, NamedExtents& extents) {
  const auto found = extents.find(argument.text());
  if (found == extents.end()) argument.fail(unknown("buffer or texture", argument.text(), keys_of(extents)));
  return found->second;
}

// What is not an image counts as one row.
isa::spirv::StorageImage storage_image(const Yaml& argument, Extent& extent, u32 texel_bytes) {
  if (extent.texel_bytes && extent.texel_bytes != texel_bytes) {
    argument.fail(fmt::format("the texels of {} have {} bytes, but the shader's format has {}", quote(argument.text()),
                              extent.texel_bytes, texel_bytes));
  }
  extent.is_storage_image = true;
  isa::spirv::StorageImage image = extent.image;
  if (!extent.texel_bytes) image.width = std::min<u64>(extent.bytes / texel_bytes, UINT32_MAX);
  return image;
}

// Returns false if the parameter is not one of those that a shader marks.
bool pack_extent(const Yaml& argument, const isa::Variable& parameter, NamedExtents& extents, std::span<u8> bytes) {
  if (is_buffer_size(parameter)) {
    const u64 size = std::min<u64>(extent_named(argument, extents).bytes, UINT32_MAX);
    std::memcpy(bytes.data(), &size, std::min(bytes.size(), sizeof size));
    return true;
  }
  const size_t mark = parameter.name.find(isa::spirv::kStorageImageMark);
  if (mark == std::string::npos || bytes.size() != sizeof(isa::spirv::StorageImage)) return false;
  const u64 texel_bytes = std::strtoul(&parameter.name[mark + isa::spirv::kStorageImageMark.size()], nullptr, 10);
  const isa::spirv::StorageImage image =
      storage_image(argument, extent_named(argument, extents), std::clamp<u64>(texel_bytes, 1, 16));
  std::memcpy(bytes.data(), &image, sizeof image);
  return true;
}

}  // namespace

std::vector<u8> pack_arguments(const LaunchSpec& launch, const KernelHandle& kernel, const NamedArguments& names,
                               const NamedMaps& maps, NamedExtents& extents, u32& shared_bytes) {
  const isa::FunctionDefinition& definition = *kernel.definition;
  // A buffer's size comes from the same argument as the buffer before it.
  const auto takes_argument = [](const isa::Variable& parameter) {
    return parameter.address == 0 || !is_buffer_size(parameter);
  };
  const auto wanted = static_cast<size_t>(std::ranges::count_if(definition.parameters, takes_argument));
  if (launch.arguments.size() != wanted) {
    const Yaml* arguments = launch.entry.find("args");
    (arguments ? *arguments : launch.entry)
        .fail(fmt::format("kernel {} takes {} argument{}, not {}", quote(isa::demangle(definition.name)), wanted,
                          wanted == 1 ? "" : "s", launch.arguments.size()));
  }
  std::vector<u8> bytes(definition.bytes);
  ArgumentPacker packer(kernel, names, maps, shared_bytes);
  size_t taken = 0;
  for (const isa::Variable& parameter : definition.parameters) {
    taken += takes_argument(parameter);
    const Yaml& argument = launch.arguments[taken - 1];
    const std::span<u8> own = std::span(bytes).subspan(parameter.address, parameter.bytes);
    if (!pack_extent(argument, parameter, extents, own)) packer.pack(argument, parameter, own);
  }
  return bytes;
}

}  // namespace warpline
