#include "isa/spirv/types.h"

#include <fmt/format.h>

#include <algorithm>

#include "isa/ptx/limits.h"

namespace warpline::isa::spirv {
namespace {

constexpr u64 kMostScalars = 1 << 16;
// Sizes stop growing here, far beyond any limit that is checked later.
constexpr u64 kVast = u64{1} << 40;

u64 times(u64 a, u64 b) { return b && a > kVast / b ? kVast : a * b; }

Type scalar_type(Type::Kind kind, u32 bits) {
  return {.kind = kind, .bits = bits, .bytes = bits / 8, .alignment = bits / 8};
}

Type repeated(Type::Kind kind, const Type& element, u64 count) {
  const bool is_one_access = kind == Type::Kind::Vector && std::has_single_bit(count);
  return {.kind = kind,
          .parts = {&element},
          .count = count,
          .scalars = times(element.scalars, count),
          .bytes = times(element.bytes, count),
          .alignment = is_one_access ? std::min<u32>(element.bytes * count, 16) : element.alignment};
}

Type structure_of(std::vector<const Type*> members) {
  Type type{.kind = Type::Kind::Structure, .parts = std::move(members), .scalars = 0};
  type.count = type.parts.size();
  for (const Type* member : type.parts) {
    type.offsets.push_back(round_up(type.bytes, member->alignment));
    type.bytes = std::min(type.offsets.back() + member->bytes, kVast);
    type.scalars = std::min(type.scalars + member->scalars, kVast);
    type.alignment = std::max(type.alignment, member->alignment);
  }
  type.bytes = round_up(type.bytes, type.alignment);
  return type;
}

void add_scalars(const Type& type, std::vector<const Type*>& scalars) {
  if (type.is_scalar()) scalars.push_back(&type);
  for (u64 index = 0; index < type.count && type.scalars > 0; ++index) add_scalars(type.part(index), scalars);
}

}  // namespace

u64 Type::scalars_before(u64 index) const {
  if (kind != Kind::Structure) return index * parts[0]->scalars;
  u64 before = 0;
  for (u64 member = 0; member < index; ++member) before += part(member).scalars;
  return before;
}

const Type& Types::operator[](Id id) {
  if (const auto known = types_.find(id); known != types_.end()) return known->second;
  if (++depth_ > kMaxNesting) throw Unsupported{fmt::format("a type nested more than {} deep", kMaxNesting)};
  Type type = build(assembly_.definition(id));
  --depth_;
  type.id = id;
  return types_[id] = std::move(type);
}

Type Types::build(const Operation& declaration) {
  using enum Type::Kind;
  const auto part = [&](size_t operand) -> const Type& { return (*this)[declaration.id(operand)]; };
  if (declaration.is("OpTypeBool")) return scalar_type(Bool, 32);
  if (declaration.is("OpTypeFloat")) return scalar_type(Real, declaration.number(0));
  if (declaration.is("OpTypeInt")) {
    Type type = scalar_type(Integer, declaration.number(0));
    type.is_signed = declaration.number(1);
    return type;
  }
  if (declaration.is("OpTypeVector")) return repeated(Vector, part(0), declaration.number(1));
  if (declaration.is("OpTypeMatrix")) return repeated(Matrix, part(0), declaration.number(1));
  if (declaration.is("OpTypeRuntimeArray")) return repeated(Array, part(0), 0);
  if (declaration.is("OpTypeArray")) {
    const std::optional<u64> count = assembly_.integer(declaration.id(1));
    if (!count) throw Unsupported{"an array whose size is not a plain constant"};
    return repeated(Array, part(0), *count);
  }
  if (declaration.is("OpTypeStruct")) {
    std::vector<const Type*> members;
    members.reserve(declaration.operands.size());
    for (size_t member = 0; member < declaration.operands.size(); ++member) members.push_back(&part(member));
    return structure_of(std::move(members));
  }
  if (declaration.is("OpTypePointer")) {
    return scalar_type(declaration.word(0) == "PhysicalStorageBuffer" ? Address : Handle, 64);
  }
  for (const char* name : {"OpTypeImage", "OpTypeSampler", "OpTypeSampledImage", "OpTypeVoid"}) {
    if (declaration.is(name)) return scalar_type(Handle, 64);
  }
  throw Unsupported{declaration.name};
}

std::vector<const Type*> scalars_of(const Type& type) {
  if (type.scalars > kMostScalars) throw Unsupported{fmt::format("a value of more than {} numbers", kMostScalars)};
  std::vector<const Type*> scalars;
  add_scalars(type, scalars);
  return scalars;
}

}  // namespace warpline::isa::spirv
