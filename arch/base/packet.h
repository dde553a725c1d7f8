// A memory request with its bytes, and the ports that carry it. Each one is answered, back along the way it came.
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

// Prefetching on the host goes in two stages, since the first finds out where the second must look.
enum class Warming : u8 { First, Second };

class Requester {
 public:
  // See Module::expect.
  virtual void expect_answer(const Packet&, u32 /*depth*/, Warming) {}
  // Called on the island `here`, which has the answer. It is ready at `at`: now, or a little later.
  virtual void complete(Packet& packet, Island& here, Cycle at) = 0;

 protected:
  ~Requester() = default;
};

using LevelMask = u8;
constexpr LevelMask level_bit(Level level) { return 1 << static_cast<u32>(level); }
constexpr LevelMask kIncoherentLevels = level_bit(Level::L2) - 1;

// How a request wants to be cached.
struct Hints {
  LevelMask around = 0;  // levels that a read passes by, and that a write does not allocate in
  Priority inner = Priority::Normal, outer = Priority::Normal;  // before the crossbar, and beyond it
  u8 fetch_bytes = 0;                                           // the least that the L2 fetches
  bool is_strong = false;                                       // must see memory as it is when the request arrives
  bool drops_line = false;
  bool only_if_present = false;  // a miss in a first-level cache takes no line
};

// The lanes that an atomic packet stands for. Their operands stay at the core; packets touch different lanes.
struct AtomicWork {
  const isa::Instruction* in = nullptr;
  std::array<isa::Access*, 2> warps{};
};

// Its first two lines of host cache hold all that the hops of its journey touch.
struct alignas(64) Packet : Request {
  Hints hints;
  u8 cluster = 0;
  u8 depth = 0;
  bool is_shared_data = false;  // in the global data share
  bool from_peer = false;
  SectorMask missing = 0;            // that a waiting read still lacks
  SectorMask hits = 0, fetched = 0;  // in the first cache that was asked
  std::optional<Level> answered_by;
  bool has_kept = false;
  Packet* next = nullptr;
  ByteMask bytes = 0;  // that are written, or needed
  std::array<Requester*, 6> route{};
  void* owner = nullptr;  // what the requester needs when the answer comes
  Cycle not_before = 0;   // the requester's last acquire: older copies will not do
  BlockData data;
  u64 lanes = 0;
  u8 row = 0;         // of the access's data, that `lanes` refers to
  ByteMask kept = 0;  // bytes that a waiting read already has, which are newer than the fill's

  void start(const Request& request, Requester& requester) {
    static_cast<Request&>(*this) = request;
    hints = {};
    hits = fetched = 0;
    answered_by.reset();
    is_shared_data = from_peer = false;
    not_before = 0;
    depth = 0;
    return_through(requester);
  }
  void prefetch() const {
    for (size_t offset = 0; offset < sizeof(Packet); offset += 64)
      __builtin_prefetch(reinterpret_cast<const char*>(this) + offset, 1);
  }
  void prefetch_data() const { __builtin_prefetch(&data[kSectorBytes * std::countr_zero(sectors)], 1); }
  void return_through(Requester& requester) { route[depth++] = &requester; }
  void respond(Island& here, Cycle at) { route[--depth]->complete(*this, here, at); }

  u64 first_address() const { return address + u64{kSectorBytes} * std::countr_zero(sectors); }
  u32 request_sectors() const { return operation == Operation::Read ? 0 : count_sectors(sectors); }
  u32 response_sectors() const { return operation == Operation::Write ? 0 : count_sectors(sectors); }
};

constexpr Cycle kTaken = 0;

class MemoryPort : public virtual sc_core::sc_interface {
 public:
  // Returns kTaken, perhaps after answering; or when to try again; or kNever, until something on the island is freed.
  virtual Cycle offer(Packet& packet) = 0;
  // This address will soon be offered. See Module::expect.
  virtual void expect_request(u64 /*address*/, Warming) {}
};

using MemoryOutput = sc_core::sc_port<MemoryPort>;

}  // namespace warpline::arch
