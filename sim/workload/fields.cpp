#include "sim/workload/fields.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "sim/workload/elements.h"

namespace warpline {
namespace {

using isa::Type;

struct Field {
  Yaml value;
  std::optional<Scalar> known;  // none for a plain number, which could be of any type
  u64 offset = 0, bytes = 0;

  u64 end() const { return offset + bytes; }
};
using Fields = std::vector<Field>;

Fields fields_of(const Yaml& argument, const NamedArguments& names) {
  Fields fields;
  for (const Yaml& item : argument.is_list() ? argument.items() : std::vector{argument}) {
    if (item.is_map() && has_fields(item)) {
      const Type type = read_element_type(item.entries()[0].first);
      for (const Yaml& element : item.entries()[0].second.items())
        fields.push_back({element, Scalar{read_element(element, type), bytes_of(type)}});
    } else if (item.is_map() || names.contains(item.text())) {
      fields.push_back({item, read_scalar(item, Type::B64, names)});
    } else {
      fields.push_back({item});
    }
  }
  return fields;
}

// `size_after(end)` gives the size of a plain number that follows so many bytes.
template <class SizeAfter>
Fields laid_out(Fields fields, SizeAfter size_after) {
  u64 end = 0;
  for (Field& field : fields) {
    field.bytes = field.known ? field.known->bytes : size_after(end);
    field.offset = round_up(end, field.bytes);
    end = field.end();
  }
  return fields;
}

// Tries a layout of the fields against a parameter and the kernel's loads from it.
class LayoutJudge {
 public:
  LayoutJudge(const isa::Variable& parameter, const std::vector<ParameterLoad>& loads)
      : parameter_(parameter), loads_(loads) {}

  // The size of the first load from there on.
  u64 loaded_size_after(u64 end) const {
    const auto next = std::ranges::lower_bound(loads_, end, {}, &ParameterLoad::offset);
    return loads_.empty() ? 4 : bytes_of(next == loads_.end() ? loads_.back().type : next->type);
  }

  bool is_each_number_loaded(const Fields& fields) const {
    return std::ranges::all_of(fields, [&](const Field& field) {
      return field.known || std::ranges::binary_search(loads_, field.offset, {}, &ParameterLoad::offset);
    });
  }

  // A vector of three has room for four.
  bool is_vector(const Fields& fields) const {
    const u64 size = fields[0].bytes;
    return std::ranges::all_of(fields, [&](const Field& field) { return field.bytes == size; }) &&
           (fields.size() * size == parameter_.bytes || (fields.size() == 3 && 4 * size == parameter_.bytes));
  }

  // Empty if there is none.
  std::string objection_to(const Fields& fields) const {
    const u64 end = fields.back().end(), padded = round_up(end, std::ranges::max(fields, {}, &Field::bytes).bytes);
    // Padding beyond that is there only if the type asks for more alignment than its fields do.
    const bool may_read_beyond = loads_.empty() ? !is_vector(fields) : loads_.back().offset >= padded;
    const bool is_guessed = std::ranges::any_of(fields, [](const Field& field) { return !field.known; });
    if (end > parameter_.bytes || round_up(end, parameter_.alignment) < parameter_.bytes ||
        (padded < parameter_.bytes && may_read_beyond && is_guessed)) {
      return fmt::format("these fields take {} bytes, but parameter {} has {}", end, quote(parameter_.name),
                         parameter_.bytes);
    }
    for (size_t i = 0; i < fields.size(); ++i) {
      for (const ParameterLoad& load : loads_) {
        if (fields[i].known || !contradicts(load, fields, i)) continue;
        return fmt::format("field {} does not match the {} that the kernel loads from byte {} of parameter {}", i + 1,
                           name_of(load.type), load.offset, quote(parameter_.name));
      }
    }
    return "";
  }

 private:
  static bool contradicts(const ParameterLoad& load, const Fields& fields, size_t index) {
    const Field& field = fields[index];
    if (load.end() <= field.offset || load.offset >= field.end()) return false;
    if (load.offset == field.offset && load.end() == field.end()) return false;
    if (is_real(load.type) || load.offset > field.offset) return true;
    // Compilers load only the low part of an integer, or two neighbours at once.
    const bool has_neighbour = index + 1 < fields.size() && fields[index + 1].offset == field.end();
    return load.end() > field.end() && !has_neighbour;
  }

  const isa::Variable& parameter_;
  const std::vector<ParameterLoad>& loads_;
};

// Plain numbers have the sizes of their loads, if each has one or together they make a vector; or else 32 bits.
Fields choose_layout(const Yaml& argument, const Fields& fields, const LayoutJudge& judge) {
  Fields as_loaded = laid_out(fields, [&](u64 end) { return judge.loaded_size_after(end); });
  const bool is_evident = judge.is_each_number_loaded(as_loaded) || judge.is_vector(as_loaded);
  const bool is_sound = is_evident && judge.objection_to(as_loaded).empty();
  Fields as_words = laid_out(fields, [](u64) { return 4; });
  const std::string objection = judge.objection_to(as_words);
  // A narrow load may be of part of a word.
  const bool is_wider =
      std::ranges::any_of(as_loaded, [](const Field& field) { return !field.known && field.bytes > 4; });
  if (is_sound && (is_wider || !objection.empty())) return as_loaded;
  if (objection.empty()) return as_words;
  argument.fail(objection + "; give every field, with its type: [{s16: 1}, {f64: 2}] or {f64: [1, 2]}");
}

}  // namespace

Scalar read_scalar(const Yaml& value, Type type, const NamedArguments& names) {
  if (value.is_map()) {
    if (value.entries().size() != 1) value.fail("expected one type and its value, such as {f32: 1}");
    const auto& [name, number] = value.entries().front();
    const Type stated = read_element_type(name);
    return {read_element(number, stated), bytes_of(stated)};
  }
  const std::string& text = value.text();
  if (const auto named = names.find(text); named != names.end()) {
    if (type == Type::F64) value.fail(quote(text) + " passes an address or a handle, but the parameter is a real");
    return {named->second, 8};
  }
  if (lower_case(text) == "true" || lower_case(text) == "false")
    return {encode_number(*parse_number(value.as_flag() ? "1" : "0"), type), bytes_of(type)};
  const std::optional<Number> number = parse_number(text);
  if (!number) value.fail(unknown("buffer or texture", text, keys_of(names)));
  if (is_untyped(type) && type != Type::B8 && (number->has_point || !number->integer)) {
    type = type == Type::B16 ? Type::F16 : type == Type::B32 ? Type::F32 : Type::F64;
  }
  return {read_element(value, type), bytes_of(type)};
}

Type type_of_field(u64 offset, u64 bytes, const std::vector<ParameterLoad>& loads) {
  for (const ParameterLoad& load : loads) {
    if (load.offset == offset && bytes_of(load.type) == bytes && is_real(load.type)) return load.type;
  }
  return bytes == 1 ? Type::B8 : bytes == 2 ? Type::B16 : bytes == 8 ? Type::B64 : Type::B32;
}

bool has_fields(const Yaml& argument) {
  return argument.is_list() ||
         (argument.is_map() && argument.entries().size() == 1 && argument.entries()[0].second.is_list());
}

void pack_fields(const Yaml& argument, const isa::Variable& parameter, const std::vector<ParameterLoad>& loads,
                 const NamedArguments& names, std::span<u8> bytes) {
  const Fields fields = fields_of(argument, names);
  if (fields.empty()) argument.fail("expected at least one field");
  for (const Field& field : choose_layout(argument, fields, LayoutJudge(parameter, loads))) {
    const Scalar value =
        field.known ? *field.known : read_scalar(field.value, type_of_field(field.offset, field.bytes, loads), names);
    std::memcpy(&bytes[field.offset], &value.bits, value.bytes);
  }
}

}  // namespace warpline
