// Turns the one function of a shader, with every call inlined, into PTX. The shader's stage gives its inputs, outputs
// and resources their places first, and wraps the result.
#pragma once

#include <span>

#include "isa/spirv/writer.h"

namespace warpline::isa::spirv {

// What a pointer points to, as far as is known while translating.
struct Place {
  enum class Space : u8 { Registers, Global, Shared, Local, Parameter };

  Space space = Space::Registers;
  const Type* type = nullptr;
  Value registers;  // what it holds, if it is an input, an output or a handle; each member's parameter, of the push
                    // constants
  Scalar base;      // a register, or a variable's name
  s64 offset = 0;
  u32 base_alignment = 16;
  Scalar buffer_bytes;  // if the shader asks for its buffer's length
  Scalar guard;         // of its accesses, if any: whether a texel is in its image, for one
  u32 matrix_stride = 0, component_stride = 0;
  bool is_row_major = false, is_output = false;
  bool is_coherent = false, is_volatile = false, is_uniform = false;
};

// Numbers a module's sources for `.loc`.
class SourceFiles {
 public:
  explicit SourceFiles(u32 first) : first_(first) {}

  u32 number_of(const std::string& file) { return numbers_.try_emplace(file, first_ + count()).first->second; }
  u32 count() const { return numbers_.size(); }
  std::string table() const;

 private:
  u32 first_;
  std::map<std::string, u32> numbers_;
};

class Translator {
 public:
  explicit Translator(const Assembly& of_assembly) : assembly(of_assembly), types(assembly) {}

  // Throws InputError, with the source line, for what is not supported.
  void translate_function(Id function, SourceFiles& files);

  const Value& value(Id id);
  const Scalar& scalar(Id id) { return value(id).at(0); }
  Place place(Id id);
  u64 constant(Id id) const;
  const Type& result_type(const Operation& operation) { return types[operation.type]; }

  void define(const Operation& operation, Value result) { values_[operation.result] = std::move(result); }
  // The same for the result of arithmetic, which is rounded if it is made of halves.
  void define_rounded(const Operation& operation, Value result);
  void define_place(Id id, Place target) { places_[id] = std::move(target); }
  // A PTX name that is close to `name`, and not yet in use.
  std::string new_symbol(std::string_view name);

  const Assembly& assembly;
  Types types;
  Writer ptx;
  std::string exit_label;  // where a return goes, if the body is not a function of its own
  // In a fragment shader, the registers that say so with a 1. A helper only fills a quad, and must change no memory.
  Scalar is_helper, is_discarded;
  bool writes_memory = false;

 private:
  Value constant_value(const Operation& definition);

  std::unordered_map<Id, Value> values_;
  std::unordered_map<Id, Place> places_;
  std::map<std::string, u32> symbols_;
};

// How to translate the instructions that `names` lists. Those of GLSL.std.450 go by their own names, such as Sin.
struct Rule {
  std::string_view names;
  void (*translate)(Translator&, const Operation&) = nullptr;
  std::string_view ptx{};  // without `translate`: the instructions for each component, as arithmetic.cpp describes
};

std::span<const Rule> arithmetic_rules();
std::span<const Rule> library_rules();
std::span<const Rule> composite_rules();
std::span<const Rule> packing_rules();
std::span<const Rule> memory_rules();
std::span<const Rule> synchronisation_rules();
std::span<const Rule> subgroup_rules();
std::span<const Rule> image_rules();

bool is_discard(const Operation& operation);
void translate_each_component(Translator& translator, const Operation& operation, std::string_view ptx);
// The component of `vector` that `index` picks as the shader runs.
Scalar pick_component(Translator& translator, const Value& vector, const Type& component, Id index);

}  // namespace warpline::isa::spirv
