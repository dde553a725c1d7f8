#include "arch/graphics/tile_unit.h"

namespace warpline::arch::graphics {

TileUnit::TileUnit(const sc_core::sc_module_name& name, ChipPartition& partition, const GpuConfig& gpu)
    : Unit(name, partition), memory("memory", *this, Client::Pixel, line_bytes_from(gpu, Level::L2)), gpu_(gpu) {
  memory.reports_writes = true;
}

// A tile is halved until its colours fit the budget. Depth has memory of its own.
void TileUnit::draw_tiles(const Pass& pass) {
  pass_ = &pass;
  u32 pixel_bytes = 0;
  for (u32 index = 0; index < pass.colour_count; ++index) pixel_bytes += pass.attachments[index].image.texel_bytes();
  pixel_bytes = std::max(pixel_bytes, 4U);
  width_ = height_ = gpu_.tile.side;
  const u32 budget = width_ * height_ * gpu_.tile.bits_per_pixel / 8;
  while (width_ * height_ * pixel_bytes > budget && width_ > PixelBlock::kSide)
    (height_ == width_ ? height_ : width_) /= 2;
  capacity_ = std::max(1U, (gpu_.tile.memory_kib << 10) / (width_ * height_ * pixel_bytes));
  wake();
}

void TileUnit::for_each_segment(const Tile& tile, auto visit) const {
  for (const Attachment& attachment : pass_->attachments) {
    const isa::Texture& image = attachment.image;
    tile.area.for_each_cell(isa::Texture::kTileRowBytes / image.texel_bytes(), isa::Texture::kTileRows,
                            [&](u32 x, u32 y) { visit(attachment, image.address + image.offset_of(x, y)); });
  }
}

void TileUnit::tick() {
  if (!pass_) return;
  for (Tile& tile : tiles_) {
    if (tile.has_asked_for_vertices || !has_arrived(tile.transfer)) continue;
    tile.has_asked_for_vertices = true;
    for (const TrianglePointer& triangle : tile.triangles) tiler->read_vertices(*triangle, memory, tile.transfer);
    memory.send();
  }
  size_t sent = 0;
  while (sent < tiles_.size() && send_triangles(tiles_[sent])) ++sent;
  for (; sent > 0 && rasteriser->holds_for(*this, tiles_.front().work == 0) && memory.is_free(*this); --sent) {
    end_tile(tiles_.front());
    tiles_.pop_front();
  }
  // One at a time, so that all cores get a share of a small screen.
  if (tiles_.size() < capacity_ && begin_tile()) wake(now() + 1);
  if (!tiles_.empty()) return;
  pass_ = nullptr;
  wake_waiters();
}

bool TileUnit::begin_tile() {
  if (claimed_.empty()) {
    const Rectangle region = tiler->take_region();
    region.for_each_cell(width_, height_,
                         [&](u32 x, u32 y) { claimed_.push_back(Rectangle{x, y, x + width_, y + height_} & region); });
    if (claimed_.empty()) return false;
  }
  Tile& tile = tiles_.emplace_back(Tile{claimed_.front()});
  claimed_.pop_front();
  ++counters()[Counter::Tiles];
  tile.triangles = tiler->read_lists(tile.area, memory, tile.transfer);
  for_each_segment(tile, [&](const Attachment& attachment, u64 address) {
    SegmentData& bytes = contents_[address];
    if (attachment.load == Attachment::Load::Load) {
      memory.read(tile.transfer, address, kSegmentBytes, bytes.data());
      counters()[Counter::TileLoadBytes] += kSegmentBytes;
    } else if (attachment.load == Attachment::Load::Clear) {
      const Texel texel = encode(attachment.clear, attachment.image);
      const u32 size = attachment.image.texel_bytes();
      for (u32 offset = 0; offset < kSegmentBytes; offset += size) std::memcpy(&bytes[offset], texel.data(), size);
    }
  });
  memory.send();
  return true;
}

// Returns whether the rasteriser has them all.
bool TileUnit::send_triangles(Tile& tile) {
  if (!tile.has_asked_for_vertices || !has_arrived(tile.transfer)) return false;
  while (tile.sent < tile.triangles.size() && rasteriser->has_room(*this))
    rasteriser->take(tile.triangles[tile.sent++], tile.area, tile.work);
  return tile.sent == tile.triangles.size();
}

void TileUnit::end_tile(const Tile& tile) {
  for_each_segment(tile, [&](const Attachment& attachment, u64 address) {
    const auto segment = contents_.extract(address);
    if (!attachment.stores) return;
    memory.write(address, kSegmentBytes, segment.mapped().data());
    counters()[Counter::TileStoreBytes] += kSegmentBytes;
  });
  memory.send();
}

Cycle TileUnit::try_send(Packet& packet) {
  u8* bytes = contents_.at(packet.address()).data();
  packet.operation == Operation::Read ? copy_sectors(packet.data, bytes, packet.sectors) : packet.write_to(bytes);
  respond(packet, now() + 1);
  return kAccepted;
}

}  // namespace warpline::arch::graphics
