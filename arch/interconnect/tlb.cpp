#include "arch/interconnect/tlb.h"

#include <utility>

namespace warpline::arch {
namespace {

u32 ways_of(const TlbConfig& config) { return std::clamp(config.entries, 1U, 32U); }

}  // namespace

Tlb::Tlb(const TlbConfig& config, Arena& arena, Counter misses, Tlb* next)
    : config_(config),
      misses_(misses),
      next_(next),
      tags_({.ways = ways_of(config)}, std::max(1U, config.entries / ways_of(config)), arena) {}

[[gnu::noinline]] Cycle Tlb::translate(u64 address, Cycle now, Counters& counters) {
  if (config_.entries == 0) return next_ ? next_->translate(address, now, counters) : 0;
  const auto page = static_cast<u32>(address >> (10 + std::countr_zero(config_.page_kib)));
  if (std::exchange(last_page_, page) == page) return last_known_;
  Slot slot = tags_.find(tags_.set_for(page), page);
  if (slot.exists()) {
    tags_.touch(slot, Priority::Normal, {address});
    return last_known_ = tags_.entry_at(slot).known_at;
  }
  ++counters[misses_];
  Cycle known = now + config_.miss_latency;
  if (next_) known = std::max(known, next_->translate(address, known, counters));
  slot = tags_.make_room(slot.set, {address});
  if (tags_.tag_at(slot)) tags_.remove(slot);
  tags_.insert(slot, page, Priority::Normal, {address});
  return last_known_ = tags_.entry_at(slot).known_at = known;
}

}  // namespace warpline::arch
