#include "arch/graphics/rasteriser.h"

namespace warpline::arch::graphics {
namespace {

bool has_late_depth(const Draw& draw) { return draw.depth_order >= DepthOrder::EarlyTestLateWrite; }

}  // namespace

Rasteriser::Rasteriser(const sc_core::sc_module_name& name, ChipPartition& partition, const GpuConfig& gpu,
                       u32 instance)
    : Unit(name, partition),
      gpu_(gpu),
      instance_(instance),
      triangle_cost_(Throughput::cost_of(1 / gpu.raster.triangles_per_cycle)),
      quad_cost_(Throughput::cost_of(4 / gpu.raster.pixels_per_cycle)) {}

void Rasteriser::begin_pass(const Pass& pass, CoarseDepth* coarse_depth) {
  pass_ = &pass;
  coarse_depth_ = coarse_depth;
  last_draw_ = nullptr;
  // A tile must not wait for the next one to fill its last wave.
  has_all_triangles_ = gpu_.is_tiled();
}

void Rasteriser::take(const TrianglePointer& triangle, const Rectangle& within, u32& work) {
  ++work;
  jobs_.push_back({triangle, within, &work});
  if (jobs_.size() == 1) wake(now() + 1);
}

bool Rasteriser::has_finished(Unit& asker) {
  if (!std::exchange(has_all_triangles_, true)) wake();
  return holds_for(asker, work_ == 0);
}

void Rasteriser::tick() {
  send_shaded_quads();
  while ((current_ || start_triangle()) && send_quads()) {
    finish_work(*current_->work);
    current_.reset();
  }
  const bool is_starved = is_draining_ || (has_all_triangles_ && jobs_.empty() && !current_);
  if (is_starved && in_early_test_ == 0) close_wave();
}

bool Rasteriser::start_triangle() {
  if (jobs_.empty() || !has_come(setup_.free_at())) return false;
  const Triangle& triangle = *jobs_.front().triangle;
  const Draw& draw = triangle.draw();
  // An early test must not overtake an earlier draw's late ones.
  const bool tests_early = RopStep(RopStep::kEarlyDepth, draw, *pass_).is_used();
  is_draining_ = tests_early && &draw != last_draw_ && with_late_depth_ > 0;
  if (is_draining_) return false;
  last_draw_ = &draw;
  const bool is_tiled = gpu_.is_tiled();
  triangle.scan(jobs_.front().within, is_tiled ? 0 : instance_, is_tiled ? 1 : gpu_.raster.units, blocks_);
  if (!blocks_.empty()) setup_.reserve(now(), triangle_cost_);
  std::erase_if(blocks_, [&](const PixelBlock& block) {
    counters()[Counter::Fragments] += std::popcount(block.coverage);
    if (!coarse_depth_ || !coarse_depth_->rejects(triangle, block)) return false;
    counters()[Counter::CoarseRejected] += std::popcount(block.coverage);
    scanner_.reserve(now(), quad_cost_);
    return true;
  });
  std::ranges::reverse(blocks_);
  current_ = std::move(jobs_.front());
  jobs_.pop_front();
  wake_waiters();
  return true;
}

// Returns whether the triangle has none left.
bool Rasteriser::send_quads() {
  while (!blocks_.empty()) {
    PixelBlock& block = blocks_.back();
    Rop& rop = rop_at(block.x, block.y);
    if (!has_come(scanner_.free_at()) || !rop.has_room(*this, RopStep::kEarlyDepth)) return false;
    scanner_.reserve(now(), quad_cost_);
    const u32 index = std::countr_zero(block.coverage) / 4;
    ++*current_->work;
    ++in_early_test_;
    with_late_depth_ += has_late_depth(*last_draw_);
    rop.take(RopStep::kEarlyDepth, {{current_->triangle, block, index}, this, current_->work});
    block.coverage &= ~(u64{15} << 4 * index);
    if (!block.coverage) blocks_.pop_back();
  }
  return true;
}

// There is room for the results of twice the waves that its share of the cores can run.
bool Rasteriser::can_shade(Unit& asker) {
  const u32 cores = gpu_.is_tiled() ? 1 : divide_up(gpu_.cores, gpu_.raster.units);
  return holds_for(asker, waves_.size() < size_t{2} * cores * launcher->waves_per_core());
}

void Rasteriser::shade(RoutedQuad quad) {
  if (--in_early_test_ == 0) wake();
  if (!quad.coverage || !quad.draw->fragment) return retire(quad);
  if (open_.wave && &open_.wave->draw != quad.draw) close_wave();
  if (!open_.wave) open_.wave = std::make_shared<ShaderWave>(*quad.draw, *quad.draw->fragment, wave_lanes(gpu_));
  ++counters()[Counter::QuadsShaded];
  counters()[Counter::FragmentsShaded] += std::popcount(quad.coverage);
  quad.join(open_.wave);
  open_.quads.push_back(std::move(quad));
  if (open_.wave->is_full()) close_wave();
}

void Rasteriser::close_wave() {
  if (!open_.wave) return;
  launcher->shade_fragments(open_.wave, *this, gpu_.is_tiled() ? instance_ : WaveLauncher::kAnyCore);
  waves_.push_back(std::exchange(open_, {}));
}

void Rasteriser::send_shaded_quads() {
  for (; !waves_.empty() && waves_.front().wave->is_shaded; waves_.pop_front(), wake_waiters()) {
    for (std::deque<RoutedQuad>& quads = waves_.front().quads; !quads.empty(); quads.pop_front()) {
      RoutedQuad& quad = quads.front();
      Rop& rop = rop_at(quad.x, quad.y);
      if (!rop.has_room(*this, RopStep::kLateDepth)) return;
      quad.take_results();
      quad.coverage ? rop.take(RopStep::kLateDepth, std::move(quad)) : retire(quad);
    }
  }
}

void Rasteriser::retire(const RoutedQuad& quad) {
  if (has_late_depth(*quad.draw) && --with_late_depth_ == 0) wake();
  finish_work(*quad.tile_work);
}

void Rasteriser::finish_work(u32& work) {
  if (--work == 0) wake_waiters();
}

}  // namespace warpline::arch::graphics
