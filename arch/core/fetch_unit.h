// Brings in the line that a wave's next instruction lies in, or that its constant operand does.
#pragma once

#include "arch/base/island.h"
#include "arch/base/pool.h"
#include "arch/core/wave.h"

namespace warpline::arch {

class FetchUnit final : public Part, private Requester {
 public:
  FetchUnit(Island& island, const CacheConfig& cache, Client client, u32 core);

  MemoryPort* cache = nullptr;

  // The last few lines are at hand without asking the cache.
  bool holds(u32 line) const { return buffer_[line % buffer_.size()] == line; }
  // When the wave can go on. If that is pending, the wave will be resumed, with `line` held.
  Stamp fetch(Wave& wave, u32 line);
  void forget() { buffer_ = {}; }

 private:
  void tick() override;
  void complete(Packet& packet, Cycle at) override;

  u32 line_bytes_, hit_latency_, core_;
  Client client_;
  Stall reason_;
  std::array<u32, 16> buffer_{};
  Pool<Packet> fetches_{arena()};
  Chain<Packet> refused_;
  const Packet* asking_ = nullptr;  // while it is being offered
  Stamp answer_;
};

}  // namespace warpline::arch
