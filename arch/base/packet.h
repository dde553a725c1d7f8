// A memory request, and the ports that carry it. Each one is answered, back along the way it came.
#pragma once

#include <cstring>
#include <span>
#include <systemc>

#include "arch/base/arena.h"
#include "arch/base/masks.h"
#include "arch/base/throughput.h"
#include "arch/policies/replacement.h"

namespace warpline::arch {

struct Message;
struct Packet;

class Requester {
 public:
  // The answer is ready at `at`: now, or later.
  virtual void complete(Packet& packet, Cycle at) = 0;
  // See Part::expect.
  virtual void expect_answer(const Packet&) {}
  // Asked only of one that sends ragged packets.
  virtual ByteMask bytes_of(const Packet&) const { return 0; }

 protected:
  ~Requester() = default;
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
  bool may_borrow;           // see loans.h

  // It borrows, and has no other wish for the L2.
  bool is_plain() const {
    // Unchanged has both bits of a priority set.
    const auto asked = std::bit_cast<u32>(Hints{.outer = Priority::Unchanged, .is_strong = true, .may_borrow = true});
    return (std::bit_cast<u32>(*this) & asked) == std::bit_cast<u32>(Hints{.may_borrow = true});
  }
  bool suit_a_ticket() const { return is_plain() && fetch_bytes == 0; }
  // As a whole word: the host stalls if it reads one soon after writing a byte of it.
  Hints borrowing(bool borrows) const {
    const auto bit = std::bit_cast<u32>(Hints{.may_borrow = true});
    return std::bit_cast<Hints>((std::bit_cast<u32>(*this) & ~bit) | (bit & all_if(borrows)));
  }
};

// Who asks, and for what.
struct Intent {
  static constexpr u16 kNoCore = 0xFFFF;

  // As a whole word: see Hints::borrowing.
  void assign(Operation new_operation, Client new_client, u32 new_origin) {
    static_assert(std::endian::native == std::endian::little);
    const u32 low = static_cast<u32>(new_operation) | static_cast<u32>(new_client) << 8 | u32{core} << 16;
    *this = std::bit_cast<Intent>(join_words(low, new_origin));
  }

  Operation operation = Operation::Read;
  Client client = Client::Global;
  u16 core = kNoCore;
  u32 origin = isa::kNowhere;
};

// The lanes of a memory instruction that share a request.
struct Piece {
  u64 lanes;
  u32 block;  // the address, in blocks
  WordMask words;
  SectorMask sectors;
  u8 row;  // of the access's data
  isa::Space space;
  u8 tag_bank;  // before it is cut down to the number of banks
  u32 set;      // see MemoryPort::expect_pieces
};

inline u32 first_offset(SectorMask sectors) { return kSectorBytes * std::countr_zero(u32{sectors} | 16); }
inline u64 first_address(u32 block, SectorMask sectors) { return u64{block} * kMaxLineBytes + first_offset(sectors); }
// A block spans two lines of the host's cache.
inline void expect_sectors(const u8* block, SectorMask sectors) {
  prefetch(block + first_offset(sectors));
  prefetch(block + size_t{kSectorBytes} * std::bit_width(u32{sectors} / 2));
}

// One line of the host's cache: tens of thousands are in flight.
struct alignas(64) Packet : Intent {
  // What happens to a packet on its way.
  struct Progress {
    u8 passes;                         // that an atomic needs
    LevelMask found_in;                // for observers: the caches that had, or were fetching, any of the sectors
    SectorMask hits : 4, fetched : 4;  // in the first cache that was asked
    bool is_far : 1;                   // its home is in the other partition of the L2
    bool from_peer : 1;                // ... and it has been passed on to there
    bool is_merged : 1;                // with an earlier read, so it costs the L2 nothing
    bool after_acquire : 1;            // the first from its cores since one of them emptied its L1
    bool from_cluster_caches : 1;      // which its answer must go back through
    bool is_answered_by_line : 1;
  };

  u32 block = 0;
  WordMask words = 0;  // that are written, or needed
  Hints hints{};
  u32 route = 0;  // a stack of waypoints, a byte each
  union {
    Packet* next = nullptr;  // in a list
    const u8* line;          // of the first-level cache that has answered; none if it borrows
  };
  Requester* requester = nullptr;
  u64 lanes = 0;       // or whatever else its requester wants to remember
  u8* data = nullptr;  // the block that is written, or read into, if any
  SectorMask sectors = 0;
  struct {
    u8 row : 4;
    u8 space : 2;
    bool is_ragged : 1;   // not all bytes of its words are meant
    bool is_carrier : 1;  // see Carrier
  } form{};
  Progress progress{};

  void start(const Intent& intent, u32 of_block, SectorMask of_sectors, Requester& from) {
    std::memcpy(static_cast<Intent*>(this), &intent, sizeof intent);  // as one word: see Hints::borrowing
    block = of_block;
    sectors = of_sectors;
    words = words_in(sectors);
    hints = {};
    route = 0;
    requester = &from;
    progress = {};
  }

  u64 address() const { return u64{block} * kMaxLineBytes; }
  u64 first_address() const { return arch::first_address(block, sectors); }
  u32 request_sectors() const { return operation == Operation::Read ? 0 : count_sectors(sectors); }
  u32 response_sectors() const { return operation == Operation::Write ? 0 : count_sectors(sectors); }
  ByteMask bytes() const { return form.is_ragged ? requester->bytes_of(*this) : bytes_of_words(words); }
  bool covers_its_sectors() const { return form.is_ragged ? bytes() == bytes_in(sectors) : words == words_in(sectors); }
  void write_to(u8* target) const {
    form.is_ragged ? copy_bytes(target, data, bytes()) : copy_words(target, data, words);
  }
  Request request() const {
    return {address(), sectors, operation, client, core == kNoCore ? isa::kNowhere : core, origin};
  }
};
static_assert(sizeof(Packet) == 64);

// The operands of an atomic by one lane. The old value replaces the first.
struct LoneUpdate {
  const isa::Instruction* in;
  u64 operand, second_operand;
  u32 offset;
};

// A packet with its data beside it, where the host finds them without reading the packet first.
struct Carrier : Packet {
  Carrier() { data = contents.data(); }  // NOLINT(*-member-init): most of it is never used
  Carrier(const Carrier&) = delete;

  union {
    BlockData contents;
    LoneUpdate update;
  };
};

// Data for a packet that seldom needs any.
struct LooseBlock {
  static LooseBlock& at(u8* data) { return *reinterpret_cast<LooseBlock*>(data); }

  BlockData bytes;
  LooseBlock* next;
};

// The requester of an atomic by several lanes, whose operands stay with it.
struct LaneWork : Requester {
  const isa::Instruction* in = nullptr;
  std::array<isa::Access*, 2> warps{};

 protected:
  ~LaneWork() = default;
};

constexpr Cycle kTaken = 0;

class MemoryPort : public virtual sc_core::sc_interface {
 public:
  struct Hits {
    u32 count = 0, sectors = 0;
    Cycle ready = 0;
    bool has_bytes = false;  // false if every line borrows
  };

  // Returns kTaken, perhaps after answering; or when to try again; or kNever, until something on the island is freed.
  virtual Cycle offer(Packet& packet) = 0;
  // Nothing is taken before this cycle.
  virtual Cycle free_at() const { return 0; }
  // These will soon be asked for. A cache notes their sets in them, which `read_present` needs.
  virtual void expect_pieces(std::span<Piece>) {}
  // A short cut that needs no packets and tells no observer. It reads pieces up to the first that has to be offered,
  // and gives each one's Packet::line.
  virtual Hits read_present(std::span<const Piece>, Hints, const u8** /*lines*/) { return {}; }
  // Later reads must not be answered with what incoherent caches, from here down, hold now.
  virtual void invalidate() {}
  // This message's packet will soon be offered. See Part::expect.
  virtual void expect_request(const Message&) {}
};

using MemoryOutput = sc_core::sc_port<MemoryPort>;

}  // namespace warpline::arch
