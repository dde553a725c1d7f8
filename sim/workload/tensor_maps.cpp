#include "sim/workload/tensor_maps.h"

#include <fmt/format.h>

#include <algorithm>

#include "isa/base/errors.h"

namespace warpline {
namespace {

using isa::TensorMap;

TensorMap::Element read_map_element(const Yaml& entry, isa::Type buffer_type) {
  const Yaml* given = entry.find("type");
  const std::string name = given ? lower_case(given->text()) : std::string(name_of(buffer_type));
  std::vector<std::string> names;
  for (u8 number = 0; number <= static_cast<u8>(TensorMap::Element::Tf32); ++number) {
    const TensorMap map{.element = static_cast<TensorMap::Element>(number)};
    if (name_of(map.type()) == name) return map.element;
    if (map.element != TensorMap::Element::F32Ftz) names.emplace_back(name_of(map.type()));
  }
  (given ? *given : entry).fail(unknown("type for a tensor map", name, names));
}

template <class Numbers>
void read_numbers(const Yaml& list, size_t count, u64 least, u64 most, Numbers& numbers) {
  if (list.items().size() != count) {
    list.fail(fmt::format("expected {} number{}, to go with 'dims'", count, count == 1 ? "" : "s"));
  }
  for (size_t i = 0; i < count; ++i) numbers[i] = list.items()[i].as_count(least, most);
}

}  // namespace

TensorMap read_tensor_map(const Yaml& entry, isa::Type buffer_type) {
  entry.allow_keys({"buffer", "type", "dims", "strides", "box", "element_strides", "swizzle", "fill"});
  const Yaml& dims = entry.require("dims");
  const size_t rank = dims.items().size();
  if (rank == 0 || rank > TensorMap::kMaxRank) dims.fail("expected 1 to 5 numbers");
  TensorMap map{.last_dimension = static_cast<u32>(rank - 1), .element = read_map_element(entry, buffer_type)};
  read_numbers(dims, rank, 1, UINT32_MAX, map.dims);
  read_numbers(entry.require("box"), rank, 1, TensorMap::kMaxBox, map.box);
  if (rank > 1 || entry.find("strides")) read_numbers(entry.require("strides"), rank - 1, 0, low_bits(40), map.strides);
  map.element_strides.fill(1);
  if (const Yaml* steps = entry.find("element_strides")) {
    read_numbers(*steps, rank, 1, TensorMap::kMaxElementStride, map.element_strides);
  }
  if (const Yaml* swizzle = entry.find("swizzle"))
    map.swizzle = swizzle->as_choice("swizzle", {"0", "32", "64", "128"});
  if (const Yaml* fill = entry.find("fill")) map.fills_nan = fill->as_choice("fill", {"zero", "nan"});
  if (const std::string objection = map.objection(); !objection.empty()) entry.fail(objection);
  return map;
}

TensorMap place_tensor_map(const TensorMapSpec& spec, u64 address, u64 bytes) {
  TensorMap map = spec.map;
  map.address = address;
  double end = static_cast<double>(map.dims[0]) * bytes_of(map.type());
  for (u32 axis = 1; axis < map.rank(); ++axis)
    end += (map.dims[axis] - 1.0) * static_cast<double>(map.strides[axis - 1]);
  if (end > static_cast<double>(bytes)) {
    spec.entry.fail(fmt::format("the tensor spans {} bytes, but its buffer has only {}", end, bytes));
  }
  return map;
}

}  // namespace warpline
