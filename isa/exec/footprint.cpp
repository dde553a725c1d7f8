#include "isa/exec/footprint.h"

#include <atomic>
#include <thread>
#include <utility>

#include "isa/base/errors.h"
#include "isa/base/vectorized.h"

namespace warpline::isa {
namespace {

// The bits of a segment's mark. The last two outlast a step.
constexpr u16 kTouched = 0xF, kWritten = 0xF0, kSides = 0x300, kSaving = 0x400, kSaved = 0x800;
constexpr u16 kUse = kTouched | kWritten | kSides;
constexpr u32 kSectorsInSegment = Footprint::kSegmentBytes / Footprint::kSectorBytes;

// For the first sector. It is shifted for the others.
u16 sector_bits(bool writes) { return writes ? 0x11 : 1; }
u16 side_bit(u64 block) { return 0x100 << (split_mix(block) & 1); }
u64 sector_of(u64 address) { return (address - GlobalMemory::kFirstAddress) / Footprint::kSectorBytes; }

Footprint::Use use_of(u32 segment, u16 mark) {
  return {segment, static_cast<u8>(mark & kTouched), static_cast<u8>((mark & kWritten) >> 4),
          static_cast<u8>((mark & kSides) >> 8)};
}

// Those whose sector is not that of the lane before.
LaneMask lanes_entering_sectors(const std::array<u64, kWarpLanes>& addresses, LaneMask lanes) {
  Row low, high;
  for (u32 lane = 0; lane < kWarpLanes; ++lane) {
    const u64 difference = addresses[lane] ^ addresses[lane ? lane - 1 : 0];
    low[lane] = difference, high[lane] = difference >> 32;
  }
  LaneMask differing = 0;
  for (u32 lane = 0; lane < kWarpLanes; ++lane)
    differing |= all_if((low[lane] / Footprint::kSectorBytes | high[lane]) != 0) & kLaneBit[lane];
  return lanes & (differing | ~(lanes << 1));
}

}  // namespace

void Footprint::Recorder::note(const std::array<u64, kWarpLanes>& addresses, LaneMask lanes, u64 block, bool writes) {
  if (!lanes) return;
  const u16 side = side_bit(block), first_bits = sector_bits(writes);
  u32 segment = sector_of(addresses[std::countr_zero(lanes)]) / kSectorsInSegment;
  u16 bits = 0;
  for (const u32 lane : Bits(vectorized<lanes_entering_sectors>(addresses, lanes))) {
    const u64 sector = sector_of(addresses[lane]);
    if (sector / kSectorsInSegment != segment)
      mark(std::exchange(segment, sector / kSectorsInSegment), std::exchange(bits, 0) | side);
    bits |= first_bits << sector % kSectorsInSegment;
    ++sectors_;
  }
  mark(segment, bits | side);
}

void Footprint::Recorder::note(u64 address, u64 bytes, u64 block, bool writes) {
  const u64 first = sector_of(address), end = sector_of(address + bytes - 1) + 1;
  sectors_ += end - first;
  for (u64 from = first, to; from < end; from = to) {
    to = std::min(end, round_up(from + 1, kSectorsInSegment));
    mark(from / kSectorsInSegment,
         sector_bits(writes) * (low_bits(to - from) << from % kSectorsInSegment) | side_bit(block));
  }
}

void Footprint::Recorder::mark(u32 segment, u16 bits) {
  // A lane of cp.async that copies no bytes may have any address.
  if (segment / kGroupSegments >= owner_->is_group_marked_.size()) return;
  const u16 wanted = bits & kWritten ? bits | kSaved : bits;
  if ((std::atomic_ref(owner_->marks_[segment]).load(std::memory_order_acquire) & wanted) != wanted)
    mark_anew(segment, bits);
}

// The first to write a segment saves it, and any other that comes meanwhile waits.
[[gnu::noinline]] void Footprint::Recorder::mark_anew(u32 segment, u16 bits) {
  const GlobalMemory& memory = owner_->memory_;
  const u64 address = Use{segment}.address();
  if (const Allocation* buffer = owner_->has_host_memory_ ? memory.find(address) : nullptr; buffer && buffer->on_host)
    throw Fault("a trial has reached the host's memory");
  const bool writes = bits & kWritten;
  const std::atomic_ref mark(owner_->marks_[segment]);
  const u16 old = mark.fetch_or(writes ? bits | kSaving : bits);
  const std::atomic_ref is_marked(owner_->is_group_marked_[segment / kGroupSegments]);
  if (!is_marked.load(std::memory_order_relaxed) && !is_marked.exchange(1)) groups_.push_back(segment / kGroupSegments);
  if (!writes) return;
  if (old & kSaving) {
    while (!(mark & kSaved)) std::this_thread::yield();
    return;
  }
  // A fresh page that is read before it is written faults twice, and may lose its huge page.
  std::atomic_ref(*memory.host(address)).fetch_add(0, std::memory_order_relaxed);
  saved_.push_back({segment, *reinterpret_cast<const std::array<u8, kSegmentBytes>*>(memory.host(address))});
  mark |= kSaved;
}

Footprint::Footprint(const GlobalMemory& memory, u32 threads) : memory_(memory), recorders_(threads) {
  for (Recorder& recorder : recorders_) recorder.owner_ = this;
}

void Footprint::begin_trial() {
  uses_.clear();
  for (Recorder& recorder : recorders_) recorder.sectors_ = 0;
  has_host_memory_ = memory_.has_special_buffers();
  const u64 groups = memory_.backed_bytes() / kSegmentBytes / kGroupSegments;
  if (groups <= is_group_marked_.size()) return;
  marks_.reset(static_cast<u16*>(std::calloc(groups * kGroupSegments, sizeof(u16))));
  if (!marks_) throw std::bad_alloc();
  is_group_marked_.resize(groups);
}

void Footprint::end_step() {
  std::vector<u32> groups;
  for (Recorder& recorder : recorders_) {
    groups.insert(groups.end(), recorder.groups_.begin(), recorder.groups_.end());
    recorder.groups_.clear();
  }
  std::ranges::sort(groups);
  for (const u32 group : groups) {
    is_group_marked_[group] = 0;
    for (u32 segment = group * kGroupSegments; segment < (group + 1) * kGroupSegments; ++segment) {
      if (marks_[segment] & kUse) uses_.push_back(use_of(segment, marks_[segment]));
      marks_[segment] &= ~kUse;
    }
  }
}

void Footprint::keep_trial() {
  for (Recorder& recorder : recorders_) {
    for (const Recorder::Saved& saved : recorder.saved_) marks_[saved.segment] = 0;
    recorder.saved_.clear();
  }
}

void Footprint::undo_trial() {
  end_step();
  for (const Recorder& recorder : recorders_) {
    for (const auto& [segment, bytes] : recorder.saved_) std::ranges::copy(bytes, memory_.host(Use{segment}.address()));
  }
  keep_trial();
}

u64 Footprint::sectors() const {
  u64 sectors = 0;
  for (const Recorder& recorder : recorders_) sectors += recorder.sectors_;
  return sectors;
}

}  // namespace warpline::isa
