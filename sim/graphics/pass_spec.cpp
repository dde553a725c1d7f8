#include "sim/graphics/pass_spec.h"

#include <fmt/format.h>

#include "arch/graphics/shader_wave.h"

namespace warpline {
namespace {

void bind_arguments(const StageArguments& arguments, const NamedArguments& names, arch::graphics::Routine& routine) {
  for (const auto& [value, type, word] : arguments.values) {
    const Scalar scalar = read_scalar(value, type, names);
    if (scalar.bytes != bytes_of(type))
      value.fail(fmt::format("this argument has {} bytes, but the shader takes {}", scalar.bytes, bytes_of(type)));
    std::memcpy(&routine.header[word], &scalar.bits, scalar.bytes);
  }
}

void bind_draw(const PassSpec::DrawSpec& spec, const arch::GpuConfig& gpu, std::span<const DeviceRange> buffers,
               const NamedArguments& names, arch::graphics::Draw& draw) {
  if (spec.indices) draw.indices = buffers[*spec.indices].address;
  std::vector<u32>& header = draw.vertex.header;
  for (size_t i = 0; i < spec.attributes.size(); ++i) {
    arch::graphics::Attribute& attribute = draw.vertex.attributes[i];
    attribute.address += buffers[spec.attributes[i]].address;
    std::memcpy(&header[spec.vertex.attributes + 4 * i], &attribute.address, sizeof attribute.address);
    header[spec.vertex.attributes + 4 * i + 2] = attribute.stride;
  }
  bind_arguments(spec.vertex, names, draw.vertex);
  if (draw.fragment) bind_arguments(spec.fragment, names, *draw.fragment);
  draw.depth_order = choose_depth_order(draw, gpu.raster);
}

}  // namespace

void bind_pass(const PassSpec& spec, const arch::GpuConfig& gpu, std::span<const DeviceRange> buffers,
               const NamedArguments& names, LaunchOptions& options) {
  using arch::graphics::ShaderWave;
  auto pass = std::make_shared<arch::graphics::Pass>(spec.pass);
  const u32 lanes = arch::graphics::wave_lanes(gpu);
  options.block = {lanes, 1, 1};
  options.grid = {gpu.cores * gpu.core.max_warps, 1, 1};
  for (size_t i = 0; i < spec.attachments.size(); ++i)
    pass->attachments[i].image.address = buffers[spec.attachments[i]].address;
  for (size_t i = 0; i < spec.draws.size(); ++i) {
    arch::graphics::Draw& draw = pass->draws[i];
    bind_draw(spec.draws[i], gpu, buffers, names, draw);
    draw.vertex.header[arch::graphics::Routine::kLoadsAttributes] = gpu.attribute.size_kib == 0;
    options.shared_bytes = std::max({options.shared_bytes, ShaderWave::bytes_for(draw.vertex, lanes),
                                     draw.fragment ? ShaderWave::bytes_for(*draw.fragment, lanes) : 0});
  }
  if (!spec.has_own_barrier) pass->barrier = arch::full_barrier(gpu);
  pass->barrier.flush_rops |= gpu.is_tiled() || gpu.rop.flushes_after_pass;
  options.pass = std::move(pass);
}

}  // namespace warpline
