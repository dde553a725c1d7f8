// Builds the fixed units, and takes them through a pass.
//
//   immediate:  geometry -> rasterisers <-> back ends -> colour and depth caches -> links
//   tiled:      geometry -> tiler; then for each core: tile unit -> rasteriser <-> back end -> the unit's tile memory
#pragma once

#include "arch/dispatch/dispatcher.h"
#include "isa/exec/block_exchange.h"

namespace warpline::arch::graphics {

struct Pass;

class Pipeline {
 public:
  // `links` are GpuConfig::graphics_links(): the first is for geometry, and one is for each back end.
  static std::unique_ptr<Pipeline> make(const GpuConfig& gpu, isa::GlobalMemory& memory, Dispatcher& dispatcher,
                                        std::span<MemoryPort* const> links);
  virtual ~Pipeline() = default;

  // For the pass's launch.
  virtual isa::BlockExchange& exchange() = 0;
  virtual BlockFeed& feed() = 0;
  // The pass must last until the dispatcher's feed has ended.
  virtual void begin_pass(const Pass& pass, u32 waves_per_core, Cycle at, bool cache_actions) = 0;
  virtual Cycle finished_at() const = 0;
  // For the host, between passes: what the back ends hold goes to memory. It takes no time.
  virtual void flush() = 0;
};

}  // namespace warpline::arch::graphics
