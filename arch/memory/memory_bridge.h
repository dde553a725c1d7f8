// Where the memory side ends: packets become TLM-2.0 transactions.
#pragma once

#include <tlm_utils/peq_with_get.h>

#include <map>
#include <tlm>

#include "arch/engine/pool.h"
#include "arch/protocol/module.h"
#include "isa/exec/global_memory.h"

namespace warpline::arch {

// Converts between cycles and the delays that TLM annotates, which count from SystemC's time.
class TlmClock {
 public:
  explicit TlmClock(const sc_core::sc_time& period)
      : period_(period.value()), tick_(sc_core::sc_time::from_value(1)), kernel_(sc_core::sc_get_curr_simcontext()) {}

  sc_core::sc_time delay_until(Cycle cycle) const {
    return tick_ * static_cast<double>(cycle * period_ - std::min<u64>(cycle * period_, kernel_->time_stamp().value()));
  }
  Cycle cycle_after(const sc_core::sc_time& delay) const {
    return divide_up(kernel_->time_stamp().value() + delay.value(), period_);
  }

 private:
  u64 period_;
  sc_core::sc_time tick_;
  const sc_core::sc_simcontext* kernel_;
};

class MemoryBridge : public Module,
                     public MemoryPort,
                     private tlm::tlm_bw_transport_if<>,
                     private tlm::tlm_mm_interface {
 public:
  // A foreign memory has processes of its own, which run between rounds.
  MemoryBridge(const sc_core::sc_module_name& name, ChipPartition& partition, const TlmClock& clock,
               isa::GlobalMemory& storage, u32 channel, bool is_foreign);

  tlm::tlm_initiator_socket<> socket{"socket"};

  Cycle try_send(Packet& packet) override;

 private:
  SC_HAS_PROCESS(MemoryBridge);

  struct Contents {
    SegmentData data, enables;
  };
  struct Transaction : tlm::tlm_generic_payload {
    Packet* packet = nullptr;
    Contents* contents = nullptr;
  };

  tlm::tlm_sync_enum nb_transport_bw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                     sc_core::sc_time& delay) override;
  void invalidate_direct_mem_ptr(sc_dt::uint64, sc_dt::uint64) override {}
  void free(tlm::tlm_generic_payload* payload) override;
  void tick() override;

  Transaction& describe(Packet& packet);
  void end_responses();
  void finish(Transaction& transaction, Cycle at);

  TlmClock clock_;
  isa::GlobalMemory& storage_;
  u32 channel_;
  bool is_foreign_;
  Pool<Transaction> transactions_{local_arena(), local_arena()};
  Contents* unread_ = nullptr;               // for all transactions of our own DRAM, which only takes time
  const Transaction* requesting_ = nullptr;  // the base protocol allows one request at a time
  Cycle next_request_ = 0;
  u32 outstanding_ = 0;
  std::multimap<Cycle, Packet*> foreign_responses_;
  std::optional<tlm_utils::peq_with_get<Transaction>> responses_to_end_;
};

}  // namespace warpline::arch
