// The part of a CPU's traffic that falls on one memory channel: reads of random lines, at a steady rate.
#pragma once

#include "arch/engine/pool.h"
#include "arch/memory/address_map.h"
#include "arch/protocol/module.h"

namespace warpline::arch {

class CpuTraffic : public Module, private Requester {
 public:
  CpuTraffic(const sc_core::sc_module_name& name, ChipPartition& partition, const GpuConfig& config,
             const AddressMap& map, u32 channel, u64 base);

  MemoryOutput lower{"lower"};

  // For the host, between rounds.
  void start(Cycle at);
  void stop() { running_ = false; }

 private:
  static constexpr u32 kMostOutstanding = 32;

  void tick() override;
  void receive_response(Packet& packet, Cycle at) override;

  std::optional<u64> next_address();

  const AddressMap& map_;
  u32 channel_;
  u64 base_;
  u32 line_bytes_;
  u64 line_count_;
  Throughput::Cost interval_;
  Throughput pace_;
  Pool<Packet> packets_{arena(), local_arena()};
  u64 draws_ = 0;
  u32 outstanding_ = 0;
  bool running_ = false;
};

}  // namespace warpline::arch
