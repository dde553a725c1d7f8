// One DRAM channel: a queue, banks with row buffers, and a data bus, behind a TLM-2.0 socket. It only takes time: see
// cache.h for where the bytes are.
#pragma once

#include "arch/memory/address_map.h"
#include "arch/memory/memory_bridge.h"
#include "arch/policies/dram_scheduler.h"

namespace warpline::arch {

class DramChannel : public Module, private tlm::tlm_fw_transport_if<>, private DramScheduler::Queue {
 public:
  DramChannel(const sc_core::sc_module_name& name, Island& island, const GpuConfig& config, const AddressMap& map,
              const TlmClock& clock, u32 index);

  tlm::tlm_target_socket<> socket{"socket"};

 private:
  struct Entry {
    tlm::tlm_generic_payload* read;  // none for a write, which was answered when it came
    Cycle arrival;
    u32 row;
    u8 bank, bursts;
  };
  struct Bank {
    u32 open_row = ~0U;
    Cycle row_ready = 0;  // for column commands
    Cycle closable = 0;
  };

  tlm::tlm_sync_enum nb_transport_fw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                     sc_core::sc_time& delay) override;
  void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) override;
  bool get_direct_mem_ptr(tlm::tlm_generic_payload&, tlm::tlm_dmi&) override { return false; }
  unsigned transport_dbg(tlm::tlm_generic_payload&) override { return 0; }
  size_t size() const override { return queue_.size(); }
  Outlook outlook(size_t index) const override;
  void tick() override;

  void enqueue(tlm::tlm_generic_payload& payload);
  void serve(const Entry& entry);
  Cycle row_ready(const Entry& entry) const;
  Cycle bus_ready(const Entry& entry) const {
    return (entry.read != nullptr) == reading_ ? now() : std::max(now(), bus_.free_at() + turnaround_);
  }
  void call_back(tlm::tlm_generic_payload& payload, tlm::tlm_phase phase, Cycle at);

  const DramConfig& config_;
  const AddressMap& map_;
  TlmClock clock_;
  Cycle activate_, precharge_, row_open_, turnaround_, refresh_interval_, refresh_;
  Throughput::Cost burst_cost_;
  Placement bank_placement_;
  std::unique_ptr<DramScheduler> scheduler_;

  std::vector<Entry> queue_;
  std::vector<Bank> banks_;
  Throughput bus_;
  bool reading_ = true;
  Cycle next_refresh_;
  tlm::tlm_generic_payload* held_ = nullptr;  // a request that found the queue full
};

}  // namespace warpline::arch
