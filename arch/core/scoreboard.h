// When each register and predicate of a wave is ready. An instruction takes effect as it issues, and the scoreboard
// hides its results until they would have been there. It also waits for the last write to its own results.
#pragma once

#include <memory_resource>

#include "arch/core/decoded_instruction.h"
#include "arch/core/ready_cycle.h"

namespace warpline::arch {

class Scoreboard {
 public:
  Scoreboard() = default;
  Scoreboard(u32 entries, std::pmr::memory_resource& zeroed)
      : entries_(std::pmr::polymorphic_allocator<>(&zeroed).allocate_object<ReadyCycle>(entries)) {}

  void set_results(const DecodedInstruction& decoded, ReadyCycle ready) {
    for (u32 i = 0; i < decoded.write_count; ++i) entries_[decoded.entries[i]] = ready;
  }
  void set(u32 entry, ReadyCycle ready) { entries_[entry] = ready; }
  ReadyCycle operands_ready(const DecodedInstruction& decoded) const {
    ReadyCycle ready;
    const u32* entries = decoded.entries.data();
    for (u32 i = 0; i < DecodedInstruction::kFewEntries; ++i) ready = later(ready, entries_[entries[i]]);
    for (u32 i = DecodedInstruction::kFewEntries; i < decoded.entries.size(); ++i)
      ready = later(ready, entries_[entries[i]]);
    return ready;
  }
  ReadyCycle at(u32 entry) const { return entries_[entry]; }
  // A guard is needed at issue, so `latency` earlier than an operand. Its predicate must not be pending.
  ReadyCycle guard_ready(const DecodedInstruction& decoded, u32 latency) const {
    if (!decoded.guard_entry) return {};
    const ReadyCycle written = entries_[decoded.guard_entry];
    return {written.cycle() + latency, written.reason()};
  }

 private:
  ReadyCycle* entries_ = nullptr;
};

}  // namespace warpline::arch
