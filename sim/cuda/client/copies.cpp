#include "sim/cuda/client/copies.h"

#include "sim/cuda/client/memory.h"
#include "sim/cuda/client/streams.h"

namespace warpline::cuda {
namespace {

constexpr u64 kPieceBytes = 1 << 20;

std::optional<Rows> on_device(const Rows& rows, const Extent& extent) {
  const std::optional<u64> address = device_address(rows.address, rows.span(extent));
  return address ? std::optional(Rows{*address, rows.pitch, rows.plane_pitch}) : std::nullopt;
}

bool is_seen_by_host(const Rows& rows) { return find_region(rows.address)->kind != Region::Kind::Device; }

void copy_on_host(const Rows& to, const Rows& from, const Extent& extent) {
  for_each_row(to, from, extent, [&](u64 a, u64 b) { std::memmove(pointer_to(a), pointer_to(b), extent.width); });
}

std::string packed(const Rows& from, const Extent& extent) {
  std::string bytes(extent.bytes(), '\0');
  copy_on_host(Rows::packed(address_of(bytes.data()), extent), from, extent);
  return bytes;
}

// At once, in pieces of several short rows or a part of a long one.
void move_pageable(const Rows& device, const Rows& host, const Extent& extent, bool to_device) {
  const u64 rows = std::max<u64>(1, kPieceBytes / extent.width);
  for (u64 z = 0; z < extent.depth; ++z) {
    for (u64 y = 0; y < extent.height; y += rows) {
      for (u64 x = 0; x < extent.width; x += kPieceBytes) {
        const Extent piece{std::min(kPieceBytes, extent.width - x), std::min(rows, extent.height - y)};
        const Rows there{device.at(y, z) + x, device.pitch}, here{host.at(y, z) + x, host.pitch};
        const std::string read = to_device ? exchange(request::Write{there, piece}, packed(here, piece)).data
                                           : exchange(request::Read{there, piece}).data;
        if (!to_device) copy_on_host(here, Rows::packed(address_of(read.data()), piece), piece);
      }
    }
  }
}

// Has the host do `action` in the stream's order.
WorkId do_on_host(CUstream_st& stream, CopyMode mode, const std::function<void()>& action) {
  if (mode == CopyMode::Deferred || stream.capture) {
    return submit(stream, host_work([action](cudaError_t fault) {
                    if (!fault) action();
                  }));
  }
  await(stream);
  action();
  return stream.last;
}

}  // namespace

WorkId copy(const Rows& to, const Rows& from, const Extent& extent, CUstream_st& stream, CopyMode mode) {
  if (extent.bytes() == 0) return 0;
  const std::optional<Rows> target = on_device(to, extent), source = on_device(from, extent);
  if (!target && !source) return do_on_host(stream, mode, [=] { copy_on_host(to, from, extent); });
  if (target && source) {
    const WorkId work = submit(stream, {work::Copy{*target, *source, extent}});
    if (mode == CopyMode::Blocking && (is_seen_by_host(to) || is_seen_by_host(from))) await(stream);
    return work;
  }
  if (target && mode == CopyMode::Staged && extent.bytes() <= kPieceBytes && !stream.capture && !is_seen_by_host(to))
    return submit(stream, {work::StagedCopy{*target, extent}, packed(from, extent)});
  const WorkId work = submit(stream, {work::Transfer{extent.bytes(), target.has_value()}});
  do_on_host(stream, mode,
             [=] { move_pageable(target ? *target : *source, target ? from : to, extent, target.has_value()); });
  return work;
}

void fill(const Rows& to, std::string_view pattern, const Extent& extent, CUstream_st& stream, CopyMode mode) {
  if (extent.bytes() == 0) return;
  const std::optional<Rows> target = on_device(to, extent);
  require(target && to.address % pattern.size() == 0);
  submit(stream, {work::Fill{*target, extent}, std::string(pattern)});
  if (mode == CopyMode::Blocking && is_seen_by_host(to)) await(stream);
}

Rows rows_of_box(u64 memory, u64 pitch, u64 rows, const std::array<u64, 3>& corner, const Extent& extent) {
  require(corner[0] + extent.width <= pitch || extent.height * extent.depth <= 1, cudaErrorInvalidPitchValue);
  const Rows all{memory, pitch, pitch * rows};
  return {all.at(corner[1], corner[2]) + corner[0], all.pitch, all.plane_pitch};
}

}  // namespace warpline::cuda
