#include "isa/spirv/memory.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace warpline::isa::spirv {
namespace {

// The bytes from one element to the next. Only in a buffer does the shader say; a push constant has no padding.
u64 stride_of(const Assembly& assembly, const Place& place) {
  const Type& type = *place.type;
  const u64 element_bytes = type.part(0).bytes;
  if (place.space == Place::Space::Parameter) return type.part(0).scalars * type.scalar().bytes;
  if (place.space != Place::Space::Global) return element_bytes;
  if (type.kind == Type::Kind::Array) return assembly.decoration_number(type.id, "ArrayStride");
  if (type.kind == Type::Kind::Matrix) return place.is_row_major ? type.scalar().bytes : place.matrix_stride;
  return place.component_stride ? place.component_stride : element_bytes;
}

Place member_of(const Assembly& assembly, Place place, u32 member) {
  const Type& type = *place.type;
  if (place.space == Place::Space::Parameter && place.base.empty()) {
    place.base = place.registers.at(member);
  } else if (place.space == Place::Space::Global) {
    place.offset += assembly.decoration_number(type.id, "Offset", member);
    place.matrix_stride = assembly.decoration_number(type.id, "MatrixStride", member);
    place.is_row_major = assembly.decoration(type.id, "RowMajor", member).has_value();
    apply_qualifiers(assembly, place, type.id, member);
  } else if (place.space == Place::Space::Parameter) {
    place.offset += static_cast<s64>(type.scalars_before(member) * type.scalar().bytes);
  } else {
    place.offset += static_cast<s64>(type.offsets.at(member));
  }
  place.type = &type.part(member);
  return place;
}

// The first element, from which the others lie `stride_of` apart.
Place first_element_of(Place place) {
  if (place.type->kind == Type::Kind::Matrix && place.is_row_major) place.component_stride = place.matrix_stride;
  place.type = &place.type->part(0);
  return place;
}

Place part_of(const Assembly& assembly, const Place& place, u64 index) {
  const Type& type = *place.type;
  if (place.space == Place::Space::Registers) {
    if (index >= type.count) throw Unsupported{"an index beyond the end of an input"};
    const std::span part = std::span(place.registers).subspan(type.scalars_before(index), type.part(index).scalars);
    return {.type = &type.part(index), .registers = {part.begin(), part.end()}, .is_output = place.is_output};
  }
  if (type.kind == Type::Kind::Structure) return member_of(assembly, place, index);
  Place element = first_element_of(place);
  element.offset = static_cast<s64>(element.offset + index * stride_of(assembly, place));
  return element;
}

Place element_at(Translator& t, const Place& place, Id index) {
  Place element = first_element_of(place);
  if (place.space == Place::Space::Registers) {
    if (place.is_output) throw Unsupported{"a computed index into an output"};
    element.registers.clear();
    for (const Type* scalar : scalars_of(*element.type)) {
      Value candidates;
      for (size_t i = element.registers.size(); i < place.registers.size(); i += element.type->scalars)
        candidates.push_back(place.registers[i]);
      element.registers.push_back(pick_component(t, candidates, *scalar, index));
    }
    return element;
  }
  const Type& type = t.types.of(index);
  const u64 stride = stride_of(t.assembly, place);
  const u32 bits = place.space == Place::Space::Global ? 64 : 32;
  const bool widens = bits == 64 && type.bits <= 32;
  const Scalar number = t.ptx.resized(t.scalar(index), type, widens ? 32 : bits, type.is_signed);
  const std::string opcode =
      widens ? (type.is_signed ? "mad.wide.s32" : "mad.wide.u32") : fmt::format("mad.lo.u{}", bits);
  element.base = t.ptx.compute(bits, opcode, {number, std::to_string(stride), t.ptx.in_register(bits, place.base)});
  element.base_alignment = std::gcd<u64>(place.base_alignment, stride);
  return element;
}

// `coherent` and `volatile` go past the L1. Nothing writes a uniform buffer while a shader runs.
std::string access_opcode(std::string_view verb, const Place& place, u32 bits, size_t count) {
  const bool is_global = place.space == Place::Space::Global, is_strong = place.is_volatile || place.is_coherent;
  std::string_view order;
  if (place.is_volatile && (is_global || place.space == Place::Space::Shared)) order = ".volatile";
  if (place.is_coherent && is_global && !place.is_volatile) order = ".relaxed.gpu";
  // A launch reads its numbers as the types that the kernel loads.
  if (place.space == Place::Space::Parameter && place.type->kind == Type::Kind::Real && bits >= 32)
    return fmt::format("ld.param.f{}", bits);
  return fmt::format("{}{}.{}{}{}", verb, order, space_of(place), place.is_uniform && !is_strong ? ".nc" : "",
                     fmt::format(fmt::runtime(count > 1 ? ".v{1}.b{0}" : ".b{0}"), bits, count));
}

// Whether it is a scalar, or a vector that one instruction can move.
bool is_one_access(const Assembly& assembly, const Place& place) {
  const Type& type = *place.type;
  if (type.kind == Type::Kind::Handle) throw Unsupported{"a variable that holds an image or a pointer"};
  if (type.kind != Type::Kind::Vector) return type.is_scalar();
  return stride_of(assembly, place) == type.scalar().bytes && place.base_alignment % type.bytes == 0 &&
         place.offset % static_cast<s64>(type.bytes) == 0 && place.space != Place::Space::Parameter;
}

// Calls `visit` for each access that moves the whole of `place`.
template <class Visit>
void for_each_access(const Assembly& assembly, const Place& place, const Visit& visit) {
  if (is_one_access(assembly, place)) return visit(place);
  for (u64 index = 0; index < place.type->count; ++index)
    for_each_access(assembly, part_of(assembly, place, index), visit);
}

// The place of operand `pointer`, with what the memory operands from `first` on say of it.
Place accessed_place(Translator& t, const Operation& operation, size_t pointer, size_t first) {
  Place place = t.place(operation.id(pointer));
  if (operation.operands.size() <= first) return place;
  const auto has = [&](std::string_view flag) { return operation.word(first).find(flag) != std::string::npos; };
  place.is_volatile |= has("Volatile");
  place.is_coherent |= has("MakePointer");
  if (has("Aligned") && place.offset % std::max<s64>(static_cast<s64>(operation.number(first + 1)), 1) == 0) {
    place.base_alignment = std::clamp<u64>(operation.number(first + 1), place.base_alignment, 16);
  }
  return place;
}

void translate_load(Translator& t, const Operation& operation) {
  t.define(operation, load(t, accessed_place(t, operation, 0, 1)));
}

void translate_store(Translator& t, const Operation& operation) {
  const Value value = t.value(operation.id(1));
  store(t, accessed_place(t, operation, 0, 2), value);
}

void translate_memory_copy(Translator& t, const Operation& operation) {
  const Value value = load(t, accessed_place(t, operation, 1, 2));
  store(t, accessed_place(t, operation, 0, 2), value);
}

void translate_access_chain(Translator& t, const Operation& operation) {
  Place place = t.place(operation.id(0));
  for (size_t i = 1; i < operation.operands.size(); ++i) {
    const std::optional<u64> index = t.assembly.integer(operation.id(i));
    place = index ? part_of(t.assembly, place, *index) : element_at(t, place, operation.id(i));
  }
  t.define_place(operation.result, std::move(place));
}

void translate_array_length(Translator& t, const Operation& operation) {
  const Place array = member_of(t.assembly, t.place(operation.id(0)), operation.number(1));
  if (array.buffer_bytes.empty())
    throw Unsupported{"the length of an array outside a compute shader, or through a pointer,"};
  const Scalar start = std::to_string(array.offset);
  const Scalar bytes = t.ptx.word("sub.u32", {t.ptx.word("max.u32", {array.buffer_bytes, start}), start});
  t.define(operation, {t.ptx.word("div.u32", {bytes, std::to_string(stride_of(t.assembly, array))})});
}

constexpr auto kMemoryRules = std::to_array<Rule>({
    {"OpVariable", declare_variable},
    {"OpLoad", translate_load},
    {"OpStore", translate_store},
    {"OpCopyMemory", translate_memory_copy},
    {"OpAccessChain OpInBoundsAccessChain", translate_access_chain},
    {"OpArrayLength", translate_array_length},
});

}  // namespace

void apply_qualifiers(const Assembly& assembly, Place& place, Id id, u32 member) {
  place.is_coherent |= assembly.decoration(id, "Coherent", member).has_value();
  place.is_volatile |= assembly.decoration(id, "Volatile", member).has_value();
}

void declare_variable(Translator& translator, const Operation& variable) {
  const Type& type = translator.types.pointee(variable.type);
  Place place{.space = variable.word(0) == "Workgroup" ? Place::Space::Shared : Place::Space::Local,
              .type = &type,
              .base = translator.new_symbol(translator.assembly.name_of(variable.result)),
              .base_alignment = type.alignment};
  if (translator.assembly.decoration(type.id, "Block"))
    throw Unsupported{"a block of shared memory with its own layout"};
  apply_qualifiers(translator.assembly, place, variable.result);
  translator.ptx.declare(fmt::format(".{} .align {} .b8 {}[{}]", space_of(place), type.alignment, place.base,
                                     std::max<u64>(type.bytes, 1)));
  if (variable.operands.size() > 1) {
    store(translator, place, translator.value(variable.id(1)));
    if (place.space == Place::Space::Shared) translator.ptx.emit("bar.sync", {"0"});
  }
  translator.define_place(variable.result, std::move(place));
}

std::string_view space_of(const Place& place) {
  constexpr std::array<std::string_view, 5> kNames{"", "global", "shared", "local", "param"};
  return kNames[static_cast<size_t>(place.space)];
}

std::string bracketed(const Place& place) {
  return place.offset ? fmt::format("[{}+{}]", place.base, place.offset) : fmt::format("[{}]", place.base);
}

Scalar address_of(Translator& translator, const Place& place) {
  return translator.ptx.compute(64, "add.u64", {place.base, std::to_string(place.offset)});
}

Value load_bits(Writer& ptx, const Place& place, u32 bits, size_t count) {
  Value registers;
  while (registers.size() < count) {
    registers.push_back(place.guard.empty() ? ptx.new_register(std::max(bits, 32U)) : ptx.in_register(32, "0"));
  }
  ptx.emit(access_opcode("ld", place, bits, count), {braced(registers), bracketed(place)}, place.guard);
  return registers;
}

void store_bits(Writer& ptx, const Place& place, u32 bits, const Value& registers) {
  Value held;
  for (const Scalar& each : registers) held.push_back(ptx.in_register(std::max(bits, 32U), each));
  ptx.emit(access_opcode("st", place, bits, held.size()), {bracketed(place), braced(held)}, place.guard);
}

Value load(Translator& translator, const Place& place) {
  if (place.space == Place::Space::Registers && !place.is_output) return place.registers;
  Value value;
  if (place.is_output) {
    for (const Scalar& output : place.registers)
      value.push_back(translator.ptx.word("mov.b32", {output.empty() ? "0" : output}));
    return value;
  }
  value.reserve(scalars_of(*place.type).size());
  for_each_access(translator.assembly, place, [&](const Place& part) {
    const Type& scalar = part.type->scalar();
    for (const Scalar& bits : load_bits(translator.ptx, part, scalar.bits, part.type->scalars)) {
      value.push_back(translator.ptx.from_bits(bits, scalar));
    }
  });
  return value;
}

Place for_writing(Translator& translator, Place place) {
  if (place.space != Place::Space::Global) return place;
  translator.writes_memory = true;
  if (translator.is_helper.empty()) return place;
  place.guard =
      translator.ptx.test("setp.eq.and.u32", {translator.is_helper, "0", place.guard.empty() ? "1" : place.guard});
  return place;
}

void store(Translator& translator, const Place& place, const Value& value) {
  size_t next = 0;
  if (place.is_output) {
    for (const Scalar& output : place.registers) {
      if (output.empty()) throw Unsupported{"a built-in output other than the position, the point size and the depth"};
      translator.ptx.move(32, output, value.at(next++));
    }
    return;
  }
  for_each_access(translator.assembly, for_writing(translator, place), [&](const Place& part) {
    const Type& scalar = part.type->scalar();
    Value bits;
    while (bits.size() < part.type->scalars) bits.push_back(translator.ptx.to_bits(value.at(next++), scalar));
    store_bits(translator.ptx, part, scalar.bits, bits);
  });
}

std::span<const Rule> memory_rules() { return kMemoryRules; }

}  // namespace warpline::isa::spirv
