// The global memory that functional blocks touch: how much, in which order, and what it held before. The first tells
// launches apart, the second warms an L2, and the third lets the blocks run again.
#pragma once

#include <memory>

#include "isa/exec/global_memory.h"

namespace warpline::isa {

class Footprint {
 public:
  static constexpr u32 kSegmentBytes = 128, kSectorBytes = 32;

  struct Use {
    u64 address() const { return GlobalMemory::kFirstAddress + u64{segment} * kSegmentBytes; }

    u32 segment;
    u8 touched, written;  // masks of its sectors
    u8 sides;             // the blocks fall at random into two halves; a bit for each half that has touched it
  };

  // One for each host thread. They may be used at once, and in any order, with the same result. Each call comes before
  // the bytes are touched, and throws Fault if they are the host's: it would see them change.
  class alignas(64) Recorder {
   public:
    // No lane's bytes cross a sector.
    void note(const std::array<u64, kWarpLanes>& addresses, LaneMask lanes, u64 block, bool writes);
    void note(u64 address, u64 bytes, u64 block, bool writes);

   private:
    friend class Footprint;
    struct Saved {
      u32 segment;
      std::array<u8, kSegmentBytes> bytes;
    };

    void mark(u32 segment, u16 bits);
    void mark_anew(u32 segment, u16 bits);

    Footprint* owner_ = nullptr;
    u64 sectors_ = 0;
    std::vector<u32> groups_;  // those that it was the first to mark
    std::vector<Saved> saved_;
  };

  Footprint(const GlobalMemory& memory, u32 threads);
  Footprint(const Footprint&) = delete;

  Recorder& recorder(u32 thread) { return recorders_[thread]; }

  // A trial is some steps, and is then kept or undone. All that a step touches counts as equally recent.
  void begin_trial();
  void end_step();
  void keep_trial();
  void undo_trial();

  // Of the last trial: each segment once for each step that touched it.
  std::span<const Use> uses() const { return uses_; }
  // ... and the sectors of each access, but once where neighbouring lanes share one.
  u64 sectors() const;

 private:
  static constexpr u32 kGroupSegments = 128;
  using Marks = std::unique_ptr<u16[], void (*)(void*)>;  // NOLINT(*-c-arrays): calloc leaves pages untouched

  const GlobalMemory& memory_;
  bool has_host_memory_ = false;
  Marks marks_{nullptr, std::free};  // by segment
  std::vector<u8> is_group_marked_;
  std::vector<Recorder> recorders_;
  std::vector<Use> uses_;
};

}  // namespace warpline::isa
