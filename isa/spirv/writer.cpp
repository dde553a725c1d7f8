#include "isa/spirv/writer.h"

#include <fmt/format.h>

#include "isa/ptx/limits.h"

namespace warpline::isa::spirv {
namespace {

struct RegisterClass {
  u32 bits;
  std::string_view type, prefix;
};

constexpr std::array<RegisterClass, 4> kClasses{
    {{1, "pred", "%p"}, {16, "b16", "%h"}, {32, "b32", "%r"}, {64, "b64", "%d"}}};

size_t class_of(u32 bits) { return bits == 1 ? 0 : std::countr_zero(bits) - 3; }

bool is_half(const Type& type) { return type.kind == Type::Kind::Real && type.bits == 16; }

}  // namespace

Scalar Writer::new_register(u32 bits) {
  return fmt::format("{}{}", kClasses[class_of(bits)].prefix, counts_[class_of(bits)]++);
}

void Writer::line(std::string_view text) {
  if (code_.size() > kMaxPtxBytes)
    throw Unsupported{fmt::format("a shader of more than {} MiB of PTX", kMaxPtxBytes >> 20)};
  code_ += fmt::format("{}{}\n", text.ends_with(':') ? "" : "  ", text);
}

void Writer::declare(std::string_view declaration) { declarations_ += fmt::format("  {};\n", declaration); }

void Writer::emit(std::string_view opcode, const Value& operands, const Scalar& guard) {
  line(fmt::format("{}{}{}{};", guard.empty() ? "" : "@" + guard + " ", opcode, operands.empty() ? "" : " ",
                   fmt::join(operands, ", ")));
}

Scalar Writer::compute(u32 bits, std::string_view opcode, const Value& operands) {
  Scalar result = new_register(bits);
  emit(opcode, joined({result}, operands));
  return result;
}

void Writer::move(u32 bits, const Scalar& to, const Scalar& from) {
  emit(fmt::format("mov.{}", kClasses[class_of(bits)].type), {to, from});
}

Scalar Writer::in_register(u32 bits, const Scalar& value) {
  if (value.starts_with('%')) return value;
  Scalar copy = new_register(bits);
  move(bits, copy, value);
  return copy;
}

Scalar Writer::select(u32 bits, const Scalar& condition, const Scalar& if_true, const Scalar& if_false) {
  if (bits > 1) return compute(bits, fmt::format("selp.b{}", bits), {if_true, if_false, condition});
  return test("xor.pred", {if_false, test("and.pred", {condition, test("xor.pred", {if_true, if_false})})});
}

Scalar Writer::extended(const Scalar& value, const Type& type, bool has_sign) {
  if (type.kind != Type::Kind::Integer || type.bits >= 32) return value;
  return word(has_sign ? "bfe.s32" : "bfe.u32", {value, "0", std::to_string(type.bits)});
}

Scalar Writer::resized(const Scalar& value, const Type& type, u32 bits, bool has_sign) {
  Scalar whole = extended(value, type, has_sign);
  if (type.register_bits() == bits) return whole;
  return compute(bits, fmt::format("cvt.{0}{1}.{0}{2}", has_sign ? 's' : 'u', bits, type.register_bits()), {whole});
}

Scalar Writer::to_bits(const Scalar& value, const Type& type) {
  if (type.kind == Type::Kind::Bool) return select(32, value, "1", "0");
  return is_half(type) ? word("cvt.rn.f16.f32", {value}) : value;
}

Scalar Writer::from_bits(const Scalar& bits, const Type& type) {
  if (type.kind == Type::Kind::Bool) return test("setp.ne.u32", {bits, "0"});
  return is_half(type) ? word("cvt.f32.f16", {in_register(32, bits)}) : bits;
}

std::string Writer::body() const {
  std::string text = "{\n";
  for (size_t i = 0; i < kClasses.size(); ++i) {
    if (counts_[i]) text += fmt::format("  .reg .{} {}<{}>;\n", kClasses[i].type, kClasses[i].prefix, counts_[i]);
  }
  return text + declarations_ + code_ + "}\n";
}

std::string suffix(char kind, const Type& type) {
  return type.kind == Type::Kind::Bool ? "pred" : fmt::format("{}{}", kind, type.register_bits());
}

Scalar real_literal(double value, u32 register_bits) {
  if (register_bits == 64) return fmt::format("0d{:016X}", std::bit_cast<u64>(value));
  return fmt::format("0f{:08X}", std::bit_cast<u32>(static_cast<float>(value)));
}

Value joined(Value first, const Value& second) {
  for (const Scalar& scalar : second) first.push_back(scalar);
  return first;
}

std::string braced(const Value& parts) {
  return parts.size() == 1 ? parts[0] : fmt::format("{{{}}}", fmt::join(parts, ", "));
}

}  // namespace warpline::isa::spirv
