#include "isa/spirv/resources.h"

#include <fmt/format.h>

#include <algorithm>

#include "isa/base/errors.h"
#include "isa/spirv/images.h"
#include "isa/spirv/memory.h"
#include "isa/spirv/packing.h"

namespace warpline::isa::spirv {
namespace {

struct Resource {
  // In the order of HLSL's classes of register: b, t, u and s.
  enum class Access : u8 { Uniform, ReadOnly, Writable, Sampler };

  Id variable;
  const Type* type;
  std::string name;
  u32 set, binding;
  Access access;

  bool is_buffer() const { return type->kind == Type::Kind::Structure; }
  bool shares_binding_with(const Resource& other) const { return set == other.set && binding == other.binding; }
};

class ResourceBinder {
 public:
  ResourceBinder(Translator& translator, const Assembly& declared, const Shader& shader, bool in_registers)
      : t_(translator), declared_(declared), types_(declared), shader_(shader), in_registers_(in_registers) {}

  std::vector<std::string> parameters;
  std::vector<isa::Type> arguments;

  ResourceBinder& bind() {
    const std::vector<Resource> resources = sorted_resources();
    for (const std::string& name : shader_.coherent_names) {
      if (std::ranges::find(resources, name, &Resource::name) != resources.end()) continue;
      throw Unsupported{fmt::format("globallycoherent on {}, which is not a resource of the file,", quote(name))};
    }
    // In GLSL, blocks with the same binding are views of one buffer.
    for (auto first = resources.begin(); first != resources.end();) {
      const auto end = std::find_if(first + 1, resources.end(), [&](const Resource& next) {
        return shader_.is_hlsl || !first->is_buffer() || !next.is_buffer() || !next.shares_binding_with(*first);
      });
      first->is_buffer() ? bind_buffer({first, end}) : bind_handle(*first);
      first = end;
    }
    for (const Operation& variable : declared_.operations()) {
      if (variable.is("OpVariable") && variable.word(0) == "PushConstant") bind_push_constants(variable);
    }
    return *this;
  }

 private:
  Resource::Access access_of(const Operation& variable, const Type& type) const {
    using enum Resource::Access;
    if (declared_.definition(type.id).is("OpTypeSampler")) return Sampler;
    if (type.kind == Type::Kind::Handle) return ImageType(declared_, type.id).is_storage ? Writable : ReadOnly;
    if (variable.word(0) == "Uniform" && declared_.decoration(type.id, "Block")) return Uniform;
    return declared_.decoration(type.id, "NonWritable", 0) ? ReadOnly : Writable;
  }

  std::vector<Resource> sorted_resources() {
    std::vector<Resource> resources;
    for (const Operation& variable : declared_.operations()) {
      if (!variable.is("OpVariable") ||
          (!variable.word(0).starts_with("Uniform") && variable.word(0) != "StorageBuffer"))
        continue;
      const Id id = variable.result;
      const Type& type = types_.pointee(variable.type);
      const std::string name = declared_.name_of(declared_.name_of(id).empty() ? type.id : id);
      if (type.kind == Type::Kind::Array) throw Unsupported{fmt::format("an array of resources ({})", quote(name))};
      resources.push_back({id, &type, name, declared_.decoration_number(id, "DescriptorSet"),
                           declared_.decoration_number(id, "Binding"), access_of(variable, type)});
    }
    std::ranges::stable_sort(resources, {}, [](const Resource& each) { return std::pair(each.set, each.binding); });
    // HLSL numbers each class of register from 0.
    if (shader_.is_hlsl && std::ranges::adjacent_find(resources, &Resource::shares_binding_with) != resources.end()) {
      std::ranges::stable_sort(resources, {}, [](const Resource& each) { return std::pair(each.set, each.access); });
    }
    return resources;
  }

  Scalar next_argument(isa::Type type) {
    arguments.push_back(type);
    return fmt::format("%arg{}", arguments.size() - 1);
  }

  Scalar load_parameter(u32 bits, const std::string& symbol, size_t offset = 0) {
    return t_.ptx.compute(bits, fmt::format("ld.param.u{}", bits),
                          {bracketed({.base = symbol, .offset = static_cast<s64>(offset)})});
  }

  // Optimisation has removed the variables that nothing uses.
  void give_place(Id variable, const std::string& name, Place place) {
    if (!t_.assembly.defines(variable)) return;
    place.type = &t_.types.pointee(t_.assembly.definition(variable).type);
    apply_qualifiers(t_.assembly, place, variable);
    place.is_coherent |= shader_.coherent_names.contains(name);
    t_.define_place(variable, std::move(place));
  }

  bool is_length_asked(const Resource& buffer) const {
    return std::ranges::any_of(t_.assembly.operations(), [&](const Operation& each) {
      return each.is("OpArrayLength") && each.id(0) == buffer.variable;
    });
  }

  void bind_buffer(std::span<const Resource> views) {
    const std::string symbol = t_.new_symbol(views[0].name);
    parameters.push_back(".param .u64 " + symbol);
    Place place{.space = Place::Space::Global,
                .base = in_registers_ ? next_argument(isa::Type::U64) : load_parameter(64, symbol)};
    if (!in_registers_ && std::ranges::any_of(views, [&](const Resource& view) { return is_length_asked(view); })) {
      const std::string size = fmt::format("{}{}", symbol, kBufferSizeMark);
      parameters.push_back(".param .u32 " + size);
      place.buffer_bytes = load_parameter(32, size);
    }
    for (const Resource& view : views) {
      place.is_uniform = view.access == Resource::Access::Uniform;
      give_place(view.variable, view.name, place);
    }
  }

  void bind_handle(const Resource& resource) {
    std::string symbol = t_.new_symbol(resource.name);
    Place place;
    if (in_registers_) {
      if (resource.access == Resource::Access::Writable) throw Unsupported{"a storage image outside a compute shader"};
      place.registers = {next_argument(isa::Type::U64)};
    } else if (resource.access == Resource::Access::Writable) {
      symbol += fmt::format("{}{}", kStorageImageMark,
                            packing_of_format(ImageType(declared_, resource.type->id).format).bytes());
      parameters.push_back(fmt::format(".param .align 8 .b8 {}[{}]", symbol, sizeof(StorageImage)));
      place.registers = {load_parameter(64, symbol), load_parameter(32, symbol, offsetof(StorageImage, width)),
                         load_parameter(32, symbol, offsetof(StorageImage, height)),
                         load_parameter(32, symbol, offsetof(StorageImage, depth))};
    } else {
      parameters.push_back(
          fmt::format(".param .{} {}", resource.access == Resource::Access::Sampler ? "samplerref" : "texref", symbol));
      place.registers = {t_.ptx.compute(64, "mov.u64", {symbol})};
    }
    give_place(resource.variable, resource.name, std::move(place));
  }

  // A parameter has the type of its scalars if they are all alike, so that a launch's numbers are read as that.
  void declare_push_constant(const std::string& symbol, const Type& type) {
    const std::vector<const Type*> scalars = scalars_of(type);
    const Type& first = type.scalar();
    if (std::ranges::any_of(scalars, [&](const Type* each) { return each->bits != first.bits; })) {
      throw Unsupported{"a structure with numbers of different sizes inside the push constants"};
    }
    if (std::ranges::any_of(scalars, [&](const Type* each) { return each != &first; })) {
      return parameters.push_back(
          fmt::format(".param .align {} .b8 {}[{}]", first.bytes, symbol, scalars.size() * first.bytes));
    }
    parameters.push_back(fmt::format(".param .{} {}{}", name_of(ptx_type_of(first)), symbol,
                                     type.is_scalar() ? "" : fmt::format("[{}]", scalars.size())));
  }

  void bind_push_constants(const Operation& variable) {
    const Type& block = types_.pointee(variable.type);
    Place place{.space = in_registers_ ? Place::Space::Registers : Place::Space::Parameter};
    if (in_registers_) {
      for (const Type* scalar : scalars_of(block)) {
        place.registers.push_back(t_.ptx.from_bits(next_argument(ptx_type_of(*scalar)), *scalar));
      }
    } else {
      for (u32 member = 0; member < block.count; ++member) {
        declare_push_constant(place.registers.emplace_back(t_.new_symbol(declared_.name_of(block.id, member))),
                              block.part(member));
      }
    }
    give_place(variable.result, "", std::move(place));
  }

  Translator& t_;
  const Assembly& declared_;
  Types types_;
  const Shader& shader_;
  bool in_registers_;
};

}  // namespace

void for_each_entry_point(
    const std::string& name, const Shader& shader,
    const std::function<void(Translator&, const Assembly& declared, const Operation& entry)>& translate) {
  try {
    const Assembly declared(shader.declared);
    Assembly inlined(shader.inlined);
    // glslang marks a type that several buffers may share, so only the names can be trusted.
    if (shader.is_hlsl) inlined.remove_decorations("Coherent");
    for (const Operation& entry : inlined.operations()) {
      if (!entry.is("OpEntryPoint")) continue;
      Translator translator(inlined);
      translate(translator, declared, entry);
    }
  } catch (const Unsupported& problem) {
    throw InputError(fmt::format("{}: {} is not supported", name, problem.what));
  }
}

std::vector<std::string> bind_parameters(Translator& translator, const Assembly& declared, const Shader& shader) {
  return ResourceBinder(translator, declared, shader, false).bind().parameters;
}

std::vector<isa::Type> bind_arguments(Translator& translator, const Assembly& declared, const Shader& shader) {
  return ResourceBinder(translator, declared, shader, true).bind().arguments;
}

isa::Type ptx_type_of(const Type& scalar) {
  const char kind = scalar.kind == Type::Kind::Real ? 'f' : scalar.is_signed ? 's' : 'u';
  return type_named(fmt::format("{}{}", kind, scalar.bits)).value_or(isa::Type::U32);
}

}  // namespace warpline::isa::spirv
