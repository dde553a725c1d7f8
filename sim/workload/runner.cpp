#include "sim/workload/runner.h"

#include <fmt/format.h>

#include <algorithm>

#include "isa/exec/global_memory.h"
#include "sim/graphics/pass_spec.h"
#include "sim/graphics/target.h"
#include "sim/io/interrupt.h"
#include "sim/workload/arguments.h"

namespace warpline {

LaunchOptions launch_options(const Workload& workload, const LaunchSpec& launch) {
  return {.grid = launch.grid,
          .block = launch.block,
          .shared_bytes = launch.shared_bytes,
          .max_registers = workload.max_registers,
          .load_cache = workload.load_cache,
          .shared_carveout_kib = workload.shared_carveout_kib,
          .cache_actions = launch.cache_actions,
          .cluster = launch.cluster};
}

WorkloadRunner::WorkloadRunner(Device& device, const Workload& workload) : device_(device), workload_(workload) {
  // Whatever has an address of its own is placed first, before anything else can take that.
  std::map<std::string, DeviceAddress> variable_addresses;
  buffers_.resize(workload.buffers.size());
  for (size_t i = 0; i < buffers_.size(); ++i) {
    const BufferSpec& buffer = workload.buffers[i];
    if (buffer.address && buffer.symbol.empty()) buffers_[i] = place(buffer);
    if (buffer.address && !buffer.symbol.empty()) variable_addresses[buffer.symbol] = buffer.address;
  }
  module_ = device.load_module(workload.ptx_name, workload.ptx, {}, variable_addresses);
  NamedArguments names;
  NamedExtents extents;
  for (size_t i = 0; i < buffers_.size(); ++i) {
    const BufferSpec& buffer = workload.buffers[i];
    if (!buffers_[i].address) buffers_[i] = place(buffer);
    names[buffer.name] = buffers_[i].address;
    if (buffer.target) {
      isa::Texture image = *buffer.target;
      image.address = buffers_[i].address;
      names[buffer.name] = buffer.entry.blame([&] { return device.create_target(image); });
      continue;
    }
    extents[buffer.name] = {.image = {buffers_[i].address}, .bytes = buffers_[i].bytes};
  }
  for (const TextureSpec& spec : workload.textures) {
    const isa::Texture texture = spec.entry.blame([&] { return texture_of(spec); });
    extents[spec.name] = {
        .image = {texture.address, texture.width, std::max(texture.height, 1U), std::max(texture.depth, 1U)},
        .bytes = buffers_[spec.buffer].bytes,
        .texel_bytes = texture.height ? texture.texel_bytes() : 0};
  }
  NamedMaps maps;
  for (const TensorMapSpec& spec : workload.tensor_maps) {
    maps[spec.name] = place_tensor_map(spec, buffers_[spec.buffer].address, buffers_[spec.buffer].bytes);
  }
  const auto prepare_launches = [&] {
    launches_.clear();
    for (const LaunchSpec& spec : workload.launches) {
      PreparedLaunch launch{.options = launch_options(workload, spec)};
      if (spec.pass) bind_pass(*spec.pass, *device.gpu().config, buffers_, names, launch.options);
      launch.kernel =
          spec.entry.require(spec.pass ? "pass" : "kernel").blame([&] { return find_kernel(module_, spec.kernel); });
      launch.parameters = pack_arguments(spec, launch.kernel, names, maps, extents, launch.options.shared_bytes);
      launch.options.functional =
          device.options().functional || device.results().size() + launches_.size() < device.options().skip;
      device.compile(launch.kernel, launch.options);  // its errors have their own place, in the PTX
      spec.entry.blame([&] { device.check_launch(launch.kernel, launch.options); });
      launches_.push_back(std::move(launch));
    }
  };
  // First without the textures' handles, which come only after the buffers have been filled, and that can take long.
  for (const TextureSpec& texture : workload.textures) names[texture.name] = 0;
  prepare_launches();

  for (size_t i = 0; i < buffers_.size(); ++i) {
    const BufferSpec& buffer = workload.buffers[i];
    if (!buffer.initialise) continue;
    buffer.entry.blame([&] {
      buffer.initialise(isa::GlobalMemory::to_fill(device.edit(buffers_[i].address, buffer.bytes())), device.workers());
    });
  }
  for (const TextureSpec& texture : workload.textures) {
    // One that a shader stores to stays in its buffer.
    const bool is_tiled = texture.height && !extents[texture.name].is_storage_image;
    names[texture.name] = texture.entry.blame([&] {
      return is_tiled ? device.create_image(texture_of(texture)) : device.create_texture(texture_of(texture));
    });
    device.bind_texture(module_, texture.name, names[texture.name]);
  }
  if (!workload.textures.empty()) prepare_launches();
}

DeviceRange WorkloadRunner::place(const BufferSpec& buffer) {
  const MemoryOptions options{.coherent = buffer.coherent, .data_share = buffer.data_share, .address = buffer.address};
  if (buffer.symbol.empty()) {
    return {buffer.entry.blame([&] { return device_.allocate(buffer.bytes(), buffer.name, options); }), buffer.bytes()};
  }
  return buffer.entry.require("symbol").blame([&] {
    DeviceRange range = device_.find_symbol(module_, buffer.symbol);
    if (buffer.bytes() > range.bytes) {
      throw InputError(fmt::format("the buffer has {} bytes, but {} has only {}", buffer.bytes(), quote(buffer.symbol),
                                   range.bytes));
    }
    if (options.coherent || options.data_share) device_.set_memory_options(range.address, options);
    if (buffer.count) range.bytes = buffer.bytes();
    return range;
  });
}

isa::Texture WorkloadRunner::texture_of(const TextureSpec& spec) const {
  const BufferSpec& buffer = workload_.buffers[spec.buffer];
  isa::Texture texture{.address = buffers_[spec.buffer].address,
                       .type = buffer.type,
                       .width = spec.width,
                       .height = spec.height,
                       .linear_filter = spec.linear_filter,
                       .border = spec.border,
                       .channels = spec.channels,
                       .normalized_coordinates = spec.normalized_coordinates,
                       .normalized_values = spec.normalized_values,
                       .repeat = spec.repeat,
                       .depth = spec.depth,
                       .is_layered = spec.is_layered};
  const u64 count = buffers_[spec.buffer].bytes / texture.texel_bytes();
  if (spec.width * texture.rows() > count) {
    throw InputError(fmt::format("the image has {} x {} texels, but buffer {} has only {} {}", spec.width,
                                 texture.rows(), quote(buffer.name), count,
                                 spec.channels == 1 ? "elements" : "texels"));
  }
  if (!spec.height) texture.width = std::min<u64>(count, UINT32_MAX);
  return texture;
}

void WorkloadRunner::run() {
  for (const PreparedLaunch& launch : launches_) device_.launch(launch.kernel, launch.parameters, launch.options);
  device_.flush_targets();
}

std::span<const u8> WorkloadRunner::contents(std::string_view buffer) const {
  const auto found = std::ranges::find(workload_.buffers, buffer, &BufferSpec::name);
  if (found == workload_.buffers.end()) throw InputError(unknown("buffer", buffer, {}));
  const DeviceRange& range = buffers_[found - workload_.buffers.begin()];
  return device_.view(range.address, range.bytes);
}

std::list<OutputFile> WorkloadRunner::dump(const std::filesystem::path& folder) const {
  constexpr u64 kChunk = 16 << 20;
  make_folder(folder);
  std::list<OutputFile> files;
  for (size_t i = 0; i < buffers_.size(); ++i) {
    OutputFile& file = files.emplace_back(dump_path(folder, workload_.buffers[i]));
    std::span<const u8> bytes = device_.view(buffers_[i].address, buffers_[i].bytes);
    std::string rows;
    if (const std::optional<isa::Texture>& image = workload_.buffers[i].target) {
      rows = rows_of(*image, bytes);
      bytes = {reinterpret_cast<const u8*>(rows.data()), rows.size()};
      OutputFile& picture = files.emplace_back(picture_path(folder, workload_.buffers[i]));
      picture.write(png_of(*image, rows));
      picture.close();
    }
    for (u64 first = 0; first < bytes.size(); first += kChunk) {
      throw_if_interrupted();
      file.write({reinterpret_cast<const char*>(&bytes[first]), std::min(kChunk, bytes.size() - first)});
    }
    file.close();
  }
  return files;
}

std::vector<LaunchResult> run_workload(const Workload& workload, const GpuDescription& gpu,
                                       const DeviceOptions& options) {
  Device device(gpu, options);
  WorkloadRunner(device, workload).run();
  return device.results();
}

}  // namespace warpline
