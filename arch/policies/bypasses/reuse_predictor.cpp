// Bypasses the misses of instructions whose lines have been leaving the L1 unused, after Tian et al., "Adaptive GPU
// Cache Bypassing" (GPGPU 2015). Each PC has a saturating counter: a line that it brought and nobody read again counts
// up, and a hit on one of its lines counts down.
#include "arch/policies/bypass.h"

namespace warpline::arch {
namespace {

class ReusePredictor : public Bypass, private L1Listener {
 public:
  static inline const PolicySetting<u32> kEntries{
      "reuse_predictor.entries", 128, 1, 65536, "counters", "in each L1's table, which is indexed by PC"};
  static inline const PolicySetting<u32> kThreshold{
      "reuse_predictor.threshold", 8, 1, 15, "", "the count, of at most 15, from which a PC's misses bypass"};
  static inline const PolicySetting<u32> kSampling{
      "reuse_predictor.sampling",
      32,
      1,
      65536,
      "lines",
      "of which one is cached whatever is predicted, so that a PC can show that it has reuse after all"};
  static inline const PolicyCounter kDeadLines{"reuse_predictor.dead_lines", "lines",
                                               "replaced without having been read again"};

  ReusePredictor(const Context&, const Environment& environment)
      : environment_(environment),
        counts_(environment[kEntries]),
        threshold_(environment[kThreshold]),
        sampling_(environment[kSampling]) {
    environment.listen(*this);
  }

  bool bypasses(const Request& request, bool line_is_present) override {
    const bool is_sampled = split_mix(0, request.address / kSegmentBytes) % sampling_ == 0;
    return !line_is_present && !is_sampled && count_of(request) >= threshold_;
  }

 private:
  static constexpr u8 kMostCount = 15;

  void accessed(const CacheAccess& access) override {
    const bool is_reuse = access.request.operation == Operation::Read && access.outcome != CacheAccess::Outcome::Miss;
    if (is_reuse && access.owner && count_of(*access.owner) > 0) --count_of(*access.owner);
  }
  void evicted(const Eviction& eviction) override {
    if (eviction.was_reused) return;
    environment_.count(kDeadLines);
    if (count_of(eviction.owner) < kMostCount) ++count_of(eviction.owner);
  }

  // The same PC is another instruction in another launch.
  u8& count_of(const Request& request) { return counts_[(request.pc + split_mix(request.launch)) % counts_.size()]; }

  Environment environment_;
  std::vector<u8> counts_;
  u32 threshold_, sampling_;
};

const Registration<Bypass, ReusePredictor> kReusePredictor("reuse_predictor");

}  // namespace
}  // namespace warpline::arch
