// The L2's prefetcher for one group of cores. It lies before their link, where each warp's reads are still in order,
// and sends requests of its own to whichever slices the lines belong to.
#pragma once

#include "arch/cache/private_cache.h"

namespace warpline::arch {

class L2Prefetcher final : public Module, public MemoryPort, private Requester, private PrefetchTarget {
 public:
  L2Prefetcher(const sc_core::sc_module_name& name, ChipPartition& partition, const Environment& environment,
               const isa::GlobalMemory& memory)
      : Module(name, partition),
        memory_(memory),
        line_bytes_(environment.gpu().l2.line_bytes),
        policy_(Registry<Prefetcher>::make(environment.gpu().l2.prefetcher, environment.gpu().l2, environment)) {}

  MemoryOutput lower{"lower"};

  Cycle try_send(Packet& packet) override {
    const Request request = packet.request();
    cause_ = packet;
    const Cycle retry = lower->try_send(packet);
    const bool is_data = request.client == Client::Global || request.client == Client::Texture;
    if (retry == kAccepted && request.operation == Operation::Read && is_data)
      policy_->read({request, CacheAccess::Outcome::Miss}, *this);
    return retry;
  }
  void invalidate() override { lower->invalidate(); }

 private:
  bool prefetch(u64 address, SectorMask sectors) override {
    const u64 first = first_address(0, sectors) + address / kSegmentBytes * kSegmentBytes;
    sectors &= sectors_of_line(first, line_bytes_);
    if (!sectors || !may_prefetch(memory_, cause_.client, first)) return false;
    Packet& packet = packets_.take();
    packet.start(cause_, first / kSegmentBytes, sectors, *this);
    packet.origin = isa::kNowhere;
    packet.control = {.bypass = kIncoherentLevels, .is_prefetch = true};
    if (lower->try_send(packet) == kAccepted) return true;
    packets_.give_back(packet);
    return false;
  }
  void receive_response(Packet& packet, Cycle) override { packets_.give_back(packet); }

  const isa::GlobalMemory& memory_;
  u32 line_bytes_;
  std::unique_ptr<Prefetcher> policy_;
  Header cause_;
  Pool<Packet> packets_{arena(), local_arena()};
};

}  // namespace warpline::arch
