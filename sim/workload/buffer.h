// One entry under a workload's `buffers`.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "isa/exec/texture.h"
#include "sim/io/yaml.h"

namespace warpline {

class Workers;

// Writes a buffer's first values in place.
using Initialiser = std::function<void(std::span<u8> bytes, Workers& workers)>;

struct BufferSpec {
  std::string name;
  Yaml entry;
  isa::Type type = isa::Type::U8;
  u64 count = 0;  // may be 0 with a symbol: all of the variable
  std::string symbol;
  u64 address = 0;  // where it must lie, if not 0
  bool coherent = false, data_share = false;
  Initialiser initialise;      // none: zeros, or a symbol's own initial value
  std::filesystem::path file;  // that the values come from, if any

  std::optional<isa::Texture> target;  // if it is a render target: all but its address

  u64 bytes() const { return count * isa::bytes_of(type); }
};

// The `filter` and `address` of a texture or a target.
void read_sampling(const Yaml& entry, bool& linear_filter, bool& border, isa::Texture::Repeat& repeat);

// Paths are relative to `folder`.
BufferSpec read_buffer(const Yaml& name, const Yaml& entry, const std::filesystem::path& folder);

}  // namespace warpline
