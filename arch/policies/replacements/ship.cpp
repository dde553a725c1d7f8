// SHiP-PC (Wu et al., MICRO 2011): RRIP, but a line starts as the next to go if the lines that its instruction brought
// before were not used again.
#include "arch/policies/replacements/rrip.h"

namespace warpline::arch {
namespace {

class Ship : public Rrip {
 public:
  static inline const PolicySetting<u32> kEntries{
      "ship.entries", 1024, 1, 65536, "counters", "in each cache's table of signatures, which are PCs"};
  static inline const PolicyCounter kDistantInsertions{"ship.distant_insertions", "lines",
                                                       "predicted not to be used again, in all caches"};

  Ship(const Context& cache, const Environment& environment)
      : Rrip(cache), environment_(environment), lines_(cache), reuses_(environment[kEntries], 1) {}

  void inserted(u32& rank) override {
    const u32 signature = use().request->pc % reuses_.size();
    lines_.at(use().set, use().way) = {signature, false};
    Rrip::inserted(rank);
    if (reuses_[signature] > 0) return;
    rank = kDistant;
    environment_.count(kDistantInsertions);
  }
  void hit(u32& rank) override {
    Rrip::hit(rank);
    Line& line = lines_.at(use().set, use().way);
    line.was_reused = true;
    if (reuses_[line.signature] < kMostReuses) ++reuses_[line.signature];
  }
  u32 victim(std::span<u32> ranks, WayMask candidates) override {
    const u32 way = Rrip::victim(ranks, candidates);
    const Line& line = lines_.at(use().set, way);
    if (!line.was_reused && reuses_[line.signature] > 0) --reuses_[line.signature];
    return way;
  }

 private:
  static constexpr u8 kMostReuses = 7;

  struct Line {
    u32 signature;
    bool was_reused;
  };

  Environment environment_;
  LineRecords<Line> lines_;
  std::vector<u8> reuses_;  // by signature
};

const Registration<Replacement, Ship> kShip("ship");

}  // namespace
}  // namespace warpline::arch
