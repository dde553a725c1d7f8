#include "arch/interconnect/store_buffer.h"

namespace warpline::arch {
namespace {

// A line that is written without a pause must leave some time, or a fence would wait for ever.
constexpr u32 kMostMergedStores = 255;

// Only a core's own stores of whole words, and only those that nobody may be waiting to see.
bool may_wait(const Packet& packet) {
  return packet.operation == Operation::Write && packet.lane_count && !packet.is_byte_masked &&
         !packet.control.is_strong;
}

bool can_merge(const Packet& first, const Packet& later) {
  return may_wait(later) && first.core == later.core && first.launch == later.launch &&
         first.control.outer == later.control.outer;
}

}  // namespace

StoreBuffer::StoreBuffer(const sc_core::sc_module_name& name, ChipPartition& partition, const CoreLinkConfig& config)
    : Module(name, partition), capacity_(config.store_buffer_lines), hold_cycles_(config.store_buffer_cycles) {
  segments_.reserve(capacity_);
  entries_.reserve(capacity_);
}

Cycle StoreBuffer::try_send(Packet& packet) {
  // Counting, unlike searching, takes several at a time.
  u32 matches = 0;
  for (const u32 segment : segments_) matches += segment == packet.segment;
  if (matches) {
    const size_t place = std::ranges::find(segments_, packet.segment) - segments_.begin();
    if (can_merge(*entries_[place].store, packet) && entries_[place].merged < kMostMergedStores) {
      merge(place, packet);
      return kAccepted;
    }
    // Nothing overtakes a store to its own line.
    if (const Cycle retry = release(place); retry != kAccepted) return retry;
  }
  if (!may_wait(packet)) return lower->try_send(packet);
  if (entries_.size() == capacity_) {
    if (const Cycle retry = release(0); retry != kAccepted) return retry;
  }
  hold(packet, 0);
  return kAccepted;
}

void StoreBuffer::merge(size_t place, Packet& packet) {
  const Entry entry = entries_[place];
  Packet& store = *entry.store;
  partition().count_for(packet.launch);
  counters()[Counter::MergedStoreSectors] += count_sectors(packet.sectors & store.sectors);
  packet.write_to(store.data);
  store.words |= packet.words;
  store.sectors |= packet.sectors;
  remove(place);
  hold(store, entry.merged + 1);
  respond(packet, now());
}

void StoreBuffer::hold(Packet& store, u32 merged) {
  if (entries_.empty()) wake_at(now() + hold_cycles_);
  segments_.push_back(store.segment);
  entries_.push_back({&store, now() + hold_cycles_, merged});
}

Cycle StoreBuffer::release(size_t place) {
  const Cycle retry = lower->try_send(*entries_[place].store);
  if (retry == kAccepted) remove(place);
  return retry;
}

void StoreBuffer::remove(size_t place) {
  segments_.erase(segments_.begin() + static_cast<std::ptrdiff_t>(place));
  entries_.erase(entries_.begin() + static_cast<std::ptrdiff_t>(place));
}

void StoreBuffer::tick() {
  while (!entries_.empty()) {
    if (entries_.front().due > now()) return wake_at(entries_.front().due);
    if (const Cycle retry = release(0); retry != kAccepted) return retry_at(retry);
  }
}

}  // namespace warpline::arch
