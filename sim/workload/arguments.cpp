#include "sim/workload/arguments.h"

#include <fmt/format.h>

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
    return loads_of(parameter, *kernel_.definition, *kernel_.module);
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

}  // namespace

std::vector<u8> pack_arguments(const LaunchSpec& launch, const KernelHandle& kernel, const NamedArguments& names,
                               const NamedMaps& maps, u32& shared_bytes) {
  const isa::FunctionDefinition& definition = *kernel.definition;
  const size_t wanted = definition.parameters.size();
  if (launch.arguments.size() != wanted) {
    const Yaml* arguments = launch.entry.find("args");
    (arguments ? *arguments : launch.entry)
        .fail(fmt::format("kernel {} takes {} argument{}, not {}", quote(isa::demangle(definition.name)), wanted,
                          wanted == 1 ? "" : "s", launch.arguments.size()));
  }
  std::vector<u8> bytes(definition.bytes);
  ArgumentPacker packer(kernel, names, maps, shared_bytes);
  for (size_t i = 0; i < wanted; ++i) {
    const isa::Variable& parameter = definition.parameters[i];
    packer.pack(launch.arguments[i], parameter, std::span(bytes).subspan(parameter.address, parameter.bytes));
  }
  return bytes;
}

}  // namespace warpline
