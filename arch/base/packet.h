// A memory request, and the ports that carry it. Each one is answered, back along the way it came.
#pragma once

#include <cstring>
#include <systemc>

#include "arch/base/throughput.h"
#include "arch/observer.h"
#include "arch/policies/replacement.h"

namespace warpline::arch {

class Island;
struct Packet;

constexpr u32 kSectorsPerBlock = kMaxLineBytes / kSectorBytes;
using BlockData = std::array<u8, kMaxLineBytes>;

constexpr u32 count_sectors(SectorMask sectors) { return 0x4332322132212110 >> 4 * sectors & 15; }

inline ByteMask bytes_in(SectorMask sectors) {
  static constexpr std::array<u64, 4> kPairs{0, low_bits(32), ~low_bits(32), ~u64{0}};
  return ByteMask{kPairs[sectors >> 2]} << 64 | kPairs[sectors & 3];
}

inline u32 count_bytes(ByteMask bytes) {
  return std::popcount(static_cast<u64>(bytes)) + std::popcount(static_cast<u64>(bytes >> 64));
}

inline u32 sector_of(ByteMask bytes, u32 sector) { return static_cast<u32>(bytes >> kSectorBytes * sector); }

inline SectorMask sectors_touched(ByteMask bytes) {
  SectorMask sectors = 0;
  for (u32 sector = 0; sector < kSectorsPerBlock; ++sector) sectors |= (sector_of(bytes, sector) != 0) << sector;
  return sectors;
}

inline SectorMask sectors_covered(ByteMask bytes) { return ~sectors_touched(~bytes) & 0b1111; }

inline void copy_sectors(u8* to, const u8* from, SectorMask sectors) {
  for (const u32 sector : Bits<u32>(sectors)) {
    std::memcpy(to + sector * kSectorBytes, from + sector * kSectorBytes, kSectorBytes);
  }
}

inline void copy_bytes(u8* to, const u8* from, ByteMask bytes) {
  for (u32 sector = 0; sector < kSectorsPerBlock; ++sector, to += kSectorBytes, from += kSectorBytes) {
    const u32 chosen = sector_of(bytes, sector);
    if (chosen == ~0U) {
      std::memcpy(to, from, kSectorBytes);
    } else {
      for (const u32 byte : Bits(chosen)) to[byte] = from[byte];
    }
  }
}

inline void prefetch(const void* start, size_t bytes = 1) {
  for (size_t offset = 0; offset < bytes; offset += 64) __builtin_prefetch(static_cast<const char*>(start) + offset);
}

class Requester {
 public:
  // See Module::expect.
  virtual void expect_answer(const Packet&) {}
  // Called on the island `here`, which has the answer. It is ready at `at`: now, or later.
  virtual void complete(Packet& packet, Island& here, Cycle at) = 0;

 protected:
  ~Requester() = default;
};

// The requester of an atomic. The lanes' operands stay with it; its packets stand for different lanes.
struct LaneWork : Requester {
  const isa::Instruction* in = nullptr;
  std::array<isa::Access*, 2> warps{};

 protected:
  ~LaneWork() = default;
};

using LevelMask = u8;
constexpr LevelMask level_bit(Level level) { return 1 << static_cast<u32>(level); }
constexpr LevelMask kIncoherentLevels = level_bit(Level::L2) - 1;

// How a request wants to be cached.
struct alignas(4) Hints {
  LevelMask around;               // levels that a read passes by, and that a write does not allocate in
  u8 fetch_bytes;                 // the least that the L2 fetches
  Priority inner : 2, outer : 2;  // before the crossbar, and beyond it
  bool is_strong : 1;             // must see memory as it is when it arrives
  bool drops_line : 1;
  bool only_if_present : 1;  // a miss in a first-level cache takes no line
  bool is_shared_data : 1;   // in the global data share
};

// Packed into two lines of the host's cache: tens of thousands are in flight.
struct alignas(64) Packet : Request {
  Hints hints{};
  u8 cluster = 0;
  u8 depth = 0;
  u8 passes = 0;                             // that an atomic needs
  LevelMask found_in = 0;                    // the caches that had, or were fetching, any of the sectors
  SectorMask missing = 0;                    // that a waiting request still lacks
  SectorMask hits : 4 = 0, fetched : 4 = 0;  // in the first cache that was asked
  u8 row : 4 = 0;                            // of the access's data, that `lanes` refers to
  u8 space : 4 = 0;
  bool is_far : 1 = false;         // its home is in the other partition of the L2
  bool from_peer : 1 = false;      // ... and it has been passed on to there
  bool is_merged : 1 = false;      // with an earlier read, so it costs the L2 nothing
  bool after_acquire : 1 = false;  // the first from its cores since one of them emptied its L1
  Packet* next = nullptr;
  Cycle due = 0;       // in a queue
  u8* data = nullptr;  // the block that is written, or read into. A first-level cache lends its own line instead
  u64 lanes = 0;
  ByteMask bytes = 0;  // that are written, or needed
  std::array<Requester*, 6> route{};

  void start(const Request& request, ByteMask of_bytes, u8* block, Requester& requester) {
    static_cast<Request&>(*this) = request;
    hints = {};
    found_in = hits = fetched = 0;
    is_far = from_peer = is_merged = after_acquire = false;
    bytes = of_bytes;
    data = block;
    depth = 1;
    route[0] = &requester;
  }
  void return_through(Requester& requester) { route[depth++] = &requester; }
  void respond(Island& here, Cycle at) { route[--depth]->complete(*this, here, at); }

  u32 request_sectors() const { return operation == Operation::Read ? 0 : count_sectors(sectors); }
  u32 response_sectors() const { return operation == Operation::Write ? 0 : count_sectors(sectors); }
};
static_assert(sizeof(Packet) == 128);

inline u32 first_offset(const Request& request) { return kSectorBytes * std::countr_zero(request.sectors); }
inline u64 first_address(const Request& request) { return request.address + first_offset(request); }

constexpr Cycle kTaken = 0;

class MemoryPort : public virtual sc_core::sc_interface {
 public:
  struct Hit {
    const u8* block = nullptr;
    Cycle ready = 0;
    Level level = Level::L1;
  };

  // Returns kTaken, perhaps after answering; or when to try again; or kNever, until something on the island is freed.
  virtual Cycle offer(Packet& packet) = 0;
  // Nothing is taken before this cycle.
  virtual Cycle free_at() const { return 0; }
  // A short cut that needs no packet. If there is no `block`, nothing has happened and the read must be offered.
  virtual Hit read_if_present(const Request&, Hints) { return {}; }
  // Later reads must not be answered with what incoherent caches, from here down, hold now.
  virtual void invalidate() {}
  // This packet will soon be offered. See Module::expect.
  virtual void expect_request(const Packet&) {}
};

using MemoryOutput = sc_core::sc_port<MemoryPort>;

}  // namespace warpline::arch
