// Variables, pointers into them, loads and stores.
#pragma once

#include "isa/spirv/translator.h"

namespace warpline::isa::spirv {

// Declares a variable of the class Workgroup, Private or Function, and stores its initial value.
void declare_variable(Translator& translator, const Operation& variable);
// Takes over `coherent` and `volatile` from a variable or a member.
void apply_qualifiers(const Assembly& assembly, Place& place, Id id, u32 member = Assembly::kWhole);

// "global", "shared" and so on.
std::string_view space_of(const Place& place);
// `[base+offset]`
std::string bracketed(const Place& place);
// A register that holds the address of a place in a buffer.
Scalar address_of(Translator& translator, const Place& place);

// Notes that the shader changes memory there, and keeps a helper from doing so.
Place for_writing(Translator& translator, Place place);

Value load(Translator& translator, const Place& place);
void store(Translator& translator, const Place& place, const Value& value);
// One access of up to 16 bytes, as registers of `bits` each. A load whose guard fails gives zeros.
Value load_bits(Writer& ptx, const Place& place, u32 bits, size_t count);
void store_bits(Writer& ptx, const Place& place, u32 bits, const Value& registers);

}  // namespace warpline::isa::spirv
