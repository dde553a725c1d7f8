// What a shader is given: its buffers, images, samplers and push constants.
#pragma once

#include <functional>

#include "isa/spirv/shader.h"
#include "isa/spirv/translator.h"

namespace warpline::isa::spirv {

// Reads a shader's texts, and gives each entry point a translator. Turns Unsupported into an InputError about `name`.
void for_each_entry_point(
    const std::string& name, const Shader& shader,
    const std::function<void(Translator&, const Assembly& declared, const Operation& entry)>& translate);

// These give each resource's variable a place. The first loads it from a kernel's parameters, whose declarations it
// returns; the second finds it in the registers %arg0..., whose types it returns.
std::vector<std::string> bind_parameters(Translator& translator, const Assembly& declared, const Shader& shader);
std::vector<isa::Type> bind_arguments(Translator& translator, const Assembly& declared, const Shader& shader);

// PTX's type for a scalar.
isa::Type ptx_type_of(const Type& scalar);

}  // namespace warpline::isa::spirv
