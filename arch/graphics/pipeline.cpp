#include "arch/graphics/pipeline.h"

#include <fmt/format.h>

#include "arch/cache/private_cache.h"
#include "arch/graphics/tile_unit.h"

namespace warpline::arch::graphics {
namespace {

class Units final : public Unit, public Pipeline {
 public:
  Units(const sc_core::sc_module_name& name, const GpuConfig& gpu, isa::GlobalMemory& memory, Dispatcher& dispatcher,
        std::span<MemoryPort* const> links)
      : Unit(name, dispatcher.partition()),
        gpu_(gpu),
        memory_(memory),
        dispatcher_(dispatcher),
        launcher_("wave_launcher", dispatcher, gpu.cores),
        geometry_("geometry", partition(), gpu) {
    for (u32 index = 0; index < links.size(); ++index)
      add(gates_, "gate", gpu.graphics_requester(index)).link(*links[index]);
    geometry_.launcher(launcher_);
    geometry_.memory.lower(add_cache(attribute_caches_, Level::Attribute, 0, *gates_[0]));
    for (u32 index = 0; index < gpu.back_ends(); ++index) add(rops_, "rop", gpu, index);
    for (u32 index = 0; index < (gpu.is_tiled() ? gpu.cores : gpu.raster.units); ++index)
      add(rasterisers_, "rasteriser", gpu, index).launcher(launcher_);
    gpu.is_tiled() ? wire_tiled() : wire_immediate();
  }

  isa::BlockExchange& exchange() override { return launcher_; }
  BlockFeed& feed() override { return launcher_; }
  Cycle finished_at() const override { return finished_at_; }

  void begin_pass(const Pass& pass, u32 waves_per_core, Cycle at, bool cache_actions) override {
    pass_ = &pass;
    phase_ = Phase::Geometry;
    coarse_depth_.reset();
    if (gpu_.raster.coarse_depth && pass.has_depth()) coarse_depth_.emplace(pass);
    launcher_.begin_pass(waves_per_core);
    geometry_.begin_pass(pass);
    for (const auto& cache : attribute_caches_) cache->before_launch(cache_actions);
    for (const auto& rasteriser : rasterisers_) rasteriser->begin_pass(pass, coarse_depth_ ? &*coarse_depth_ : nullptr);
    for (const auto& rop : rops_) rop->begin_pass(pass);
    if (tiler_) tiler_->begin_pass(pass, provide_heap(tiler_->heap_bytes(pass)));
    geometry_.wake(at);
    wake(at);
  }

  void flush() override {
    for (const auto& cache : rop_caches_) cache->flush_to_memory();
  }

 private:
  enum class Phase : u8 { Geometry, Fragments, Clears, WriteBacks, Done };
  template <class AnyModule>
  using Modules = std::vector<std::unique_ptr<AnyModule>>;

  template <class AnyModule>
  AnyModule& add(Modules<AnyModule>& modules, std::string_view kind, auto&&... arguments) {
    const std::string numbered = fmt::format("{}_{}", kind, modules.size());
    return *modules.emplace_back(std::make_unique<AnyModule>(numbered.c_str(), partition(), arguments...));
  }

  // Returns the port that leads there: the cache's, or the gate if the GPU has no such cache.
  MemoryPort& add_cache(Modules<PrivateCache>& caches, Level level, u32 instance, MemoryGate& gate) {
    if (!gpu_.cache(level).size_kib) return gate;
    PrivateCache& cache = add(caches, name_of(level), partition().environment(gpu_, instance), traits_of(gpu_, level),
                              memory_, no_listeners_);
    cache.lower(gate);
    return cache;
  }

  void wire_immediate() {
    for (const auto& rasteriser : rasterisers_) {
      geometry_.consumers(*rasteriser);
      for (const auto& rop : rops_) rasteriser->rops(*rop);
    }
    for (u32 index = 0; index < rops_.size(); ++index) {
      rops_[index]->colour.lower(add_cache(rop_caches_, Level::Colour, index, *gates_[index + 1]));
      rops_[index]->depth.lower(add_cache(rop_caches_, Level::Depth, index, *gates_[index + 1]));
    }
  }

  void wire_tiled() {
    tiler_ = std::make_unique<Tiler>("tiler", partition(), gpu_);
    tiler_->memory.lower(*gates_[0]);
    geometry_.consumers(*tiler_);
    for (u32 core = 0; core < gpu_.cores; ++core) {
      TileUnit& unit = add(tile_units_, "tile_unit", gpu_);
      unit.memory.lower(*gates_[core + 1]);
      unit.tiler(*tiler_);
      unit.rasteriser(*rasterisers_[core]);
      rasterisers_[core]->rops(*rops_[core]);
      rops_[core]->colour.lower(unit);
      rops_[core]->depth.lower(unit);
    }
  }

  u64 provide_heap(u64 bytes) {
    if (bytes <= heap_bytes_) return heap_;
    const u64 address = memory_.allocate(bytes, "the tiler's heap", kSegmentBytes, true).address;
    if (std::exchange(heap_bytes_, bytes)) memory_.free(heap_);
    return heap_ = address;
  }

  // Asks every one, so that each knows that it is awaited.
  bool all(const auto& modules, auto test) {
    return std::ranges::count_if(modules, [&](const auto& module) { return !(*module.*test)(*this); }) == 0;
  }

  void tick() override {
    if (phase_ == Phase::Geometry && geometry_.is_done(*this)) {
      if (tiler_ && !(tiler_->has_room(*this) && gates_[0]->is_idle(*this))) return;
      for (const auto& unit : tile_units_) unit->draw_tiles(*pass_);
      phase_ = Phase::Fragments;
    }
    if (phase_ == Phase::Fragments && all(tile_units_, &TileUnit::is_done) &&
        all(rasterisers_, &Rasteriser::has_finished)) {
      for (const auto& rop : rops_) rop->resolve_clears();
      phase_ = Phase::Clears;
    }
    if (phase_ == Phase::Clears && all(rops_, &Rop::is_idle)) {
      for (const auto& cache : rop_caches_) {
        if (pass_->barrier.flush_rops) cache->invalidate();
      }
      phase_ = Phase::WriteBacks;
    }
    if (phase_ == Phase::WriteBacks && all(gates_, &MemoryGate::is_idle)) {
      if (tiler_) tiler_->end_pass();
      phase_ = Phase::Done;
      finished_at_ = now() + 1;
      dispatcher_.end_feed();
    }
  }

  const GpuConfig& gpu_;
  isa::GlobalMemory& memory_;
  Dispatcher& dispatcher_;
  const L1Listeners no_listeners_;
  WaveLauncher launcher_;
  GeometryUnit geometry_;
  std::unique_ptr<Tiler> tiler_;
  Modules<MemoryGate> gates_;
  Modules<PrivateCache> attribute_caches_, rop_caches_;
  Modules<Rasteriser> rasterisers_;
  Modules<Rop> rops_;
  Modules<TileUnit> tile_units_;

  const Pass* pass_ = nullptr;
  Phase phase_ = Phase::Done;
  std::optional<CoarseDepth> coarse_depth_;
  u64 heap_ = 0, heap_bytes_ = 0;
  Cycle finished_at_ = 0;
};

}  // namespace

std::unique_ptr<Pipeline> Pipeline::make(const GpuConfig& gpu, isa::GlobalMemory& memory, Dispatcher& dispatcher,
                                         std::span<MemoryPort* const> links) {
  return std::make_unique<Units>("pipeline", gpu, memory, dispatcher, links);
}

}  // namespace warpline::arch::graphics
