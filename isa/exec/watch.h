// What one warp reads and writes, and where it loops, while its launch is suspected of hanging.
#pragma once

#include <atomic>
#include <unordered_map>

#include "isa/exec/access.h"

namespace warpline::isa {

// What the watches of one suspicion share. The stages are long enough for what was on its way to arrive.
struct Suspicion {
  enum class Stage : u8 {
    Learn,    // what is read
    Settle,   // ... and what is written
    Confirm,  // ... and whether warps loop
  };

  Stage stage = Stage::Learn;
  std::atomic<bool> is_cleared = false;  // some warp has made progress
  std::atomic<u32> words = 0;            // that the watches hold
};

// A warp's registers and lanes at one moment.
struct Snapshot {
  explicit Snapshot(const Warp& warp);
  bool matches(const Warp& warp) const;

  Flow flow;
  u32 spins;
  std::vector<Row> registers;
  std::vector<LaneMask> predicates;
};

class Watch {
 public:
  struct Word {
    u32 value = 0, mask = 0;  // the bits that were seen
    bool varies = false;
    bool is_recent = false;  // seen in the last stage

    bool agrees_with(const Word& other) const { return !varies && !((value ^ other.value) & mask & other.mask); }
  };
  using Words = std::unordered_map<u64, Word>;

  explicit Watch(std::shared_ptr<Suspicion> suspicion) : suspicion_(std::move(suspicion)) {}

  void note_progress() const { suspicion_->is_cleared.store(true, std::memory_order_relaxed); }
  void note_control(const Instruction& in, const Warp& warp, LaneMask lanes);
  void note_request(const Instruction& in, const Warp& warp, const Access& access);
  void note_results(const Instruction& in, const Warp& warp, const Access& access);

  // Records what a store or an atomic would leave in memory. Only the operands of `known` lanes can be trusted.
  void note_writes(const Instruction& in, const Warp& warp, const Access& access, LaneMask known);
  // Gives an access the values that the warp has lately read there. Returns the lanes that it has them for.
  LaneMask recall(const Warp& warp, Access& access) const;

  Words reads, writes;
  std::optional<Snapshot> loop;   // at a backward branch in the last stage
  bool has_moved = false;         // in the last stage
  bool has_repeated = false;      // it has been in the state of `loop` again
  bool has_hidden_state = false;  // it changes memory in ways that `writes` does not show
  bool reads_global = false, reads_host_memory = false;
  const Instruction* poll = nullptr;  // the last that read global or shared memory
  std::string polled;                 // ... and where

 private:
  bool is_in(Suspicion::Stage stage) const { return suspicion_->stage == stage; }
  const Word& note(Words& words, u64 key, Word seen);

  std::shared_ptr<Suspicion> suspicion_;
};

}  // namespace warpline::isa
