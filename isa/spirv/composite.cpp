// Building vectors, matrices, arrays and structures, and taking them apart. Most of it needs no instruction.
#include <algorithm>

#include "isa/spirv/translator.h"

namespace warpline::isa::spirv {
namespace {

// The scalars of the first `count` operands, one after another.
Value scalars_of_operands(Translator& t, const Operation& operation, size_t count) {
  Value all;
  for (size_t i = 0; i < count; ++i) all = joined(std::move(all), t.value(operation.id(i)));
  return all;
}

// The first scalar of the part of operand `whole` that the numbers after it lead to.
size_t first_scalar_of_part(Translator& t, const Operation& operation, size_t whole) {
  const Type* type = &t.types.of(operation.id(whole));
  size_t first = 0;
  for (size_t i = whole + 1; i < operation.operands.size(); ++i) {
    first += type->scalars_before(operation.number(i));
    type = &type->part(operation.number(i));
  }
  return first;
}

void translate_construct(Translator& t, const Operation& operation) {
  scalars_of(t.result_type(operation));  // refuses one that is too large
  t.define(operation, scalars_of_operands(t, operation, operation.operands.size()));
}

void translate_copy(Translator& t, const Operation& operation) {
  if (t.assembly.definition(operation.type).is("OpTypePointer"))
    return t.define_place(operation.result, t.place(operation.id(0)));
  t.define(operation, t.value(operation.id(0)));
}

void translate_extract(Translator& t, const Operation& operation) {
  const std::span part = std::span(t.value(operation.id(0)))
                             .subspan(first_scalar_of_part(t, operation, 0), t.result_type(operation).scalars);
  t.define(operation, {part.begin(), part.end()});
}

void translate_insert(Translator& t, const Operation& operation) {
  Value whole = t.value(operation.id(1));
  std::ranges::copy(t.value(operation.id(0)), &whole.at(first_scalar_of_part(t, operation, 1)));
  t.define(operation, std::move(whole));
}

// A number beyond both vectors leaves the component undefined.
void translate_shuffle(Translator& t, const Operation& operation) {
  const Value both = scalars_of_operands(t, operation, 2);
  Value result;
  for (size_t i = 2; i < operation.operands.size(); ++i) result.push_back(both[operation.number(i) % both.size()]);
  t.define(operation, std::move(result));
}

void translate_transpose(Translator& t, const Operation& operation) {
  const Value& matrix = t.value(operation.id(0));
  const size_t columns = t.types.of(operation.id(0)).count, rows = matrix.size() / columns;
  Value result;
  for (size_t i = 0; i < matrix.size(); ++i) result.push_back(matrix[i % columns * rows + i / columns]);
  t.define(operation, std::move(result));
}

Scalar is_index(Translator& t, Id index, size_t number) {
  return t.ptx.test("setp.eq.u32",
                    {t.ptx.resized(t.scalar(index), t.types.of(index), 32, false), std::to_string(number)});
}

void translate_dynamic_extract(Translator& t, const Operation& operation) {
  t.define(operation, {pick_component(t, t.value(operation.id(0)), t.result_type(operation), operation.id(1))});
}

void translate_dynamic_insert(Translator& t, const Operation& operation) {
  Value vector = t.value(operation.id(0));
  for (size_t i = 0; i < vector.size(); ++i) {
    vector[i] = t.ptx.select(t.types.of(operation.id(1)).register_bits(), is_index(t, operation.id(2), i),
                             t.scalar(operation.id(1)), vector[i]);
  }
  t.define(operation, std::move(vector));
}

void translate_selection(Translator& t, const Operation& operation) {
  const Value conditions = t.value(operation.id(0)), if_true = t.value(operation.id(1)),
              if_false = t.value(operation.id(2));
  Value result;
  for (const Type* scalar : scalars_of(t.result_type(operation))) {
    if (scalar->kind == Type::Kind::Handle) throw Unsupported{"an image that is chosen as the shader runs"};
    const size_t i = result.size();
    result.push_back(t.ptx.select(scalar->register_bits(), conditions[i % conditions.size()], if_true[i], if_false[i]));
  }
  t.define(operation, std::move(result));
}

void translate_any_or_all(Translator& t, const Operation& operation) {
  const Value& conditions = t.value(operation.id(0));
  Scalar result = conditions[0];
  for (const Scalar& next : std::span(conditions).subspan(1))
    result = t.ptx.test(operation.is("OpAny") ? "or.pred" : "and.pred", {result, next});
  t.define(operation, {result});
}

constexpr auto kCompositeRules = std::to_array<Rule>({
    {"OpCompositeConstruct", translate_construct},
    {"OpCopyObject OpCopyLogical", translate_copy},
    {"OpCompositeExtract", translate_extract},
    {"OpCompositeInsert", translate_insert},
    {"OpVectorShuffle", translate_shuffle},
    {"OpTranspose", translate_transpose},
    {"OpVectorExtractDynamic", translate_dynamic_extract},
    {"OpVectorInsertDynamic", translate_dynamic_insert},
    {"OpSelect", translate_selection},
    {"OpAny OpAll", translate_any_or_all},
});

}  // namespace

Scalar pick_component(Translator& translator, const Value& vector, const Type& component, Id index) {
  Scalar picked = vector[0];
  for (size_t i = 1; i < vector.size(); ++i) {
    picked = translator.ptx.select(component.register_bits(), is_index(translator, index, i), vector[i], picked);
  }
  return picked;
}

std::span<const Rule> composite_rules() { return kCompositeRules; }

}  // namespace warpline::isa::spirv
