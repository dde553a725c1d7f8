// Builds the modules that a configuration describes, and wires them together.
//
//   core -> L1, texture, constant, instruction -> link      an island for each group of cores that share these
//        [-> cluster constant -> mid-level]                 ... for each cluster's caches
//        -> TLBs, request port; and back by a response port ... for each of a cluster's ports
//        -> inlet -> L2 slice [-> its twin] -> L3 -> DRAM   ... for each channel, with its twin
#pragma once

#include "arch/base/engine.h"
#include "arch/core/core.h"
#include "arch/dispatcher.h"
#include "arch/gpu.h"
#include "arch/memory/cache.h"
#include "arch/memory/cpu_traffic.h"
#include "arch/memory/crossbar.h"
#include "arch/memory/inlet.h"

namespace warpline::arch {

class Chip : public sc_core::sc_module {
 public:
  Chip(const sc_core::sc_module_name& name, const GpuConfig& config, isa::GlobalMemory& memory,
       const MemoryFactory& foreign_memory);
  ~Chip() override;

  // A core is built when a launch first has a block for it, so that idle ones cost nothing.
  bool has_cores_for(u64 blocks) const { return cores.size() >= cores_for(blocks); }
  void add_cores_for(u64 blocks);

  // The newest value of a byte, for a core whose own accesses are complete.
  u8 peek(u32 core, u64 address) const;

  void begin_borrowing();
  void stop_borrowing(BlockRange blocks);

  Engine engine;
  Dispatcher dispatcher;
  std::vector<Core*> cores;
  std::array<std::vector<Cache*>, kLevelCount> caches;  // by instance
  std::vector<CpuTraffic*> cpus;

 private:
  using Outlets = std::vector<Waypoint*>;
  // What its groups of cores are joined to.
  struct Cluster {
    sc_core::sc_module* section;
    Link::Ends ends;
    std::vector<FarEnds*> answering;
  };

  template <class Object, class... Arguments>
  Object& own(Island& island, Arguments&&... arguments) {
    auto object = island.make<Object>(std::forward<Arguments>(arguments)...);
    owned_.push_back(object);
    return *object;
  }
  template <class AnyModule, class... Arguments>
  AnyModule& add(const std::string& name, Island& island, Arguments&&... arguments) {
    return own<AnyModule>(island, name.c_str(), island, std::forward<Arguments>(arguments)...);
  }
  sc_core::sc_module& add_section(const std::string& name);
  Outlets add_outlets(Island& island);
  // Returns the port that leads there: the cache's, or `lower` if the GPU has no such cache.
  MemoryPort& add_cache(Level level, u32 instance, Island& island, MemoryPort& lower);
  void add_channel(u32 channel, Island& island, const Outlets& outlets, const MemoryFactory& foreign_memory);
  void join_partitions();
  void add_cluster(u32 number);
  u32 cores_for(u64 blocks) const;
  void add_core_group(u32 group);

  const GpuConfig& config_;
  isa::GlobalMemory& memory_;
  AddressMap map_;
  std::vector<Cluster> clusters_;
  std::vector<Island*> island_of_group_;
  std::vector<ResponsePort*> response_ports_;
  std::vector<Inlet*> slice_inlets_;
  std::vector<BlockRange> recalled_;  // since the last launch began
  Part* data_share_ = nullptr;
  u64 cpu_base_ = 0;
  std::vector<std::unique_ptr<sc_core::sc_module>> sections_;
  std::vector<std::shared_ptr<void>> owned_;
};

}  // namespace warpline::arch
