// One thread's cp.async.bulk or the like: which bytes it moves, and what happens as each run of them arrives.
#pragma once

#include "isa/exec/tensor_map.h"
#include "isa/exec/warp.h"

namespace warpline::isa {

// A swizzle of `width` bytes permutes the 16-byte chunks of each 128 by the address's next bits.
constexpr u32 swizzled(u32 address, u32 width, u32 base_offset = 0) {
  return width ? address ^ (((address >> 7) - base_offset) & (width / 16 - 1)) << 4 : address;
}

struct BulkCopy {
  // The instruction's `immediate`.
  enum class Route : u8 {
    Load,   // from global to shared memory
    Store,  // from shared to global memory
    Peer,   // from shared memory to another block's
    Prefetch,
    PrefetchMap,
  };
  // The instruction's sources.
  enum Source : u8 { kShared, kFarLow, kFarHigh, kBytes, kBarrier, kRanks, kPolicy, kCorner };

  // Bytes that follow each other on both sides. An executor may cut one at any multiple of 16 in `address`.
  struct Run {
    static constexpr u64 kOutside = ~u64{0};

    bool is_outside() const { return address == kOutside; }  // of the tensor, so that a load fills it

    u64 address;  // global, or for Route::Peer in the sender's shared memory
    u32 shared;   // before the swizzle
    u32 bytes;
  };

  // Faults if the operands are bad. A tensor's copy has no runs until it has followed its map.
  BulkCopy(const Instruction& of, const Warp& warp, u32 lane);

  bool is_tensor() const { return in->src.size() > kCorner; }
  bool reduces() const { return in->update != nullptr; }
  // Takes the 128 bytes that lie at `address`.
  void follow_map(const u8* bytes);

  // Puts a run's bytes in the shared memory of one of `ranks`, and counts them on its mbarrier.
  void land(Block& target, Run run, const u8* bytes) const;
  // Reads a run's bytes from the sender's shared memory.
  void take(const Block& sender, Run run, u8* bytes) const;
  // Writes such bytes to `to`, or reduces them into it.
  void deposit(Space space, u8* to, const u8* bytes, u32 count) const;
  // Both of these, for memory that is simply there.
  void store(const Block& sender, Run run, u8* to) const;

  const Instruction* in;
  Route route;
  u64 address;     // of the map, or else of the first run
  u32 shared = 0;  // where the block's side starts: for Route::Peer, the receiver's
  u32 barrier = 0;
  u32 ranks = 0;  // the blocks that receive the bytes
  u32 policy;     // as createpolicy makes it
  Type type;
  u32 swizzle = 0;
  bool fills_nan = false;
  std::vector<Run> runs;

 private:
  [[noreturn]] void fault(std::string_view cause) const;
  void find_receivers(const Warp& warp, u32 lane);
  void locate_map();
  void check_shared(u64 first, u64 bytes, u32 alignment) const;
  void add_run(Run run);
  void add_row(const TensorMap& map, u64 row_address, u32 row_shared);

  const Launch* launch_;
  Dim3 block_id_;
  u32 thread_;
  std::array<s32, TensorMap::kMaxRank> corner_{};
};

}  // namespace warpline::isa
