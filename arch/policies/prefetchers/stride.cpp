// A stride prefetcher (Chen and Baer, 1995) with an entry for each PC of each warp, as warps run the same loop over
// different addresses (Lee et al., MICRO 2010). Once an instruction has moved by the same stride twice, each of its
// reads asks for what it will read some turns later.
#include "arch/policies/prefetcher.h"

namespace warpline::arch {
namespace {

class StridePrefetcher : public Prefetcher {
 public:
  static inline const PolicySetting<u32> kEntries{
      "stride.entries", 1024, 1, 65536, "", "in each instance's table, which is indexed by warp and PC"};
  static inline const PolicySetting<u32> kDistance{
      "stride.distance", 2, 1, 64, "strides", "from a read to the first address that is fetched for it"};
  static inline const PolicySetting<u32> kDegree{
      "stride.degree", 1, 1, 64, "addresses", "that are fetched for one read"};

  StridePrefetcher(const Context&, const Environment& environment)
      : table_(environment[kEntries]), distance_(environment[kDistance]), degree_(environment[kDegree]) {}

  void read(const CacheAccess& access, PrefetchTarget& cache) override {
    const Request& request = access.request;
    const u64 key = split_mix(join_words(request.pc, request.launch), join_words(request.warp, request.core));
    Entry& entry = table_[key % table_.size()];
    if (entry.key != key) entry = {key, request.address};
    // Strides are in whole segments, and wrap around if they lead downwards.
    const u64 stride = request.address - entry.address;
    if (stride == 0) return;
    const bool is_steady = stride == entry.stride;
    entry = {key, request.address, stride};
    for (u32 ahead = distance_; is_steady && ahead < distance_ + degree_; ++ahead) {
      if (!cache.prefetch(request.address + ahead * stride, request.sectors)) return;
    }
  }

 private:
  struct Entry {
    u64 key = 0, address = 0, stride = 0;
  };

  std::vector<Entry> table_;
  u32 distance_, degree_;
};

const Registration<Prefetcher, StridePrefetcher> kStridePrefetcher("stride");

}  // namespace
}  // namespace warpline::arch
