#include "arch/memory/tlb.h"

#include <utility>

namespace warpline::arch {
namespace {

u32 ways_of(const TlbConfig& config) { return std::clamp(config.entries, 1U, 32U); }

}  // namespace

Tlb::Tlb(const TlbConfig& config, Arena& arena, Counter misses, Tlb* next)
    : config_(config), misses_(misses), next_(next), tags_({.ways = ways_of(config)}, arena) {
  tags_.resize(std::max(1U, config.entries / ways_of(config)));
}

Cycle Tlb::translate(u64 address, Cycle now, Counters& counters) {
  if (config_.entries == 0) return next_ ? next_->translate(address, now, counters) : 0;
  const auto page = static_cast<u32>(address >> (10 + std::countr_zero(config_.page_kib)));
  if (std::exchange(last_page_, page) == page) return last_known_;
  TagArray::Slot slot = tags_.find(tags_.set_for(page), page);
  if (slot.exists()) {
    tags_.touch(slot, Priority::Normal);
    return last_known_ = known_at_[tags_.number_at(slot)];
  }
  ++counters[misses_];
  Cycle known = now + config_.miss_latency;
  if (next_) known = std::max(known, next_->translate(address, known, counters));
  slot = tags_.make_room(slot.set);
  const u32 entry = tags_.tag_at(slot) ? tags_.number_at(slot) : known_at_.size();
  known_at_.resize(std::max<size_t>(known_at_.size(), entry + 1));
  tags_.insert(slot, page, entry, Priority::Normal);
  return last_known_ = known_at_[entry] = known;
}

void Translator::receive(const Message& message) {
  ++counters()[Counter::Tlb1Lookups];
  const Cycle known = first_.translate(message.packet->address, now(), counters());
  if (known < now()) return next_.receive(message);
  island().send_here({.at = known, .to = &next_, .packet = message.packet});
}

}  // namespace warpline::arch
