#include "sim/workload/arguments.h"

#include <fmt/format.h>

#include <cstring>

#include "isa/ptx/limits.h"
#include "sim/workload/elements.h"

namespace warpline {
namespace {

using isa::Type;

struct Scalar {
  u64 bits;
  u64 bytes;
};

class ArgumentPacker {
 public:
  ArgumentPacker(const NamedArguments& names, u32& shared_bytes) : names_(names), shared_bytes_(shared_bytes) {}

  void pack(const Yaml& argument, const isa::Variable& parameter, std::span<u8> bytes) {
    if (argument.is_list()) return pack_fields(argument, parameter, bytes);
    const Yaml* local = argument.is_map() ? argument.find("local") : nullptr;
    if (local) argument.allow_keys({"local"});
    const Scalar value =
        local || parameter.points_to_shared
            ? Scalar{place_in_shared(local ? *local : argument, parameter), std::min<u64>(bytes.size(), 8)}
            : scalar(argument, type_for_number(parameter));
    if (value.bytes != bytes.size()) {
      argument.fail(fmt::format("this argument has {} bytes, but parameter {} has {}{}", value.bytes,
                                quote(parameter.name), bytes.size(),
                                bytes.size() > 8 ? "; give a structure as a list of its fields" : ""));
    }
    std::memcpy(bytes.data(), &value.bits, value.bytes);
  }

 private:
  // Compilers declare signed parameters unsigned, so an integer may be either.
  static Type type_for_number(const isa::Variable& parameter) {
    if (!parameter.is_array && (parameter.type == Type::F32 || parameter.type == Type::F64)) return parameter.type;
    return parameter.bytes == 1   ? Type::B8
           : parameter.bytes == 2 ? Type::B16
           : parameter.bytes == 8 ? Type::B64
                                  : Type::B32;
  }

  Scalar scalar(const Yaml& argument, Type type) const {
    if (argument.is_map()) {
      if (argument.entries().size() != 1) argument.fail("expected one type and its value, such as {f32: 1}");
      const auto& [name, value] = argument.entries().front();
      const Type stated = read_element_type(name);
      return {read_element(value, stated), bytes_of(stated)};
    }
    const std::string& text = argument.text();
    if (const auto named = names_.find(text); named != names_.end()) {
      if (type == Type::F64) argument.fail(quote(text) + " passes an address or a handle, but the parameter is a real");
      return {named->second, 8};
    }
    if (lower_case(text) == "true" || lower_case(text) == "false")
      return {encode_number(*parse_number(argument.as_flag() ? "1" : "0"), type), bytes_of(type)};
    const std::optional<Number> number = parse_number(text);
    if (!number) argument.fail(unknown("buffer or texture", text, keys_of(names_)));
    if (is_untyped(type) && type != Type::B8 && (number->has_point || !number->integer)) {
      type = type == Type::B16 ? Type::F16 : type == Type::B32 ? Type::F32 : Type::F64;
    }
    return {read_element(argument, type), bytes_of(type)};
  }

  // As C lays out a structure. A plain number has 32 bits.
  void pack_fields(const Yaml& fields, const isa::Variable& parameter, std::span<u8> bytes) const {
    u64 end = 0;
    for (const Yaml& field : fields.items()) {
      const Scalar value = scalar(field, Type::B32);
      end = round_up(end, value.bytes) + value.bytes;
      if (end <= bytes.size()) std::memcpy(&bytes[end - value.bytes], &value.bits, value.bytes);
    }
    if (end > bytes.size() || round_up(end, parameter.alignment) < bytes.size()) {
      fields.fail(
          fmt::format("these fields take {} bytes, but parameter {} has {}", end, quote(parameter.name), bytes.size()));
    }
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

  const NamedArguments& names_;
  u32& shared_bytes_;
};

}  // namespace

std::vector<u8> pack_arguments(const LaunchSpec& launch, const isa::FunctionDefinition& kernel,
                               const NamedArguments& names, u32& shared_bytes) {
  const size_t wanted = kernel.parameters.size();
  if (launch.arguments.size() != wanted) {
    const Yaml* arguments = launch.entry.find("args");
    (arguments ? *arguments : launch.entry)
        .fail(fmt::format("kernel {} takes {} argument{}, not {}", quote(isa::demangle(kernel.name)), wanted,
                          wanted == 1 ? "" : "s", launch.arguments.size()));
  }
  std::vector<u8> bytes(kernel.bytes);
  ArgumentPacker packer(names, shared_bytes);
  for (size_t i = 0; i < wanted; ++i) {
    const isa::Variable& parameter = kernel.parameters[i];
    packer.pack(launch.arguments[i], parameter, std::span(bytes).subspan(parameter.address, parameter.bytes));
  }
  return bytes;
}

}  // namespace warpline
