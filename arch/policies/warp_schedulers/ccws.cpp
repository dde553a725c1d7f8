// Cache-conscious wavefront scheduling (Rogers, O'Connor and Aamodt, MICRO 2012). Each wave remembers the tags of its
// lines that the L1 has evicted. A miss on one of those is locality that was lost to other waves, and raises the wave's
// score. The scores have a fixed total to fit in, and the waves that are pushed out of it may issue no loads.
#include <algorithm>

#include "arch/policies/warp_schedulers/greedy.h"

namespace warpline::arch {
namespace {

class CacheConscious : public GreedyThenOldest, private L1Listener {
 public:
  static inline const PolicySetting<u32> kVictimTags{"ccws.victim_tags",        32, 1, 1024, "lines",
                                                     "that each wave remembers"};
  static inline const PolicySetting<u32> kBaseScore{
      "ccws.base_score", 100,      1,
      100'000,           "cycles", "of a wave that loses nothing; a raised score falls by one each cycle"};
  static inline const PolicySetting<double> kThrottle{
      "ccws.throttle", 8, 0, 1000, "", "scales the score that lost locality gives (the paper's K_THROTTLE)"};
  static inline const PolicyCounter kVictimHits{"ccws.victim_hits", "requests",
                                                "misses on a line that their own wave had lost"};

  CacheConscious(const Context& core, const Environment& environment)
      : GreedyThenOldest(core),
        environment_(environment),
        victim_tags_(environment[kVictimTags]),
        base_score_(environment[kBaseScore]),
        throttle_(environment[kThrottle]) {
    environment.listen(*this);
  }

  u32 pick(WaveMask ready, WaveMask running) override {
    if ((running & ~contending_) || environment_.now() >= next_ranking_) rank(contending_ | running);
    for (const u32 slot : Bits(ready & ~may_load_)) {
      const isa::Instruction& next = waves().next_instruction(slot);
      if (next.kind == isa::Kind::Load && next.space != isa::Space::Shared) ready &= ~wave_bit(slot);
    }
    if (!ready) return kNone;
    ++issued_;
    return GreedyThenOldest::pick(ready, running);
  }
  void started(u32 slot) override {
    GreedyThenOldest::started(slot);
    records_[slot] = {};
  }
  // A wave that waits for others must not keep them from loading.
  void reached_barrier(u32 slot) override { rank(contending_ & ~wave_bit(slot)); }
  void ended(u32 slot) override { rank(contending_ & ~wave_bit(slot)); }
  void yielded(u32 slot) override {
    GreedyThenOldest::yielded(slot);
    records_[slot].raised_until = 0;
  }

 private:
  struct Record {
    std::vector<u64> victims;  // segments, oldest first
    Cycle raised_until = 0;    // when its score is back at the base
  };

  void evicted(const Eviction& eviction) override {
    const std::optional<u32> slot = waves().slot_of(eviction.owner);
    if (!slot) return;
    std::vector<u64>& victims = records_[*slot].victims;
    if (victims.size() == victim_tags_) victims.erase(victims.begin());
    victims.push_back(eviction.address / kSegmentBytes);
  }

  void accessed(const CacheAccess& access) override {
    if (access.outcome != CacheAccess::Outcome::Miss || access.request.operation != Operation::Read) return;
    const std::optional<u32> slot = waves().slot_of(access.request);
    if (!slot || !std::erase(records_[*slot].victims, access.request.address / kSegmentBytes)) return;
    environment_.count(kVictimHits);
    const double share = static_cast<double>(++victim_hits_) / static_cast<double>(issued_);
    records_[*slot].raised_until = environment_.now() + static_cast<Cycle>(share * throttle_ * cutoff());
  }

  double cutoff() const { return static_cast<double>(base_score_) * std::popcount(contending_); }

  // Stacks the scores, highest first and then oldest first, up to the cutoff.
  void rank(WaveMask waves) {
    constexpr Cycle kInterval = 16;
    const Cycle now = environment_.now();
    contending_ = waves;
    next_ranking_ = now + kInterval;
    const auto rise = [&](u32 slot) { return std::max(records_[slot].raised_until, now) - now; };
    may_load_ = 0;
    for (double total = 0; may_load_ != waves && total < cutoff();) {
      u32 best = oldest(waves & ~may_load_);
      for (const u32 slot : Bits(waves & ~may_load_)) best = rise(slot) > rise(best) ? slot : best;
      may_load_ |= wave_bit(best);
      total += static_cast<double>(base_score_ + rise(best));
    }
  }

  Environment environment_;
  u32 victim_tags_, base_score_;
  double throttle_;
  WaveMask contending_ = 0, may_load_ = 0;
  Cycle next_ranking_ = 0;
  u64 issued_ = 0, victim_hits_ = 0;
  std::array<Record, 64> records_;
};

const Registration<WarpScheduler, CacheConscious> kCacheConscious("ccws");

}  // namespace
}  // namespace warpline::arch
