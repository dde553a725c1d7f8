#include "arch/graphics/functional.h"

#include "arch/graphics/quad.h"
#include "arch/graphics/vertex_batcher.h"
#include "isa/exec/functional.h"

namespace warpline::arch::graphics {
namespace {

class FunctionalPass final : private isa::BlockExchange {
 public:
  FunctionalPass(const Pass& pass, isa::Launch launch, const GpuConfig& gpu)
      : pass_(pass), launch_(std::move(launch)), gpu_(gpu), memory_(*launch_.memory) {
    launch_.progress = nullptr;
  }

  u64 run() {
    for (const Attachment& attachment : pass_.attachments) {
      if (attachment.load == Attachment::Load::Clear) clear(attachment);
    }
    for (const Draw& each : pass_.draws) draw(each);
    return instructions_;
  }

 private:
  // Triangles, or quads, that are shaded in one go.
  static constexpr size_t kAtOnce = 4096;

  void clear(const Attachment& attachment) {
    const isa::Texture& image = attachment.image;
    const Texel texel = encode(attachment.clear, image);
    screen_of(pass_).for_each_cell(1, 1, [&](u32 x, u32 y) {
      std::memcpy(memory_.host(image.address + image.offset_of(x, y)), texel.data(), image.texel_bytes());
    });
  }

  void draw(const Draw& draw) {
    VertexBatcher batcher(gpu_);
    std::vector<Corners> triangles;
    for (u32 number = 0; number < draw.triangles; ++number) {
      const u8* indices = draw.indices ? memory_.host(address_of_indices(draw, number)) : nullptr;
      triangles.push_back(batcher.add_triangle(draw, number, indices));
      if (triangles.size() < kAtOnce && number + 1 < draw.triangles) continue;
      batcher.close_wave();
      waves_ = std::exchange(batcher.closed, {});
      for (const WavePointer& wave : waves_) {
        for_each_attribute(*wave,
                           [&](u64 address, u32 bytes, u32* into) { std::memcpy(into, memory_.host(address), bytes); });
      }
      run_waves();
      for (const Corners& corners : std::exchange(triangles, {})) {
        for (const TrianglePointer& piece : set_up(corners, pass_)) rasterise(piece);
      }
      finish_quads();
    }
  }

  void rasterise(const TrianglePointer& triangle) {
    std::vector<PixelBlock> blocks;
    triangle->scan(screen_of(pass_), 0, 1, blocks);
    for (const PixelBlock& block : blocks) {
      for (u32 index = 0; index < 16; ++index) {
        Quad quad(triangle, block, index);
        take_step(RopStep::kEarlyDepth, quad);
        if (!quad.coverage || !quad.draw->fragment) continue;
        if (waves_.empty() || waves_.back()->is_full())
          waves_.push_back(std::make_shared<ShaderWave>(*quad.draw, *quad.draw->fragment, wave_lanes(gpu_)));
        quad.join(waves_.back());
        quads_.push_back(std::move(quad));
        if (quads_.size() == kAtOnce) finish_quads();
      }
    }
  }

  void finish_quads() {
    run_waves();
    for (Quad& quad : quads_) {
      quad.take_results();
      for (u32 step = RopStep::kLateDepth; step < RopStep::count(pass_); ++step) take_step(step, quad);
    }
    quads_.clear();
  }

  void take_step(u32 number, Quad& quad) {
    const RopStep step(number, *quad.draw, pass_);
    if (!step.is_used()) return;
    const isa::Texture& image = pass_.attachments[step.attachment].image;
    const auto stored = [&](u32 pixel) { return memory_.host(quad.address_of(pixel, image)); };
    QuadTexels texels{};
    for (const u32 pixel : Bits(quad.coverage)) std::memcpy(texels[pixel].data(), stored(pixel), image.texel_bytes());
    step.apply(quad, texels, pass_);
    for (const u32 pixel : Bits(quad.coverage)) std::memcpy(stored(pixel), texels[pixel].data(), image.texel_bytes());
  }

  void run_waves() {
    launch_.grid = {static_cast<u32>(waves_.size()), 1, 1};
    if (!waves_.empty()) instructions_ += isa::run_functional(launch_, {.exchange = this}).instructions;
    waves_.clear();
  }

  void block_starts(isa::Block& block) override { waves_[block.number]->copy_to(block); }
  void block_ends(const isa::Block& block) override { waves_[block.number]->copy_from(block); }

  const Pass& pass_;
  isa::Launch launch_;
  const GpuConfig& gpu_;
  isa::GlobalMemory& memory_;
  std::deque<WavePointer> waves_;
  std::vector<Quad> quads_;
  u64 instructions_ = 0;
};

}  // namespace

u64 draw_functional(const Pass& pass, const isa::Launch& launch, const GpuConfig& gpu) {
  return FunctionalPass(pass, launch, gpu).run();
}

}  // namespace warpline::arch::graphics
