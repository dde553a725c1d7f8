// A wave's memory instruction, from issue until its last request has its response.
#pragma once

#include "arch/core/lsu/lane_sorter.h"
#include "arch/core/wave.h"
#include "isa/exec/access.h"

namespace warpline::arch {

class LoadStoreUnit;

// The packet of a coalesced request.
struct LanePacket : Packet {
  CoalescedRequest lanes_request() const { return {lanes, segment, words, sectors, row, space}; }

  u8 row;
  isa::Space space;
  u64 lanes;
  SegmentData contents;  // what it writes, or what it reads from beyond the first-level cache
};

struct alignas(kHostLineBytes) MemoryInstruction final : Requester {
  void receive_response(Packet& packet, Cycle at) override;
  void host_prefetch_response(const Packet& packet) override;
  ByteMask byte_mask_of(const Packet& packet) const override;
  u32 execute_atomic(const Packet& packet, u8* segment) override;

  const isa::Access& any_warp() const { return *warps[warps[0] ? 0 : 1]; }

  // These are about the lanes of one request, whose bytes lie in `segment`.
  ByteMask bytes_of(const CoalescedRequest& request) const;
  void store(const CoalescedRequest& request, u8* segment) const;
  void load(const CoalescedRequest& request, const u8* segment) const;

  std::array<isa::Access*, 2> warps{};
  LoadStoreUnit* unit = nullptr;
  const DecodedInstruction* decoded = nullptr;
  Cycle ready = 0;
  u32 outstanding = 0;                 // requests, and one more while it is in its unit
  u32 latency = 0;                     // that the unit adds to the last response
  bool has_results = false;            // from the responses to its reads
  Priority policy = Priority::Normal;  // from createpolicy
  bool is_global_load = false;         // it is among l1.global_load_requests
  bool holds_sources = false;          // its wave waits for them to be read
  u8 scheduler = 0;

  // A store may outlast its wave, so only `has_results` or `holds_sources` lets that be used.
  Wave* wave = nullptr;
  const KernelContext* kernel = nullptr;
  Header header;
  u64 local_address = 0;
  u32 epoch = 0, copy_group = 0;
  Cycle issued = 0;
};

}  // namespace warpline::arch
