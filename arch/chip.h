// Builds the modules that a configuration describes, and wires them together.
//
//   core -> L1, texture, constant, instruction -> link         a partition for each group of cores that share these
//        [-> cluster constant -> mid-level]                    ... for each cluster's caches
//        -> TLBs, request port; and back by a response port    ... for each of a cluster's ports
//        -> input queue -> L2 slice [-> its counterpart]
//        [-> L3] -> bridge -> DRAM                             ... for each channel, with its counterpart
#pragma once

#include "arch/cache/l2_slice.h"
#include "arch/cache/private_cache.h"
#include "arch/cache/untimed_traffic.h"
#include "arch/core/core.h"
#include "arch/dispatch/dispatcher.h"
#include "arch/engine/engine.h"
#include "arch/gpu.h"
#include "arch/graphics/pipeline.h"
#include "arch/interconnect/core_network.h"
#include "arch/interconnect/ports.h"
#include "arch/memory/cpu_traffic.h"

namespace warpline::arch {

class InputQueue;

class Chip : public sc_core::sc_module {
 public:
  Chip(const sc_core::sc_module_name& name, const GpuConfig& config, isa::GlobalMemory& memory,
       const MemoryFactory& foreign_memory, bool draws = false);
  ~Chip() override;

  // A core is built when a launch first has a block for it, so that idle ones cost nothing.
  void add_cores_up_to(u32 count);

  // By instance.
  std::span<PrivateCache* const> private_caches(Level level) const {
    return private_caches_[static_cast<size_t>(level)];
  }
  // The newest value of a byte, for a core whose own accesses are complete.
  u8 peek(u32 core, u64 address) const;
  UntimedTraffic& untimed_traffic() { return untimed_traffic_; }
  // Adds up and clears the partitions' counters, but for those of the launches that are still running.
  Counters take_counters(std::span<const u16> running);

  Observers observers;
  Engine engine;

 private:
  std::vector<ChipPartition*> partitions_;

 public:
  Dispatcher dispatcher;
  std::vector<Core*> cores;
  std::vector<L2Slice*> l2_slices, l3_slices;
  std::vector<CpuTraffic*> cpus;
  graphics::Pipeline* pipeline = nullptr;  // only if it was built to draw

 private:
  // What its groups of cores are joined to.
  struct Cluster {
    sc_core::sc_module* section;
    Link::Ends ends;
    std::vector<ResponseRouter*> routers;
  };
  // A cluster's end of the interconnect, in one direction.
  struct Network {
    ChipPartition* partition = nullptr;
    Interconnect* topology = nullptr;
  };

  template <class Object, class... Arguments>
  Object& own(ChipPartition& partition, Arguments&&... arguments) {
    auto object = partition.make<Object>(std::forward<Arguments>(arguments)...);
    owned_.push_back(object);
    return *object;
  }
  template <class AnyModule, class... Arguments>
  AnyModule& add(const std::string& name, ChipPartition& partition, Arguments&&... arguments) {
    return own<AnyModule>(partition, name.c_str(), partition, std::forward<Arguments>(arguments)...);
  }
  ChipPartition& add_partition(Stage stage);
  sc_core::sc_module& add_section(const std::string& name);
  void join_network(Network& network, Stage stage, u32 cluster);
  InputQueue& add_input_queue(const std::string& name, ChipPartition& partition, u32 node, u32 sources);
  // Returns the port that leads there: the cache's, or `lower` if the GPU has no such cache.
  MemoryPort& add_private_cache(Level level, u32 instance, ChipPartition& partition, MemoryPort& lower,
                                L1Listeners* listeners = nullptr);
  L2Slice& add_slice(Level level, u32 instance, ChipPartition& partition, MemoryPort& lower);
  void add_channel(u32 channel, ChipPartition& partition, const MemoryFactory& foreign_memory);
  void join_l2_partitions();
  void add_cluster(u32 number);
  void add_cluster_caches(Cluster& cluster, u32 number);
  void add_core_group(u32 group);
  void add_graphics();

  CoreNetwork core_network_;
  const GpuConfig& config_;
  isa::GlobalMemory& memory_;
  bool draws_;
  AddressMap map_;
  UntimedTraffic untimed_traffic_{config_.l2, map_, l2_slices, l3_slices};
  std::vector<u8> cluster_of_core_;
  std::vector<Cluster> clusters_;
  Network requests_, responses_;  // those of the last cluster
  std::vector<ChipPartition*> partition_of_group_;
  std::vector<ResponsePort*> response_ports_;
  std::array<std::vector<PrivateCache*>, kLevelCount> private_caches_;
  std::vector<Component*> slice_queues_;
  Component* data_share_queue_ = nullptr;
  Component* host_bus_queue_ = nullptr;
  const L1Listeners no_listeners_;
  u64 cpu_base_ = 0;
  std::vector<std::unique_ptr<sc_core::sc_module>> sections_;
  std::vector<std::shared_ptr<void>> owned_;
};

}  // namespace warpline::arch
