#include "sim/workload/workload.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "isa/ptx/limits.h"
#include "sim/graphics/pass_reader.h"
#include "sim/graphics/target.h"
#include "sim/io/number.h"
#include "sim/source/front_end.h"
#include "sim/source/shaders.h"

namespace warpline {
namespace {

constexpr size_t kMaxWorkloadNames = 10'000;

// A name becomes a file's name under --dump-dir, and must not be taken for a number among the arguments.
void check_name(const Yaml& key) {
  constexpr size_t kLongest = 200;
  const std::string& name = key.text();
  const auto is_forbidden = [](unsigned char c) { return c == '/' || c < ' '; };
  if (name.empty() || name.size() > kLongest || std::ranges::any_of(name, is_forbidden)) {
    key.fail(fmt::format("{} cannot be a name: give 1 to {} characters, without '/'", quote(name), kLongest));
  }
  if (parse_number(name) && !std::isalpha(static_cast<unsigned char>(name[0]))) key.fail("a name cannot be a number");
}

const std::vector<Yaml::Entry>& named_entries(const Yaml& document, std::string_view key) {
  static const std::vector<Yaml::Entry> none;
  const Yaml* map = document.find(key);
  if (!map) return none;
  if (map->entries().size() > kMaxWorkloadNames)
    map->fail(fmt::format("a workload is limited to {} {}", kMaxWorkloadNames, key));
  for (const Yaml::Entry& entry : map->entries()) check_name(entry.first);
  return map->entries();
}

isa::Dim3 read_shape(const Yaml& value) {
  const std::vector<Yaml> numbers = value.is_list() ? value.items() : std::vector{value};
  if (numbers.empty() || numbers.size() > 3) value.fail("expected 1 to 3 numbers");
  std::array<u32, 3> sizes{1, 1, 1};
  for (size_t axis = 0; axis < numbers.size(); ++axis) {
    sizes[axis] = numbers[axis].as_count(1, axis == 0 ? INT32_MAX : UINT16_MAX);
  }
  return {sizes[0], sizes[1], sizes[2]};
}

// The buffer that a texture or a tensor map lies in.
size_t find_buffer(const Yaml& name, const Yaml& entry, const std::vector<BufferSpec>& buffers) {
  const Yaml& buffer_name = entry.require("buffer");
  const auto buffer = std::ranges::find(buffers, buffer_name.text(), &BufferSpec::name);
  if (buffer == buffers.end()) {
    std::vector<std::string> names(buffers.size());
    std::ranges::transform(buffers, names.begin(), &BufferSpec::name);
    buffer_name.fail(unknown("buffer", buffer_name.text(), names));
  }
  if (std::ranges::count(buffers, name.text(), &BufferSpec::name))
    name.fail(quote(name.text()) + " already names a buffer");
  return buffer - buffers.begin();
}

TextureSpec read_texture(const Yaml& name, const Yaml& entry, const std::vector<BufferSpec>& buffers) {
  constexpr u32 kLargestSide = 1 << 16;
  entry.allow_keys(
      {"buffer", "width", "height", "depth", "layers", "channels", "filter", "address", "coordinates", "values"});
  TextureSpec texture{.name = name.text(), .entry = entry, .buffer = find_buffer(name, entry, buffers)};
  read_sampling(entry, texture.linear_filter, texture.border, texture.repeat);
  if (const Yaml* kind = entry.find("coordinates"))
    texture.normalized_coordinates = kind->as_choice("kind of coordinates", {"texels", "normalized"});
  if (const Yaml* kind = entry.find("values"))
    texture.normalized_values = kind->as_choice("kind of values", {"stored", "normalized"});
  if (const Yaml* channels = entry.find("channels")) texture.channels = channels->as_count(1, 4);
  texture.is_layered = entry.find("layers") != nullptr;
  if (texture.is_layered && entry.find("depth")) entry.fail("a texture has 'depth' or 'layers', not both");
  if (const Yaml* depth = entry.find(texture.is_layered ? "layers" : "depth"))
    texture.depth = depth->as_count(1, kLargestSide);
  if (entry.find("width") || entry.find("height") || texture.depth) {
    texture.width = entry.require("width").as_count(1, kLargestSide);
    texture.height = entry.require("height").as_count(1, kLargestSide);
  } else if (texture.linear_filter || entry.find("address") || texture.normalized_coordinates) {
    entry.fail("'coordinates', 'filter' and 'address' apply to an image: give 'width' and 'height' too");
  }
  return texture;
}

LaunchSpec read_launch(const Yaml& entry, bool cache_actions) {
  entry.allow_keys({"kernel", "grid", "block", "cluster", "shared_bytes", "args", "cache_actions"});
  LaunchSpec launch{.entry = entry, .kernel = entry.require("kernel").text(), .cache_actions = cache_actions};
  launch.grid = read_shape(entry.require("grid"));
  if (const Yaml* block = entry.find("block")) launch.block = read_shape(*block);
  if (const Yaml* cluster = entry.find("cluster")) launch.cluster = read_shape(*cluster);
  if (const Yaml* bytes = entry.find("shared_bytes")) launch.shared_bytes = bytes->as_count(0, isa::kMaxSharedBytes);
  if (const Yaml* arguments = entry.find("args")) launch.arguments = arguments->items();
  if (const Yaml* flag = entry.find("cache_actions")) launch.cache_actions = flag->as_flag();
  return launch;
}

std::vector<std::string> read_defines(const Yaml& document) {
  std::vector<std::string> defines;
  for (const auto& [name, value] : named_entries(document, "defines")) {
    // nvcc hands its arguments to a shell of its own.
    const auto is_plain = [](unsigned char c) {
      return std::isalnum(c) || c == '_' || c == '.' || c == '+' || c == '-';
    };
    const std::string text = value.kind() == Yaml::Kind::Empty ? "1" : value.text();
    if (!std::ranges::all_of(name.text() + text, is_plain))
      name.fail("a define may hold only letters, digits and _ . + -");
    defines.push_back(name.text() + "=" + text);
  }
  return defines;
}

// A launch with no `block` has the one that its kernel requires.
void take_blocks_from_kernels(Workload& workload) {
  std::optional<isa::Module> module;
  for (LaunchSpec& launch : workload.launches) {
    if (launch.pass || launch.entry.find("block")) continue;
    if (!module) module.emplace(workload.ptx_name, workload.ptx);
    const std::optional<isa::Dim3> required =
        launch.entry.require("kernel").blame([&] { return module->kernel_named(launch.kernel).required_block; });
    launch.block = required ? *required : read_shape(launch.entry.require("block"));
  }
}

void read_targets(Workload& workload) {
  for (const auto& [name, entry] : named_entries(workload.document, "targets")) {
    if (std::ranges::count(workload.buffers, name.text(), &BufferSpec::name) ||
        std::ranges::count(workload.textures, name.text(), &TextureSpec::name) ||
        std::ranges::count(workload.tensor_maps, name.text(), &TensorMapSpec::name)) {
      name.fail(quote(name.text()) + " already names something else");
    }
    workload.buffers.push_back(read_target(name, entry));
  }
}

// Better to say so now than to be killed while filling them.
void check_host_memory(const std::vector<BufferSpec>& buffers) {
  const double available = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  double needed = 0;
  for (const BufferSpec& buffer : buffers) {
    if (buffer.initialise) needed += static_cast<double>(buffer.bytes());
    if (needed <= available) continue;
    buffer.entry.fail(fmt::format("the buffers' first values take {}, but this host has {} of memory",
                                  in_binary_units(needed), in_binary_units(available)));
  }
}

}  // namespace

const std::vector<std::string>& workload_options() {
  static const std::vector<std::string> keys{"load_cache", "max_registers", "shared_carveout_kib"};
  return keys;
}

bool set_workload_option(Workload& workload, std::string_view key, const Yaml& value) {
  const std::string name = lower_case(key);
  if (name == "load_cache") {
    workload.load_cache = value.as_choice(name, {"ca", "cg"}) ? isa::LoadCache::Cg : isa::LoadCache::Ca;
  } else if (name == "max_registers") {
    workload.max_registers = value.as_count(1, 1024);
  } else if (name == "shared_carveout_kib") {
    workload.shared_carveout_kib = value.as_count(0, isa::kMaxSharedBytes >> 10);
  } else {
    return false;
  }
  return true;
}

void take_workload_options(Workload& workload, std::vector<std::string>& settings) {
  std::erase_if(settings, [&](const std::string& setting) {
    const std::string key = lower_case(setting.substr(0, setting.find('=')));
    return key.size() < setting.size() && std::ranges::count(workload_options(), key) &&
           set_workload_option(workload, key, Yaml::parse(setting.substr(key.size() + 1), "--set " + setting));
  });
}

Workload load_workload(const std::filesystem::path& file) {
  if (is_source_file(file)) {
    throw InputError(
        fmt::format("{}: expected a workload, a YAML file that names this one as its 'source'", file.string()));
  }
  const Yaml document = Yaml::load(file);
  document.allow_keys({"source", "defines", "max_registers", "load_cache", "shared_carveout_kib", "cache_actions",
                       "buffers", "textures", "tensor_maps", "targets", "launches"});
  const Yaml* source = document.find("targets") ? document.find("source") : &document.require("source");
  Workload workload{.document = document, .file = file};
  if (source) workload.source = file.parent_path() / source->text();
  for (const auto& [key, value] : document.entries()) set_workload_option(workload, key.text(), value);

  std::set<std::string> symbols;
  for (const auto& [name, entry] : named_entries(document, "buffers")) {
    const BufferSpec& buffer = workload.buffers.emplace_back(read_buffer(name, entry, file.parent_path()));
    if (!buffer.symbol.empty() && !symbols.insert(buffer.symbol).second)
      entry.fail("another buffer already is " + quote(buffer.symbol));
  }
  check_host_memory(workload.buffers);
  for (const auto& [name, entry] : named_entries(document, "textures")) {
    TextureSpec& texture = workload.textures.emplace_back(read_texture(name, entry, workload.buffers));
    if ((!source || is_compute_shader(workload.source)) && !entry.find("coordinates"))
      texture.normalized_coordinates = true;
  }
  for (const auto& [name, entry] : named_entries(document, "tensor_maps")) {
    if (std::ranges::count(workload.textures, name.text(), &TextureSpec::name)) {
      name.fail(quote(name.text()) + " already names a texture");
    }
    const size_t buffer = find_buffer(name, entry, workload.buffers);
    workload.tensor_maps.push_back({name.text(), entry, buffer, read_tensor_map(entry, workload.buffers[buffer].type)});
  }
  read_targets(workload);
  const Yaml* cache_actions = document.find("cache_actions");
  const Yaml& launches = document.require("launches");
  PassReader passes(workload);
  for (const Yaml& entry : launches.items()) {
    const bool acts = (!cache_actions || cache_actions->as_flag()) &&
                      (workload.launches.empty() || !keeps_l1s(workload.launches.back()));
    workload.launches.push_back(entry.find("pass") ? passes.read(entry, acts) : read_launch(entry, acts));
    if (!workload.launches.back().pass) document.require("source");
  }
  if (workload.launches.empty()) launches.fail("a workload needs at least one launch");

  const std::vector<std::string> defines = read_defines(document);
  std::set<std::string> kernels;
  for (const LaunchSpec& launch : workload.launches) {
    if (!launch.pass) kernels.insert(launch.kernel);
  }
  PtxText ptx{file.string() + ".ptx", ".version 8.0\n.target sm_80\n.address_size 64\n"};
  if (source) ptx = source->blame([&] { return read_source(workload.source, defines, kernels); });
  workload.ptx_name = std::move(ptx.name);
  workload.source_ptx_bytes = ptx.text.size();
  workload.ptx = std::move(ptx.text) + passes.ptx();
  take_blocks_from_kernels(workload);
  return workload;
}

}  // namespace warpline
