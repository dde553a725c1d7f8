// Builds the modules that a configuration describes, and wires them together.
//
//   core -> L1, texture, constant, instruction -> link   (one island for each group of cores that share these)
//        -> TLBs -> cluster constant -> mid-level -> merger -> crossbar port   (one for each cluster)
//        -> L2 slice [-> its twin] -> L3 -> TLM socket -> DRAM   (one for each channel)
#pragma once

#include "arch/base/engine.h"
#include "arch/core/core.h"
#include "arch/dispatcher.h"
#include "arch/gpu.h"
#include "arch/memory/cache.h"
#include "arch/memory/cpu_traffic.h"

namespace warpline::arch {

class Chip : public sc_core::sc_module {
 public:
  Chip(const sc_core::sc_module_name& name, const GpuConfig& config, isa::GlobalMemory& memory,
       const MemoryFactory& foreign_memory);
  ~Chip() override;

  // The newest value of a byte, for a core whose own accesses are complete.
  u8 peek(u32 core, u64 address) const;

  Engine engine;
  Dispatcher dispatcher;
  std::vector<Core*> cores;
  std::array<std::vector<Cache*>, kLevelCount> caches;
  std::vector<CpuTraffic*> cpus;

 private:
  template <class Object, class... Arguments>
  Object& own(Arguments&&... arguments) {
    auto object = std::make_shared<Object>(std::forward<Arguments>(arguments)...);
    owned_.push_back(object);
    return *object;
  }
  // Returns the port that leads there: the cache's, or `lower` if the GPU has no such cache.
  MemoryPort& add_cache(Level level, Island& island, MemoryPort& lower);
  void add_channel(u32 channel, const MemoryFactory& foreign_memory);
  void join_partitions();
  void add_cluster(u32 cluster);
  void add_core_group(u32 group, Module& cluster_entry);

  const GpuConfig& config_;
  isa::GlobalMemory& memory_;
  AddressMap map_;
  std::vector<Module*> slice_inlets_;
  Module* data_share_ = nullptr;
  u64 cpu_base_ = 0;
  std::vector<std::shared_ptr<void>> owned_;
};

}  // namespace warpline::arch
