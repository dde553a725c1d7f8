#include "isa/ops/legacy.h"

namespace warpline::isa {
namespace {

// Up to PTX 1.4, a conversion to or from 64 bits keeps its subnormals.
bool implies_flush(const Module& module, const Instruction& in) {
  if (!module.flushes_subnormals) return false;
  if (!in.is("cvt")) return (in.source_type == Type::None ? in.type : in.source_type) == Type::F32;
  if (bits_of(in.type) == 64 || bits_of(in.source_type) == 64) {
    return module.version > 14 && (in.source_type == Type::F32 || (in.type == Type::F32 && is_real(in.source_type)));
  }
  return in.source_type == Type::F32;
}

}  // namespace

Decoded decode_for(const Module& module, std::string opcode) {
  Decoded decoded = decode(opcode);
  const auto try_adding = [&](std::string_view modifier) {
    Decoded longer = decode(opcode + std::string(modifier));
    if (!longer.form) return;
    decoded = std::move(longer);
    opcode += modifier;
  };
  // Before PTX 1.4, div, sqrt, sin and the like named no precision: doubles were exact where they could be.
  if (module.version < 14) {
    if (!decoded.form && opcode.ends_with(".f64")) try_adding(".rn");
    if (!decoded.form) try_adding(".approx");
  }
  if (decoded.form && implies_flush(module, decoded.instruction)) try_adding(".ftz");
  return decoded;
}

}  // namespace warpline::isa
