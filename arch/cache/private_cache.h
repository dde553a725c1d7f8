// A cache before the interconnect: an L1, or a texture, constant, instruction or mid-level cache. It holds bytes of its
// own, which other cores' stores do not reach, so they go stale.
#pragma once

#include "arch/cache/cache.h"
#include "arch/cache/line_data.h"
#include "arch/policies/bypass.h"
#include "arch/policies/prefetcher.h"

namespace warpline::arch {

class PrivateCache final : public Cache, private Waypoint, private PrefetchTarget {
 public:
  // `listeners` are those of `environment`, if this is an L1.
  PrivateCache(const sc_core::sc_module_name& name, ChipPartition& partition, const Environment& environment,
               const CacheTraits& traits, isa::GlobalMemory& memory, const L1Listeners& listeners);

  Cycle try_send(Packet& packet) override;
  void invalidate() override;
  void host_prefetch_request(u32 segment, SectorMask sectors) override;

  // For the host, between rounds or launches. These take no time.
  void resize(u64 bytes);
  // Fills the lines of these addresses from memory, as far as they fit.
  void preload(u64 address, u64 bytes);
  void flush_to_memory();
  // This byte, if it is dirty here or on its way down from here.
  std::optional<u8> peek(u64 address);

 private:
  using Outcome = CacheAccess::Outcome;

  Cycle read(Packet& packet, Lookup& where);
  Cycle write(Packet& packet, Lookup& where);
  Cycle bypass(Packet& packet, const Lookup& where);
  bool must_bypass(const Packet& packet, const Lookup& where) const;
  bool policy_bypasses(const Request& request, const Lookup& where) const;
  Shortage claim(const Request& request, Priority priority, Lookup& where, bool needs_mshr);
  void fetch(const Header& cause, CacheControl control, const Lookup& where, SectorMask sectors);
  void finish_fill(Fill& fill);
  void evict(Slot slot, LineEvent::Change why = LineEvent::Change::Invalidated);
  void write_back(Slot slot, u32 tag);
  ByteMask dirty_bytes(Slot slot);
  const Request* owner_of(const Lookup& where);
  void tell_listeners(const CacheAccess& access) const;

  Lookup look_up(u32 tag) const override { return find(tags_.set_for(tag), tag); }
  void replace(Slot slot) override;
  void receive_fill(Fill& fill, Cycle at) override;
  void respond_from(Slot slot, Packet& packet) override;
  const u8* bytes_at(Slot slot) override { return data_.at(slot); }
  void pass_back(Packet& packet, Cycle at) override { respond(packet, at + latency_); }
  bool prefetch(u64 address, SectorMask sectors) override;
  void tick() override;
  void host_prefetch_response(const Packet& packet) override;

  // A request whose set the host is fetching.
  struct Announced {
    Cycle at = kNever;
    u32 set = 0, tag = 0;
    SectorMask sectors = 0;
  };

  std::array<Announced, 4> announced_;
  u32 announcements_ = 0;
  LineData data_;
  const L1Listeners& listeners_;
  bool write_evicts_;
  std::unique_ptr<Bypass> bypass_;
  std::vector<std::unique_ptr<Prefetcher>> prefetchers_;
  // Of the read that the prefetchers are being told of.
  Header prefetch_cause_;
  CacheControl prefetch_control_{};
  WayTable<Request> owners_;                                // only if anything listens
  Pool<SegmentData> fill_buffers_{arena(), local_arena()};  // for lines that are partly written
};

// Whether a prefetcher may fetch this address for a read by `client`.
bool may_prefetch(const isa::GlobalMemory& memory, Client client, u64 address);

}  // namespace warpline::arch
