// SPIR-V's types, and where their parts lie in memory.
#pragma once

#include "isa/spirv/assembly.h"

namespace warpline::isa::spirv {

struct Type {
  // An Address is a pointer into a buffer. A Handle is an image, a sampler or a pointer that is not a number.
  enum class Kind : u8 { Bool, Integer, Real, Address, Handle, Vector, Matrix, Array, Structure };

  Id id = 0;
  Kind kind = Kind::Handle;
  u32 bits = 0;  // of a scalar
  bool is_signed = false;
  std::vector<const Type*> parts;  // a structure's members, or the one type of all its elements
  u64 count = 0;                   // of parts; 0 for an array whose size the buffer gives
  u64 scalars = 1;
  // Where the shader names no offsets: in shared and local memory.
  u64 bytes = 0;
  u32 alignment = 1;
  std::vector<u64> offsets;  // of a structure's members

  bool is_scalar() const { return kind <= Kind::Handle; }
  const Type& part(u64 index) const { return *parts.at(kind == Kind::Structure ? index : 0); }
  // Its first scalar: the type of each component of a vector or a matrix.
  const Type& scalar() const { return is_scalar() ? *this : part(0).scalar(); }
  // How many scalars come before a part.
  u64 scalars_before(u64 index) const;
  // Narrow values are computed as 32 bits: a half as a single, and an integer with undefined upper bits.
  u32 register_bits() const { return kind == Kind::Bool ? 1 : bits <= 32 ? 32 : 64; }
};

class Types {
 public:
  explicit Types(const Assembly& assembly) : assembly_(assembly) {}

  const Type& operator[](Id id);
  const Type& of(Id value) { return (*this)[assembly_.definition(value).type]; }
  // What the pointer type `id` points to.
  const Type& pointee(Id id) { return (*this)[assembly_.definition(id).id(1)]; }

 private:
  Type build(const Operation& declaration);

  const Assembly& assembly_;
  std::map<Id, Type> types_;
  u32 depth_ = 0;
};

// The type of each scalar of a value, in order.
std::vector<const Type*> scalars_of(const Type& type);

}  // namespace warpline::isa::spirv
