#include "sim/workload/buffer.h"

#include <fmt/format.h>

#include <algorithm>

#include "isa/exec/global_memory.h"
#include "sim/workload/array_file.h"
#include "sim/workload/elements.h"
#include "sim/workload/generators.h"
#include "sim/workload/text_array.h"

namespace warpline {
namespace {

// The values themselves say how many there are.
void set_count(BufferSpec& buffer, const Yaml& values, u64 count) {
  if (count == 0) values.fail("a buffer needs at least one element");
  if (buffer.count && buffer.count != count) {
    buffer.entry.require("count").fail(fmt::format("count is {}, but there are {} values", buffer.count, count));
  }
  buffer.count = count;
}

void read_file(BufferSpec& buffer, const Yaml& name) {
  const Yaml* format = buffer.entry.find("format");
  const bool is_numpy = lower_case(buffer.file.extension().string()).starts_with(".np");
  if (format && is_numpy) format->fail("a NumPy file states its own format");
  const bool is_text = format ? format->as_choice("format", {"raw", "text"})
                              : !is_numpy && name.blame([&] { return is_text_array(buffer.file, buffer.type); });
  if (is_text) {
    const auto elements =
        std::make_shared<std::vector<u8>>(name.blame([&] { return read_text_array(buffer.file, buffer.type); }));
    set_count(buffer, name, elements->size() / bytes_of(buffer.type));
    buffer.initialise = [elements](std::span<u8> bytes, Workers&) { std::ranges::copy(*elements, bytes.begin()); };
  } else {
    const ArrayFile file = name.blame([&] { return ArrayFile(buffer.file, buffer.type); });
    set_count(buffer, name, file.count());
    buffer.initialise = [file](std::span<u8> bytes, Workers&) { file.read_into(bytes); };
  }
}

void read_initialiser(BufferSpec& buffer, const std::filesystem::path& folder) {
  std::string_view rule;
  for (const std::string_view key : {"fill", "values", "file", "iota", "random"}) {
    const Yaml* value = buffer.entry.find(key);
    if (value && !rule.empty())
      value->fail(fmt::format("'{}' and '{}' both give the first values; keep one", rule, key));
    if (value) rule = key;
  }
  if (const Yaml* format = buffer.entry.find("format"); format && rule != "file")
    format->fail("'format' needs a 'file'");
  const bool counts_itself = rule == "values" || rule == "file" || (rule.empty() && !buffer.symbol.empty());
  if (!counts_itself) buffer.entry.require("count");
  if (rule.empty()) return;

  const Yaml& value = buffer.entry.require(rule);
  if (rule == "fill") {
    // Fresh memory is zero already, and costs nothing while it is untouched.
    if (read_element(value, buffer.type) || !buffer.symbol.empty()) buffer.initialise = read_fill(value, buffer.type);
  } else if (rule == "values") {
    set_count(buffer, value, value.items().size());
    buffer.initialise = read_values(value, buffer.type);
  } else if (rule == "iota") {
    buffer.initialise = read_iota(value, buffer.type, buffer.count);
  } else if (rule == "random") {
    buffer.initialise = read_random(value, buffer.type);
  } else {
    buffer.file = folder / value.text();
    read_file(buffer, value);
  }
}

}  // namespace

void read_sampling(const Yaml& entry, bool& linear_filter, bool& border, isa::Texture::Repeat& repeat) {
  if (const Yaml* filter = entry.find("filter")) linear_filter = filter->as_choice("filter", {"point", "linear"});
  if (const Yaml* mode = entry.find("address")) {
    using enum isa::Texture::Repeat;
    const size_t choice = mode->as_choice("address mode", {"clamp", "border", "wrap", "mirror"});
    border = choice == 1;
    repeat = std::array{None, None, Wrap, Mirror}[choice];
  }
}

BufferSpec read_buffer(const Yaml& name, const Yaml& entry, const std::filesystem::path& folder) {
  entry.allow_keys({"type", "count", "fill", "values", "file", "format", "iota", "random", "symbol", "address", "space",
                    "coherent", "volatile"});
  BufferSpec buffer{.name = name.text(), .entry = entry, .type = read_element_type(entry.require("type"))};
  if (const Yaml* count = entry.find("count")) {
    buffer.count = count->as_count(1);
    if (buffer.count > isa::GlobalMemory::kCapacity / bytes_of(buffer.type)) {
      count->fail(
          fmt::format("the buffer does not fit: GPU memory is limited to {} GiB", isa::GlobalMemory::kCapacity >> 30));
    }
  }
  if (const Yaml* symbol = entry.find("symbol")) buffer.symbol = symbol->text();
  if (const Yaml* address = entry.find("address")) buffer.address = address->as_count(1);
  if (const Yaml* space = entry.find("space")) buffer.data_share = space->as_choice("space", {"global", "gds"});
  for (const char* key : {"coherent", "volatile"}) {
    if (const Yaml* flag = entry.find(key)) buffer.coherent |= flag->as_flag();
  }
  read_initialiser(buffer, folder);
  return buffer;
}

}  // namespace warpline
