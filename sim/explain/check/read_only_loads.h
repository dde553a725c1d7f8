// Finds bytes that one launch both writes and reads through the read-only path. The compiler moves such a load past
// stores and barriers, so it can give an old value though no cache was stale.
#pragma once

#include <unordered_map>

#include "sim/explain/check/findings.h"
#include "sim/explain/watcher.h"

namespace warpline::explain {

class ReadOnlyLoads : public Watcher {
 public:
  explicit ReadOnlyLoads(Findings& findings) : findings_(findings) {}

  void accessed(const arch::AccessEvent& event) override;

 private:
  // What one instruction has done to a 128-byte block.
  struct Use {
    arch::ByteMask bytes;
    u64 warp;  // its number in the grid, or kSeveralWarps
    u32 origin;
    bool is_write;
  };
  struct Conflict {
    Use load, store;
    u64 address = 0, count = 0;
  };
  static constexpr u64 kSeveralWarps = ~u64{0};

  void begin_launch(const arch::Occupancy&) override;
  void end_launch(const arch::LaunchResult&) override;
  void add(u64 block, const Use& now);
  bool is_update_in_place(const Use& earlier, const Use& now) const;
  Party party_of(const Use& use) const;

  Findings& findings_;
  bool has_read_only_loads_ = false;
  std::unordered_map<u64, std::vector<Use>> blocks_;
  std::map<std::pair<u32, u32>, Conflict> conflicts_;  // by the origins of the load and the store
};

}  // namespace warpline::explain
