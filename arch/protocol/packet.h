// A memory request on its way. Each gets a response, which goes back the way that the request came.
#pragma once

#include "arch/engine/host_prefetch.h"
#include "arch/engine/message.h"
#include "arch/policies/replacement.h"
#include "arch/protocol/masks.h"

namespace warpline::arch {

struct Packet;

// Who sent a packet, and gets it back.
class Requester {
 public:
  // The response is ready at `at`: now, or later.
  virtual void receive_response(Packet& packet, Cycle at) = 0;
  // Its response comes soon.
  virtual void host_prefetch_response(const Packet&) {}

  // A packet leaves the details of its lanes with its requester. The memory side asks for them, on any thread.
  // Of a byte-masked packet: the bytes that it means.
  virtual ByteMask byte_mask_of(const Packet&) const { return 0; }
  // Of an atomic: applies it to the segment's bytes, and returns the passes through the L2's ALU that this takes.
  virtual u32 execute_atomic(const Packet&, u8* /*segment*/) { return 0; }

 protected:
  ~Requester() = default;
};

using LevelMask = u8;
constexpr LevelMask level_bit(Level level) { return 1 << static_cast<u32>(level); }
constexpr LevelMask kIncoherentLevels = level_bit(Level::L2) - 1;

// How a request wants to be cached.
struct alignas(4) CacheControl {
  LevelMask bypass;               // levels that a read passes by, and that a write does not allocate in
  u8 fetch_bytes;                 // the least that the L2 fetches
  Priority inner : 2, outer : 2;  // before the interconnect, and beyond it
  bool is_strong : 1;             // must see memory as it is when it arrives
  bool invalidates_line : 1;
  bool no_allocate : 1;  // a miss in a first-level cache takes no line
  bool to_data_share : 1;
  bool to_host : 1;
  bool is_bulk : 1;       // the TMA's, whose response goes to shared memory and not into the L1
  bool is_prefetch : 1;   // a prefetcher wants the sectors in the L2, and the response carries none
  bool is_reduction : 1;  // an atomic whose result nobody wants
};

// Who asks, and for what. See Request.
struct Header {
  static constexpr u16 kNobody = 0xFFFF;

  Request request(u32 segment, SectorMask sectors) const {
    const auto widen = [](u16 number) { return number == kNobody ? isa::kNowhere : number; };
    return {u64{segment} * kSegmentBytes, sectors, operation, client, widen(core), origin, pc, widen(warp), launch};
  }

  Operation operation = Operation::Read;
  Client client = Client::Global;
  u16 core = kNobody, warp = kNobody, launch = 0;
  u32 pc = isa::kNowhere, origin = isa::kNowhere;
};

inline u64 first_address(u32 segment, SectorMask sectors) {
  return u64{segment} * kSegmentBytes + kSectorBytes * std::countr_zero(u32{sectors} | 16);
}

inline void host_prefetch_sectors(const u8* segment, SectorMask sectors) {
  host_prefetch(segment + first_address(0, sectors));
  host_prefetch(segment + size_t{kSectorBytes} * std::bit_width(u32{sectors} / 2));
}

// With eight bytes of its requester's own it fills one line of the host's cache: tens of thousands are in flight.
struct Packet : Header {
  // What happens to it on its way.
  struct Progress {
    u8 passes;                         // that an atomic needs
    LevelMask found_in;                // for observers: the caches that had, or were fetching, any of the sectors
    SectorMask hits : 4, fetched : 4;  // in the first-level cache
    bool from_remote : 1;              // it has been passed on to the other partition of the L2
    bool is_merged : 1;                // with an earlier read, so it costs the L2 little
    bool may_share_response : 1;       // it is merged, and the first of its core in its group
    bool after_acquire : 1;            // the first from its cores since one of them emptied its L1
    bool from_cluster_caches : 1;      // which its response must go back through
  };

  static Packet& in(const Message& message) { return *std::bit_cast<Packet*>(message.payload); }
  u64 as_payload() { return std::bit_cast<u64>(this); }

  void start(const Header& header, u32 of_segment, SectorMask of_sectors, Requester& from, u8* bytes = nullptr) {
    static_cast<Header&>(*this) = header;
    segment = of_segment;
    words = words_in(of_sectors);
    control = {};
    route = 0;
    requester = &from;
    data = bytes;
    progress = {};
    sectors = of_sectors;
    lane_count = 0;
    is_byte_masked = false;
  }

  u64 address() const { return u64{segment} * kSegmentBytes; }
  u64 first_address() const { return arch::first_address(segment, sectors); }
  u32 request_sectors() const { return operation == Operation::Read ? 0 : count_sectors(sectors); }
  u32 response_sectors() const {
    return operation == Operation::Write || control.is_prefetch || control.is_reduction ? 0 : count_sectors(sectors);
  }
  ByteMask bytes() const { return is_byte_masked ? requester->byte_mask_of(*this) : bytes_of_words(words); }
  bool covers_its_sectors() const { return is_byte_masked ? bytes() == bytes_in(sectors) : words == words_in(sectors); }
  // Whether it must say which bytes of its sectors it changes. One lane's atomic has its address for that.
  bool carries_mask() const {
    return operation != Operation::Read && (is_byte_masked || words != words_in(sectors)) &&
           (operation == Operation::Write || lane_count > 1);
  }
  void write_to(u8* target) const {
    is_byte_masked ? copy_bytes(target, data, bytes()) : copy_words(target, data, words);
  }
  Request request() const { return Header::request(segment, sectors); }

  u32 segment = 0;     // the address, in segments
  WordMask words = 0;  // that are written, or needed
  CacheControl control{};
  u32 route = 0;  // a stack of waypoints, a byte each
  Requester* requester = nullptr;
  // The segment that is written, or read into; none if only the time matters. A first-level cache responds by pointing
  // it at its own line, which lasts for that call.
  u8* data = nullptr;
  Progress progress{};
  SectorMask sectors = 0;
  u8 lane_count : 7 = 0;            // of a core's own request
  bool is_byte_masked : 1 = false;  // not all bytes of its words are meant
};
static_assert(sizeof(Packet) + sizeof(u64) == kHostLineBytes);

}  // namespace warpline::arch
