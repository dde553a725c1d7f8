// A render back end: it tests depth and blends, for its part of the screen. Quads keep their order in each step, but
// read their pixels as they enter it, so that misses overlap.
#pragma once

#include <deque>
#include <unordered_map>

#include "arch/graphics/memory_agent.h"
#include "arch/graphics/quad.h"

namespace warpline::arch::graphics {

struct RoutedQuad;

// Where a quad came from.
class QuadSource {
 public:
  // For one that has passed the early depth test.
  virtual bool can_shade(Unit& asker) = 0;
  virtual void shade(RoutedQuad quad) = 0;
  // It has been rejected or written.
  virtual void retire(const RoutedQuad& quad) = 0;

 protected:
  ~QuadSource() = default;
};

struct RoutedQuad : Quad {
  QuadSource* source;
  u32* tile_work;  // counts it until it retires
};

class Rop final : public Unit {
 public:
  Rop(const sc_core::sc_module_name& name, ChipPartition& partition, const GpuConfig& gpu, u32 instance);

  MemoryAgent colour, depth;

  void begin_pass(const Pass& pass);
  bool has_room(Unit& asker, u32 step) { return holds_for(asker, queues_[step].size() < gpu_.rop.queue); }
  void take(u32 step, RoutedQuad quad);
  // After the last quad: writes the cleared pixels that nothing has drawn to.
  void resolve_clears();
  bool is_idle(Unit& asker);

 private:
  // A quad's pixels in one attachment, which all the entries for it share: one must see what those before it wrote.
  struct HeldPixels {
    u32 users = 0, known = 0;  // `known` is a mask of `texels`; the others come in `fetched`
    bool is_fetched = false;
    Transfer transfer;
    QuadTexels texels{}, fetched{};
  };
  struct Entry {
    RoutedQuad quad;
    RopStep step;
    HeldPixels* pixels;
  };

  void tick() override;
  bool advance(u32 step);
  void execute(u32 step, Entry& entry);
  void write_clear_block(u32 attachment, u32 left, u32 top);
  MemoryAgent& agent_of(u32 attachment) { return attachment < pass_->colour_count ? colour : depth; }
  u32 key_of(u32 attachment, u32 x, u32 y) const { return (attachment * quads_down_ + y / 2) * quads_across_ + x / 2; }
  bool is_cleared(u32 key) const { return !cleared_.empty() && cleared_[key]; }
  u32 pixels_on_screen(const Quad& quad) const;

  const GpuConfig& gpu_;
  u32 instance_;
  const Pass* pass_ = nullptr;
  u32 quads_across_ = 0, quads_down_ = 0;
  std::vector<std::deque<Entry>> queues_;  // by step
  std::unordered_map<u32, HeldPixels> held_;
  // In immediate mode a clear only marks the quads, on chip.
  std::vector<bool> cleared_;
  std::deque<std::array<u32, 3>> to_resolve_;  // attachments and blocks
  Resource depth_unit_{counters()[Busy::DepthUnits]}, colour_unit_{counters()[Busy::ColourUnits]};
  Throughput::Cost quad_cost_;
};

}  // namespace warpline::arch::graphics
