#include "sim/workload/buffer.h"

#include <fmt/format.h>

#include "isa/exec/global_memory.h"
#include "sim/workload/array_file.h"
#include "sim/workload/elements.h"
#include "sim/workload/generators.h"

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

void read_initialiser(BufferSpec& buffer, const std::filesystem::path& folder) {
  std::string_view rule;
  for (const std::string_view key : {"fill", "values", "file", "iota", "random"}) {
    const Yaml* value = buffer.entry.find(key);
    if (value && !rule.empty())
      value->fail(fmt::format("'{}' and '{}' both give the first values; keep one", rule, key));
    if (value) rule = key;
  }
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
    const ArrayFile file = value.blame([&] { return ArrayFile(buffer.file, buffer.type); });
    set_count(buffer, value, file.count());
    buffer.initialise = [file](std::span<u8> bytes) { file.read_into(bytes); };
  }
}

}  // namespace

BufferSpec read_buffer(const Yaml& name, const Yaml& entry, const std::filesystem::path& folder) {
  entry.allow_keys(
      {"type", "count", "fill", "values", "file", "iota", "random", "symbol", "space", "coherent", "volatile"});
  BufferSpec buffer{.name = name.text(), .entry = entry, .type = read_element_type(entry.require("type"))};
  if (const Yaml* count = entry.find("count")) {
    buffer.count = count->as_count(1);
    if (buffer.count > isa::GlobalMemory::kCapacity / bytes_of(buffer.type)) {
      count->fail(
          fmt::format("the buffer does not fit: GPU memory is limited to {} GiB", isa::GlobalMemory::kCapacity >> 30));
    }
  }
  if (const Yaml* symbol = entry.find("symbol")) buffer.symbol = symbol->text();
  if (const Yaml* space = entry.find("space")) buffer.data_share = space->as_choice("space", {"global", "gds"});
  for (const char* key : {"coherent", "volatile"}) {
    if (const Yaml* flag = entry.find(key)) buffer.coherent |= flag->as_flag();
  }
  read_initialiser(buffer, folder);
  return buffer;
}

}  // namespace warpline
