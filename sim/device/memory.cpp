// A device's allocations, copies and textures.
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "arch/settings.h"
#include "isa/base/errors.h"
#include "sim/device/state.h"

namespace warpline {
namespace {

void check_texture(const isa::Texture& texture) {
  const u32 bytes = texture.texel_bytes();
  if (texture.channels > 4 || !std::has_single_bit(texture.channels))
    throw InputError("a texel has 1, 2 or 4 channels");
  if (texture.normalized_values && (is_real(texture.type) || bytes_of(texture.type) > 2))
    throw InputError("only integers of 8 or 16 bits can be read as normalised values");
  if (bytes == 0 || bytes_of(texture.type) > 4)
    throw InputError(fmt::format("a texel has 8 to 32 bits, so cannot be {}", name_of(texture.type)));
  if (texture.linear_filter && !texture.reads_reals()) throw InputError("only an image of reals can be filtered");
  if (texture.depth && !texture.height) throw InputError("a texture with slices or layers needs a height");
  if (texture.width == 0) throw InputError("a texture needs at least one texel");
  if (texture.pitch && texture.pitch < u64{texture.width} * bytes) throw InputError("a texture's rows overlap");
  const u64 padded_row =
      round_up(std::max<u64>(texture.pitch, u64{texture.width} * bytes), isa::Texture::kTileRowBytes);
  const u64 rows = texture.height ? round_up(texture.rows(), isa::Texture::kTileRows) : 1;
  if (padded_row > UINT32_MAX / rows) throw InputError("a texture is limited to 4 GiB");
}

// From the first texel to the end of the last.
u64 extent_of(const isa::Texture& texture) {
  return u64{texture.pitch} * (texture.rows() - 1) + u64{texture.width} * texture.texel_bytes();
}

isa::Texture with_pitch(isa::Texture texture) {
  check_texture(texture);
  if (texture.height && !texture.pitch) texture.pitch = texture.width * texture.texel_bytes();
  return texture;
}

}  // namespace

u8* Device::State::locate(DeviceAddress address, u64 bytes) const {
  const isa::Allocation* allocation = memory.find(address);
  if (allocation && allocation->holds(address, bytes)) return allocation->host_at(address);
  for (const DeviceRange& bank : constant_banks) {
    if (isa::Allocation{bank.address, bank.bytes}.holds(address, bytes)) return memory.host(address);
  }
  throw InputError(fmt::format("cannot reach {} bytes at {:#x}, {}", bytes, address, memory.describe_nearest(address)));
}

DeviceAddress Device::allocate(u64 bytes, std::string name, MemoryOptions options) {
  ++state_->allocation_count;
  name = name.empty() ? fmt::format("allocation {}", state_->allocation_count) : "buffer " + quote(name);
  // As with a real driver, the first begins a large page. That decides how many of the L2's slices a small table
  // reaches.
  constexpr u64 kLargePageBytes = 2 << 20;
  const u64 alignment = state_->allocation_count == 1 ? kLargePageBytes
                        : options.own_pages           ? getpagesize()
                                                      : isa::GlobalMemory::kAlignment;
  isa::Allocation& allocation = options.address ? state_->memory.allocate_at(options.address, bytes, std::move(name))
                                                : state_->memory.allocate(bytes, std::move(name), alignment);
  const DeviceAddress address = allocation.address;
  try {
    set_memory_options(address, options);
  } catch (const InputError&) {
    state_->memory.free(address);
    throw;
  }
  allocation.on_host = options.on_host;
  if (state_->memory_watcher) state_->memory_watcher->allocated({address, bytes});
  return address;
}

void Device::watch_memory(MemoryWatcher& watcher) {
  state_->memory_watcher = &watcher;
  state_->memory.put_off_reuse();
}

MemoryWatcher* Device::memory_watcher() const { return state_->memory_watcher; }

void Device::free(DeviceAddress address) {
  const std::optional<DeviceRange> range = find_allocation(address);
  if (!range || range->address != address)
    throw InputError(fmt::format("{:#x} is not the start of an allocation", address));
  edit(address, range->bytes);  // or dirty lines would later land in whatever takes its place
  set_memory_options(address, {});
  state_->memory.free(address);
}

void Device::share_with_host(DeviceAddress address, int file) {
  edit(address, find_allocation(address).value().bytes);
  state_->memory.share(address, file);
}

std::string Device::name_of_allocation(DeviceAddress address) const {
  const isa::Allocation* allocation = state_->memory.find(address);
  const std::string name = allocation ? allocation->name : "";
  const size_t first = name.find('\'') + 1;
  return first ? name.substr(first, name.size() - first - 1) : name;
}

u64 Device::free_bytes() const { return state_->memory.free_bytes(); }

std::optional<DeviceRange> Device::find_allocation(DeviceAddress address) const {
  const isa::Allocation* allocation = state_->memory.find(address);
  return allocation ? std::optional(DeviceRange{allocation->address, allocation->bytes}) : std::nullopt;
}

void Device::set_memory_options(DeviceAddress address, MemoryOptions options) {
  auto* allocation = const_cast<isa::Allocation*>(state_->memory.find(address));
  if (!allocation) throw InputError("only global memory can be coherent, or in the global data share");
  const u64 capacity = u64{state_->config().gds.size_kib} << 10;
  const u64 used = state_->data_share_bytes + (options.data_share - allocation->data_share) * allocation->bytes;
  if (used > capacity) {
    throw InputError(
        fmt::format("{} does not fit {}, which has {}", allocation->name, gpu().name,
                    capacity ? fmt::format("a global data share of {} bytes", capacity) : "no global data share"));
  }
  if (options.data_share != allocation->data_share) edit(allocation->address, allocation->bytes);
  state_->data_share_bytes = used;
  allocation->coherent = options.coherent;
  allocation->data_share = options.data_share;
}

std::span<const u8> Device::view(DeviceAddress address, u64 bytes) {
  if (bytes == 0) return {};
  return {state_->locate(address, bytes), bytes};
}

std::span<u8> Device::edit(DeviceAddress address, u64 bytes) {
  if (bytes == 0) return {};
  u8* host = state_->locate(address, bytes);
  if (state_->gpu) state_->gpu->before_host_write(address, bytes);
  if (state_->memory_watcher) state_->memory_watcher->host_filled({address, bytes});
  return {host, bytes};
}

void Device::copy_to_device(DeviceAddress to, const void* from, u64 bytes) {
  if (bytes) std::memmove(isa::GlobalMemory::to_fill(edit(to, bytes)).data(), from, bytes);
  pass_through_l2(to, bytes);
}

void Device::copy_from_device(void* to, DeviceAddress from, u64 bytes) {
  if (bytes) std::memmove(to, view(from, bytes).data(), bytes);
  pass_through_l2(from, bytes);
}

void Device::copy_on_device(DeviceAddress to, DeviceAddress from, u64 bytes) {
  pass_through_l2(from, bytes);
  copy_to_device(to, view(from, bytes).data(), bytes);
}

void Device::fill(DeviceAddress to, u8 value, u64 bytes) {
  std::ranges::fill(isa::GlobalMemory::to_fill(edit(to, bytes)), value);
  pass_through_l2(to, bytes);
}

void Device::pass_through_l2(DeviceAddress address, u64 bytes) {
  if (bytes == 0 || state_->options.functional || !state_->config().l2.caches_transfers) return;
  state_->locate(address, bytes);
  state_->timed_gpu().after_transfer(address, bytes);
}

u32 Device::l2_fetch_bytes() const {
  return state_->l2_fetch_bytes ? state_->l2_fetch_bytes
                                : std::max(state_->config().l2.fetch_bytes, state_->config().l2.sector_bytes);
}

void Device::set_l2_fetch_bytes(u64 bytes) {
  const arch::L2Config& l2 = state_->config().l2;
  state_->l2_fetch_bytes = std::bit_floor(std::clamp<u64>(bytes, l2.sector_bytes, l2.line_bytes));
}

u64 Device::create_texture(const isa::Texture& texture) {
  const isa::Texture placed = with_pitch(texture);
  state_->locate(placed.address, extent_of(placed));
  state_->textures.push_back(placed);
  return state_->textures.size();
}

u64 Device::create_image(const isa::Texture& texture) {
  if (texture.height == 0) throw InputError("an image needs at least one row");
  const isa::Texture rows = with_pitch(texture);
  state_->locate(rows.address, extent_of(rows));
  const u64 handle = state_->textures.size() + 1;
  isa::Texture tiled = rows;
  tiled.pitch = 0;
  tiled.address = state_->memory.allocate(tiled.tiled_bytes(), fmt::format("image {}", handle)).address;
  state_->textures.push_back(tiled);
  state_->images[handle] = tiled.address;
  update_image(handle, rows.address, rows.pitch);
  return handle;
}

void Device::update_image(u64 handle, DeviceAddress first_row, u32 pitch) {
  if (!state_->images.contains(handle)) throw InputError(fmt::format("{} is not the handle of an image", handle));
  const isa::Texture& tiled = state_->textures[handle - 1];
  isa::Texture rows = tiled;
  rows.address = first_row;
  rows.pitch = pitch;
  rows = with_pitch(rows);
  const std::span<const u8> source = view(rows.address, extent_of(rows));
  const std::span<u8> target = edit(tiled.address, tiled.tiled_bytes());
  const u32 texel_bytes = rows.texel_bytes(), run = isa::Texture::kTileRowBytes / texel_bytes;
  for (u32 y = 0; y < rows.rows(); ++y) {
    for (u32 x = 0; x < rows.width; x += run) {
      std::memcpy(&target[tiled.offset_of(x, y)], &source[rows.offset_of(x, y)],
                  size_t{std::min(run, rows.width - x)} * texel_bytes);
    }
  }
}

u64 Device::create_target(const isa::Texture& image) {
  if (!state_->config().draws())
    throw InputError(fmt::format("{} cannot draw: its 'renderer' is none. Try gtx580, rx580 or mali_g76", gpu().name));
  arch::validate_graphics(state_->config());
  check_texture(image);
  state_->locate(image.address, image.tiled_bytes());
  if (!state_->queue.empty()) throw InputError("other launches are still running");
  // The fixed units are built only for a device that uses them.
  if (!std::exchange(state_->has_targets, true)) state_->gpu.reset();
  state_->textures.push_back(image);
  return state_->textures.size();
}

void Device::flush_targets() {
  if (state_->gpu) state_->gpu->flush_back_ends();
}

void Device::destroy_texture(u64 handle) {
  if (handle - 1 >= state_->textures.size() || state_->textures[handle - 1].width == 0) {
    throw InputError(fmt::format("{} is not the handle of a texture", handle));
  }
  state_->textures[handle - 1] = {};
  if (const auto image = state_->images.extract(handle)) free(image.mapped());
}

}  // namespace warpline
