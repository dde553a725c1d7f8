#include "isa/exec/watch.h"

#include <fmt/format.h>

#include <algorithm>

#include "isa/exec/cluster.h"

namespace warpline::isa {
namespace {

// A launch that touches more than this is taken to be at work.
constexpr u32 kMostWords = 1 << 16;

// The bits of one word of memory that one row of one lane accesses.
struct Part {
  u32 lane, row;
  u64 key;
  u32 shift, mask;
};

// Local memory is left out: no other thread sees it.
template <class Visit>
void for_each_part(const Warp& warp, const Access& access, Visit visit) {
  const Block& block = *warp.block;
  for (const Space space : {Space::Global, Space::Shared, Space::Constant}) {
    for (const u32 lane : Bits(access.in(space) | (space == Space::Shared ? access.remote : 0))) {
      u64 address = access.address[lane];
      if (space == Space::Shared) {
        address = (block.number - block.rank + rank_in(address, block)) << kRankShift | offset_in_block(address);
      }
      const u32 shift = address % 4 * 8, mask = low_bits(8 * access.bytes) << shift;
      for (u32 row = 0; row < access.words(); ++row) {
        visit(Part{lane, row, static_cast<u64>(space) << 62 | (address / 4 + row), shift, mask});
      }
    }
  }
}

std::string describe_place(const Warp& warp, const Access& access) {
  if (const LaneMask lanes = access.in(Space::Global)) {
    const u64 address = access.address[std::countr_zero(lanes)];
    const Allocation* buffer = warp.launch->memory->find(address);
    return buffer ? buffer->name : "global memory";
  }
  return "shared memory";
}

}  // namespace

Snapshot::Snapshot(const Warp& warp)
    : flow(warp.flow),
      spins(warp.spins),
      registers(warp.banks[0], warp.banks[0] + warp.launch->program->register_rows),
      predicates(warp.predicates, warp.predicates + warp.launch->program->predicate_count) {}

bool Snapshot::matches(const Warp& warp) const {
  return flow == warp.flow && spins == warp.spins &&
         std::equal(predicates.begin(), predicates.end(), warp.predicates) &&
         std::equal(registers.begin(), registers.end(), warp.banks[0]);
}

const Watch::Word& Watch::note(Words& words, u64 key, Word seen) {
  const auto [entry, is_new] = words.try_emplace(key);
  if (is_new && ++suspicion_->words > kMostWords) note_progress();
  Word& word = entry->second;
  return word = {word.value | (seen.value & seen.mask), word.mask | seen.mask, seen.varies || !word.agrees_with(seen),
                 is_in(Suspicion::Stage::Confirm)};
}

void Watch::note_control(const Instruction& in, const Warp& warp, LaneMask lanes) {
  if (lanes && (in.kind == Kind::Exit || in.kind == Kind::Registers)) note_progress();
  if (!is_in(Suspicion::Stage::Confirm)) return;
  has_moved = true;
  if (in.kind != Kind::Branch || !lanes || in.targets[0] > warp.flow.pc() || has_repeated) return;
  if (loop) {
    has_repeated = loop->matches(warp);
  } else {
    loop.emplace(warp);
  }
}

void Watch::note_request(const Instruction& in, const Warp& warp, const Access& access) {
  if (in.kind == Kind::Copy) return note_progress();
  const bool is_write = in.kind == Kind::Store || in.kind == Kind::Atomic;
  if (!is_write || is_in(Suspicion::Stage::Learn) || suspicion_->is_cleared) return;
  has_hidden_state |= access.in(Space::Local) != 0;
  note_writes(in, warp, access, kAllLanes);
}

void Watch::note_writes(const Instruction& in, const Warp& warp, const Access& access, LaneMask known) {
  std::array<u64, kWarpLanes> old{};
  if (in.kind == Kind::Atomic) {
    if (in.bytes > sizeof(u64)) known = 0;
    for_each_part(warp, access, [&](Part part) {
      const auto read = reads.find(part.key);
      if (read == reads.end() || (part.mask & ~read->second.mask)) known &= ~kLaneBit[part.lane];
      if (known & kLaneBit[part.lane])
        old[part.lane] |= u64{(read->second.value & part.mask) >> part.shift} << 32 * part.row;
    });
  }
  for_each_part(warp, access, [&](Part part) {
    const u32 lane = part.lane;
    const bool is_known = known & kLaneBit[lane];
    u32 value = access.data[part.row][lane];
    if (in.kind == Kind::Atomic && is_known) {
      const Space space = access.in(Space::Global)&kLaneBit[lane] ? Space::Global : Space::Shared;
      value = in.update(in, space, old[lane], access.operand(0, lane), access.operand(1, lane)) >> 32 * part.row;
    }
    note(writes, part.key, {value << part.shift, part.mask, !is_known});
  });
}

void Watch::note_results(const Instruction& in, const Warp& warp, const Access& access) {
  if (in.dst.empty() || in.kind == Kind::Texture || suspicion_->is_cleared) return;
  for_each_part(warp, access, [&](Part part) {
    if (note(reads, part.key, {access.data[part.row][part.lane] << part.shift, part.mask}).varies) note_progress();
  });
  for (const u32 lane : Bits(access.in(Space::Global))) {
    const Allocation* buffer = warp.launch->memory->find(access.address[lane]);
    reads_global = true;
    reads_host_memory |= buffer && buffer->on_host;
  }
  const bool is_shared_by_others = access.in(Space::Global) | access.in(Space::Shared) | access.remote;
  if (!is_shared_by_others || poll == &in || (poll && poll->polls() && !in.polls())) return;
  poll = &in;
  polled = describe_place(warp, access);
}

LaneMask Watch::recall(const Warp& warp, Access& access) const {
  LaneMask found = access.active & ~access.in(Space::Local);
  for_each_part(warp, access, [&](Part part) {
    const auto read = reads.find(part.key);
    if (read == reads.end() || !read->second.is_recent || (part.mask & ~read->second.mask)) {
      found &= ~kLaneBit[part.lane];
    } else {
      access.data[part.row][part.lane] = (read->second.value & part.mask) >> part.shift;
    }
  });
  return found;
}

}  // namespace warpline::isa
