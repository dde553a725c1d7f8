#include "isa/spirv/translator.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "isa/spirv/memory.h"

namespace warpline::isa::spirv {
namespace {

Scalar zero_of(const Type& scalar) {
  return scalar.kind == Type::Kind::Real ? real_literal(0, scalar.register_bits()) : "0";
}

// Infinity and NaN are written with the exponent after the largest: 0x1p+128 and 0x1.8p+128.
double real_in(const std::string& text, u32 bits) {
  const long double value = std::strtold(text.c_str(), nullptr);
  const long double infinity = std::ldexp(1.0L, bits == 16 ? 16 : bits == 32 ? 128 : 1024);
  if (std::fabs(value) > infinity) return NAN;
  if (std::fabs(value) == infinity) return value < 0 ? -HUGE_VAL : HUGE_VAL;
  return bits == 32 ? std::strtof(text.c_str(), nullptr) : std::strtod(text.c_str(), nullptr);
}

}  // namespace

std::string SourceFiles::table() const {
  std::string lines;
  for (const auto& [file, number] : numbers_) {
    std::string path = file;
    std::ranges::replace_if(path, [](char c) { return c == '"' || c == '\\' || c == '\n'; }, '\'');
    lines += fmt::format(".file {} \"{}\"\n", number, path);
  }
  return lines;
}

Value Translator::constant_value(const Operation& definition) {
  const Type& type = result_type(definition);
  Value result;
  if (definition.is("OpConstantTrue")) return {"1"};
  if (definition.is("OpConstantFalse") || definition.is("OpConstantNull") || definition.is("OpUndef")) {
    for (const Type* each : scalars_of(type)) result.push_back(zero_of(*each));
  } else if (definition.is("OpConstantComposite")) {
    result.reserve(scalars_of(type).size());
    for (size_t part = 0; part < definition.operands.size(); ++part) {
      result = joined(std::move(result), value(definition.id(part)));
    }
  } else if (definition.is("OpConstant")) {
    const bool is_real = type.kind == Type::Kind::Real;
    result = {is_real ? real_literal(real_in(definition.word(0), type.bits), type.register_bits())
                      : definition.word(0)};
  } else {
    throw Unsupported{type.kind == Type::Kind::Handle ? "a pointer or an image that is chosen as the shader runs"
                                                      : definition.name};
  }
  return result;
}

const Value& Translator::value(Id id) {
  if (const auto known = values_.find(id); known != values_.end()) return known->second;
  const auto pointer = places_.find(id);
  if (pointer != places_.end() && types.of(id).kind == Type::Kind::Address) {
    // Computed at each use, since an earlier use may lie on another path.
    return values_[0] = {address_of(*this, pointer->second)};
  }
  return values_[id] = constant_value(assembly.definition(id));
}

Place Translator::place(Id id) {
  if (const auto known = places_.find(id); known != places_.end()) return known->second;
  const Operation& definition = assembly.definition(id);
  if (definition.is("OpVariable")) throw Unsupported{"the storage class " + definition.word(0)};
  if (types.of(id).kind != Type::Kind::Address) throw Unsupported{"a pointer that is chosen as the shader runs"};
  return {.space = Place::Space::Global,
          .type = &types.pointee(definition.type),
          .base = ptx.in_register(64, scalar(id)),
          .base_alignment = 1};
}

u64 Translator::constant(Id id) const {
  const std::optional<u64> number = assembly.integer(id);
  if (!number) throw Unsupported{"a scope or a size that is not a constant"};
  return *number;
}

void Translator::define_rounded(const Operation& operation, Value result) {
  const std::vector<const Type*> scalars = scalars_of(result_type(operation));
  for (size_t i = 0; i < result.size(); ++i) {
    const Type& type = *scalars.at(i);
    if (type.kind == Type::Kind::Real) result[i] = ptx.from_bits(ptx.to_bits(result[i], type), type);
  }
  define(operation, std::move(result));
}

std::string Translator::new_symbol(std::string_view name) {
  std::string symbol;
  for (const unsigned char c : name) symbol += std::isalnum(c) ? static_cast<char>(c) : '_';
  if (symbol.empty() || !std::isalpha(static_cast<unsigned char>(symbol[0])) || symbol == "WARP_SZ")
    symbol.insert(0, "v");
  const u32 earlier = symbols_[symbol]++;
  return earlier ? fmt::format("{}${}", symbol, earlier) : symbol;
}

}  // namespace warpline::isa::spirv
