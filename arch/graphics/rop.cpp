#include "arch/graphics/rop.h"

namespace warpline::arch::graphics {

Rop::Rop(const sc_core::sc_module_name& name, ChipPartition& partition, const GpuConfig& gpu, u32 instance)
    : Unit(name, partition),
      colour("colour", *this, Client::Pixel, line_bytes_from(gpu, Level::Colour)),
      depth("depth", *this, Client::Pixel, line_bytes_from(gpu, Level::Depth)),
      gpu_(gpu),
      instance_(instance),
      quad_cost_(Throughput::cost_of(4 / gpu.rop.pixels_per_cycle)) {
  colour.reports_writes = depth.reports_writes = !gpu.is_tiled();
}

void Rop::begin_pass(const Pass& pass) {
  pass_ = &pass;
  quads_across_ = divide_up(pass.width(), 2);
  quads_down_ = divide_up(pass.height(), 2);
  queues_.resize(RopStep::count(pass));
  cleared_.clear();
  if (gpu_.is_tiled()) return;
  for (const Attachment& attachment : pass.attachments)
    cleared_.insert(cleared_.end(), size_t{quads_across_} * quads_down_, attachment.load == Attachment::Load::Clear);
}

u32 Rop::pixels_on_screen(const Quad& quad) const {
  return (quad.x + 1 < pass_->width() ? 0b1111 : 0b0101) & (quad.y + 1 < pass_->height() ? 0b1111 : 0b0011);
}

void Rop::take(u32 number, RoutedQuad quad) {
  const RopStep step(number, *quad.draw, *pass_);
  HeldPixels* pixels = nullptr;
  if (step.is_used()) {
    const Attachment& attachment = pass_->attachments[step.attachment];
    const u32 key = key_of(step.attachment, quad.x, quad.y);
    pixels = &held_[key];
    if (pixels->users++ == 0 && is_cleared(key)) {
      pixels->texels.fill(encode(attachment.clear, attachment.image));
      pixels->known = 0b1111;
    }
    if (step.reads && (quad.coverage & ~pixels->known) && !std::exchange(pixels->is_fetched, true)) {
      MemoryAgent& agent = agent_of(step.attachment);
      for (const u32 pixel : Bits(pixels_on_screen(quad))) {
        agent.read(pixels->transfer, quad.address_of(pixel, attachment.image), attachment.image.texel_bytes(),
                   pixels->fetched[pixel].data());
      }
      agent.send();
    }
  }
  queues_[number].push_back({std::move(quad), step, pixels});
  if (queues_[number].size() == 1) wake(now() + 1);
}

void Rop::tick() {
  for (u32 step = queues_.size(); step-- > 0;) {
    while (!queues_[step].empty() && advance(step)) wake_waiters();
  }
  while (!to_resolve_.empty() && colour.is_free(*this) && depth.is_free(*this)) {
    const auto [attachment, left, top] = to_resolve_.front();
    write_clear_block(attachment, left, top);
    to_resolve_.pop_front();
    if (to_resolve_.empty()) wake_waiters();
  }
}

// Returns whether the step's oldest quad could go on.
bool Rop::advance(u32 step) {
  Entry& entry = queues_[step].front();
  const bool goes_to_shader = step == RopStep::kEarlyDepth, is_last = step + 1 == queues_.size();
  if (goes_to_shader ? !entry.quad.source->can_shade(*this) : !is_last && queues_[step + 1].size() >= gpu_.rop.queue)
    return false;
  if (entry.pixels) {
    Resource& unit = step < RopStep::kFirstColour ? depth_unit_ : colour_unit_;
    if (!has_arrived(entry.pixels->transfer) || !has_come(unit.free_at())) return false;
    if (entry.step.writes && !agent_of(entry.step.attachment).is_free(*this)) return false;
    unit.reserve(now(), quad_cost_);
    execute(step, entry);
  }
  RoutedQuad quad = std::move(entry.quad);
  queues_[step].pop_front();
  QuadSource& source = *quad.source;
  if (goes_to_shader) {
    source.shade(std::move(quad));
  } else if (is_last || !quad.coverage) {
    source.retire(quad);
  } else {
    take(step + 1, std::move(quad));
  }
  return true;
}

void Rop::execute(u32 step, Entry& entry) {
  Quad& quad = entry.quad;
  HeldPixels& pixels = *entry.pixels;
  if (pixels.is_fetched) {
    for (const u32 pixel : Bits(0b1111 & ~std::exchange(pixels.known, 0b1111)))
      pixels.texels[pixel] = pixels.fetched[pixel];
  }
  const u32 covered = quad.coverage;
  entry.step.apply(quad, pixels.texels, *pass_);
  if (step < RopStep::kFirstColour) {
    counters()[step == RopStep::kEarlyDepth ? Counter::EarlyRejected : Counter::LateRejected] +=
        std::popcount(covered & ~quad.coverage);
  } else {
    counters()[Counter::FragmentsWritten] += std::popcount(covered);
  }
  const u32 key = key_of(entry.step.attachment, quad.x, quad.y);
  if (entry.step.writes && quad.coverage) {
    const isa::Texture& image = pass_->attachments[entry.step.attachment].image;
    MemoryAgent& agent = agent_of(entry.step.attachment);
    pixels.known |= quad.coverage;
    for (const u32 pixel : Bits(is_cleared(key) ? pixels_on_screen(quad) : quad.coverage))
      agent.write(quad.address_of(pixel, image), image.texel_bytes(), pixels.texels[pixel].data());
    agent.send();
    if (is_cleared(key)) cleared_[key] = false;
  }
  if (--pixels.users == 0) held_.erase(key);
}

void Rop::resolve_clears() {
  for (u32 index = 0; index < pass_->attachments.size() && !cleared_.empty(); ++index) {
    if (pass_->attachments[index].load != Attachment::Load::Clear || !pass_->attachments[index].stores) continue;
    screen_of(*pass_).for_each_cell(PixelBlock::kSide, PixelBlock::kSide, [&](u32 x, u32 y) {
      if (owner_of(x, y, gpu_.rop.units) == instance_) to_resolve_.push_back({index, x, y});
    });
  }
  wake();
}

void Rop::write_clear_block(u32 attachment, u32 left, u32 top) {
  const isa::Texture& image = pass_->attachments[attachment].image;
  const Texel texel = encode(pass_->attachments[attachment].clear, image);
  MemoryAgent& agent = agent_of(attachment);
  const Rectangle block{left, top, left + PixelBlock::kSide, top + PixelBlock::kSide};
  (block & screen_of(*pass_)).for_each_cell(1, 1, [&](u32 x, u32 y) {
    if (is_cleared(key_of(attachment, x, y)))
      agent.write(image.address + image.offset_of(x, y), image.texel_bytes(), texel.data());
  });
  agent.send();
}

bool Rop::is_idle(Unit& asker) {
  return holds_for(asker, to_resolve_.empty()) && colour.is_free(asker) && depth.is_free(asker);
}

}  // namespace warpline::arch::graphics
