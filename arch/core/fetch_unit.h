// Brings in the line that a wave's next instruction lies in, or that its constant operand does.
#pragma once

#include "arch/core/ports.h"
#include "arch/protocol/output_queue.h"

namespace warpline::arch {

class FetchUnit final : public Module, public FetchPort, private Requester {
 public:
  FetchUnit(const sc_core::sc_module_name& name, ChipPartition& partition, const CacheConfig& config, Client client);

  MemoryOutput cache{"cache"};
  SchedulerPorts schedulers{"schedulers"};

  ReadyCycle fetch(Wave& wave, u32 line) override;
  void invalidate() override { buffer_ = {}; }

 private:
  struct Fetch : Packet {
    Wave* wave;
  };

  void tick() override;
  void receive_response(Packet& packet, Cycle at) override;

  u32 line_bytes_, hit_latency_;
  Client client_;
  Stall reason_;
  std::array<u32, 16> buffer_{};  // the last few lines are at hand without asking the cache
  Pool<Fetch> fetches_{arena(), local_arena()};
  OutputQueue to_cache_{cache, local_arena()};
  const Packet* sending_ = nullptr;  // during `fetch`, so that a hit need not suspend the wave
  ReadyCycle sent_ready_;
};

}  // namespace warpline::arch
