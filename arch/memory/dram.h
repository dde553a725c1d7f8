// One DRAM channel: a queue, banks with row buffers, and a data bus, behind a TLM-2.0 socket. It only takes time: see
// l2_slice.h for where the bytes are.
#pragma once

#include "arch/memory/address_map.h"
#include "arch/memory/memory_bridge.h"
#include "arch/policies/dram_scheduler.h"

namespace warpline::arch {

class DramChannel : public Module, private tlm::tlm_fw_transport_if<> {
 public:
  DramChannel(const sc_core::sc_module_name& name, ChipPartition& partition, const GpuConfig& config,
              const AddressMap& map, const TlmClock& clock, u32 index);

  tlm::tlm_target_socket<> socket{"socket"};

 private:
  using Queue = DramScheduler::Queue;

  tlm::tlm_sync_enum nb_transport_fw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                     sc_core::sc_time& delay) override;
  void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) override;
  bool get_direct_mem_ptr(tlm::tlm_generic_payload&, tlm::tlm_dmi&) override { return false; }
  unsigned transport_dbg(tlm::tlm_generic_payload&) override { return 0; }
  void tick() override;

  void enqueue(tlm::tlm_generic_payload& payload);
  void serve(size_t index, const Queue& queue);
  void call_back(tlm::tlm_generic_payload& payload, tlm::tlm_phase phase, Cycle at);

  const DramConfig& config_;
  const AddressMap& map_;
  TlmClock clock_;
  u32 activate_, precharge_;
  Cycle row_open_, turnaround_, refresh_interval_, refresh_;
  Throughput::Cost burst_cost_;
  Placement bank_placement_;
  std::unique_ptr<DramScheduler> scheduler_;

  std::pmr::vector<Queue::Request> queue_{&local_arena()};
  std::pmr::vector<tlm::tlm_generic_payload*> payloads_{&local_arena()};  // beside it; a write's is gone already
  std::pmr::vector<Queue::Bank> banks_;
  Resource bus_{counters()[Busy::DramBus]};
  bool reading_ = true;
  Cycle next_refresh_;
  tlm::tlm_generic_payload* held_ = nullptr;  // a request that found the queue full
};

}  // namespace warpline::arch
