#include "sim/explain/check/races.h"

#include <fmt/format.h>

namespace warpline::explain {
namespace {

using Kind = WarpAccess::Kind;

u32 thread_of(const WarpAccess& access, Touch touch) { return access.warp * kWarpLanes + touch.lane; }

bool is_same_warp(const WarpAccess& a, const WarpAccess& b) { return a.block == b.block && a.warp == b.warp; }

bool releases_to_grid(const isa::Instruction& in) {
  return !in.has("cta") && (in.kind == isa::Kind::Fence || in.kind == isa::Kind::ClusterBarrier || in.has("release") ||
                            in.has("acq_rel"));
}

std::string cure_for(const WarpAccess& earlier, const WarpAccess& now, Finding::Kind kind) {
  if (kind == Finding::Kind::WrittenReadOnly) {
    return "drop __ldg, .nc or const __restrict__ from this load, or write the data in an earlier launch. The compiler "
           "moves a read-only load past stores and barriers.";
  }
  if (earlier.kind == Kind::Copying)
    return "wait for the copy (cp.async.wait_group), then pass a barrier, before its bytes are used.";
  if (earlier.origin == now.origin) return "give each thread an address of its own, or use an atomic.";
  if (earlier.block != now.block) {
    return "blocks run in any order. Make both accesses atomic, move one to a later launch, or hand the data over with "
           "a fence (__threadfence) and then an atomic or volatile flag.";
  }
  return std::string("put a barrier (__syncthreads, bar.sync) between the two, or make both atomic.") +
         (earlier.warp == now.warp
              ? " Within one warp, as here, __syncwarp will do: this GPU's lanes need not run in step."
              : "");
}

}  // namespace

void Races::begin_launch(const arch::Occupancy&) {
  blocks_.clear();
  global_.clear();
  fenced_.clear();
  // As it was written: a default for all loads says nothing of what the programmer meant.
  asks_for_fresh_data_.clear();
  for (const isa::Origin& origin : program().origins) {
    const auto names = [&](const char* word) { return origin.opcode.find(word) != std::string_view::npos; };
    asks_for_fresh_data_.push_back((names(".cg.") || names(".cv.") || names(".wt.")) && !names(".nc."));
  }
}

void Races::block_began(const arch::BlockEvent& event) {
  blocks_.try_emplace(&event.block, event.block, config().core.warps_per_wave * kWarpLanes);
}

void Races::issued(const arch::IssueEvent& event) {
  BlockState& block = blocks_.at(event.warp.block);
  const u32 warp = event.warp.index;
  block.order.step(event.warp, event.in, event.lanes);
  if (!event.lanes) return;
  if (releases_to_grid(event.in)) block.order.publish(warp, fenced_[event.warp.block->number]);
  auto& groups = block.copy_groups[warp];
  if (event.in.kind == isa::Kind::CopyCommit && !groups.empty()) groups.emplace_back();
  // The arrival of a cp.async.mbarrier.arrive comes after all the warp's copies.
  const bool awaits_all = event.in.kind == isa::Kind::Atomic && event.in.has("async");
  if (awaits_all) groups.emplace_back();
  if (event.in.kind != isa::Kind::CopyWait && !awaits_all) return;
  // A copy counts as written when its thread has waited for it, however early the bytes came.
  for (; std::ssize(groups) > (awaits_all ? 0 : event.in.immediate) + 1; groups.pop_front()) {
    for (const u32 copy : groups.front()) block.shared.finish_copy(copy, block.order.time_of(warp));
  }
}

bool Races::is_strong(const isa::Instruction& in) const {
  return in.kind == isa::Kind::Atomic || in.is_strong() ||
         (in.kind != isa::Kind::Copy && asks_for_fresh_data_[in.origin]);
}

void Races::accessed(const arch::AccessEvent& event) {
  const isa::Instruction& in = event.in;
  if (in.kind == isa::Kind::Prefetch || in.kind == isa::Kind::Texture) return;
  BlockState& block = blocks_.at(event.warp.block);
  const LaneMask global = event.access.in(isa::Space::Global);
  const LaneMask shared = in.kind == isa::Kind::Copy ? event.access.active : event.access.in(isa::Space::Shared);
  reported_.clear();
  check_lanes(block, event, isa::Space::Global, global);
  const u32 number = check_lanes(block, event, isa::Space::Shared, shared);
  if (in.kind == isa::Kind::Copy) {
    auto& groups = block.copy_groups[event.warp.index];
    (groups.empty() ? groups.emplace_back() : groups.back()).push_back(number);
  }
  if (!is_strong(in)) return;
  for (const u32 lane : Bits(shared | global)) block.order.signal(event.warp.index, in, event.access.address[lane]);
}

WarpAccess Races::describe(const BlockState& block, const arch::AccessEvent& event, isa::Space space) const {
  const isa::Instruction& in = event.in;
  const bool is_global = space == isa::Space::Global, is_copy = in.kind == isa::Kind::Copy;
  const bool is_monotone = is_global && in.kind == isa::Kind::Atomic &&
                           (in.has("min") || in.has("max") || in.has("and") || in.has("or") || in.has("cas"));
  return {.block = event.warp.block->number,
          .time = block.order.time_of(event.warp.index),
          .origin = in.origin,
          .warp = static_cast<u8>(event.warp.index),
          .kind = is_copy && !is_global ? Kind::Copying
                  : is_monotone         ? Kind::Monotone
                  : is_strong(in)       ? Kind::Strong
                  : in.has("nc")        ? Kind::ReadOnly
                                        : Kind::Plain,
          .is_write = is_copy ? !is_global : in.kind != isa::Kind::Load,
          .has_value = in.kind == isa::Kind::Store};
}

u32 Races::check_lanes(BlockState& block, const arch::AccessEvent& event, isa::Space space, LaneMask lanes) {
  if (!lanes) return 0;
  const isa::Access& access = event.access;
  AccessHistory& history = space == isa::Space::Global ? global_ : block.shared;
  Now now{block, history, space, describe(block, event, space)};
  const u32 number = history.add(now.access);
  for (const u32 lane : Bits(lanes)) {
    now.touch = {number, lane};
    const u64 first =
        now.access.kind == Kind::Copying ? access.data[isa::Access::kCopyTarget][lane] : access.address[lane];
    const std::span<AccessHistory::Cell> cells = history.cells(first, access.bytes);
    const u32 cell_bytes = access.bytes == cells.size() ? 1 : 4;
    for (u32 i = 0; i < cells.size(); ++i) {
      const u32 offset = i * cell_bytes;
      now.address = first + offset;
      if (!now.access.is_write) {
        check_read(now, cells[i]);
        continue;
      }
      const u32 word = now.access.has_value ? access.data[offset / 4][lane] : 0;
      check_write(now, cells[i], word >> offset % 4 * 8 & low_bits(8 * cell_bytes));
    }
  }
  return number;
}

void Races::check_read(const Now& now, AccessHistory::Cell& cell) {
  check_pair(now, cell.write);
  auto& [latest, other] = cell.reads;
  const auto matters = [&](Touch read) { return read && !is_ordered(now, read); };
  if (matters(latest) && (!is_same_warp(now.history[latest], now.access) || !matters(other))) other = latest;
  latest = now.touch;
}

void Races::check_write(const Now& now, AccessHistory::Cell& cell, u32 value) {
  // The order of two stores of one value makes no difference, nor does a store of the value that was there.
  const bool changes_nothing = now.access.has_value && now.history[cell.write].has_value && value == cell.value;
  if (changes_nothing && !is_ordered(now, cell.write)) return;
  check_pair(now, cell.write);
  for (const Touch read : cell.reads) check_pair(now, read);
  cell = {.write = now.touch, .value = value};
}

bool Races::is_ordered(const Now& now, Touch earlier) const {
  const WarpAccess& before = now.history[earlier];
  if (before.kind == Kind::Copying) return false;
  if (before.block == now.access.block)
    return now.block.order.is_before(thread_of(before, earlier), before.time, thread_of(now.access, now.touch));
  // Which flag carried the news is not followed: clocks for a whole grid would take time in the square of its size.
  if (!now.block.order.has_heard_from_grid(now.access.warp)) return false;
  if (!before.is_write || before.is_strong()) return true;
  const auto fenced = fenced_.find(before.block);
  return fenced != fenced_.end() && before.time <= fenced->second[before.warp];
}

void Races::check_pair(const Now& now, Touch earlier) {
  if (!earlier) return;
  const WarpAccess& before = now.history[earlier];
  if (before.kind == Kind::ReadOnly || now.access.kind == Kind::ReadOnly) {
    // As in x[i] = f(__ldg(&x[i])): the load comes first both as written and as run.
    const auto place = [&](const WarpAccess& access) { return program().origins[access.origin].position.offset; };
    const bool is_update = now.access.is_write && is_same_warp(before, now.access) && place(before) < place(now.access);
    if (!is_update) report(now, earlier, Finding::Kind::WrittenReadOnly);
    return;
  }
  const auto is_look_before_update = [](const WarpAccess& look, const WarpAccess& update) {
    return !look.is_write && update.kind == Kind::Monotone;
  };
  if ((before.is_strong() && now.access.is_strong()) || is_look_before_update(before, now.access) ||
      is_look_before_update(now.access, before) || is_ordered(now, earlier)) {
    return;
  }
  report(now, earlier, now.space == isa::Space::Global ? Finding::Kind::GlobalRace : Finding::Kind::SharedRace);
}

void Races::report(const Now& now, Touch earlier, Finding::Kind kind) {
  const WarpAccess& before = now.history[earlier];
  if (std::ranges::count(reported_, before.origin)) return;
  reported_.push_back(before.origin);
  const auto party_of = [&](const WarpAccess& access, Touch touch) {
    return party_at(program(), access.origin, access.is_write ? "written" : "read",
                    thread_name(launch(), access.block, thread_of(access, touch)));
  };
  // Which of the two came first is chance, so both orders are one finding.
  const auto [low, high] = std::minmax(before.origin, now.access.origin);
  findings_.add(kind, program(), low, high, [&](Finding& finding) {
    const std::string what = describe_byte(launch(), now.space, now.address);
    finding.summary = kind == Finding::Kind::WrittenReadOnly
                          ? fmt::format("This launch both writes {} and reads it through the read-only path.", what)
                          : fmt::format("Nothing orders two accesses to {}.", what);
    finding.parties = {party_of(before, earlier), party_of(now.access, now.touch)};
    finding.cure = cure_for(before, now.access, kind);
  });
}

}  // namespace warpline::explain
