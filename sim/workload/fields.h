// The bytes of one argument: a number, a name, or the fields of a vector or a structure.
#pragma once

#include <map>
#include <span>

#include "sim/io/yaml.h"
#include "sim/workload/parameter_loads.h"

namespace warpline {

// What each name passes: a buffer's address or a texture's handle.
using NamedArguments = std::map<std::string, u64, std::less<>>;

struct Scalar {
  u64 bits;
  u64 bytes;
};

// `type` is for a plain number. If it is untyped, the number is a real where it is written as one.
Scalar read_scalar(const Yaml& value, isa::Type type, const NamedArguments& names);

// The real type that the kernel loads from just these bytes, or else an untyped one.
isa::Type type_of_field(u64 offset, u64 bytes, const std::vector<ParameterLoad>& loads);

// `[1, table, {f64: 2}]` or `{f32: [1, 2, 3]}`
bool has_fields(const Yaml& argument);

// As C lays out a structure. Throws InputError unless the kernel's loads agree with the layout.
void pack_fields(const Yaml& argument, const isa::Variable& parameter, const std::vector<ParameterLoad>& loads,
                 const NamedArguments& names, std::span<u8> bytes);

}  // namespace warpline
