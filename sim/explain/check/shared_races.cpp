#include "sim/explain/check/shared_races.h"

#include <fmt/format.h>

namespace warpline::explain {
namespace {

std::string coordinates_text(isa::Dim3 at) { return fmt::format("({},{},{})", at.x, at.y, at.z); }

}  // namespace

void SharedRaces::Shadow::split_into_bytes() {
  std::vector<Cell> bytes;
  bytes.reserve(cells.size() * cell_bytes);
  for (const Cell& word : cells) {
    for (u32 byte = 0; byte < cell_bytes; ++byte) {
      bytes.push_back(word);
      if (word.value) bytes.back().value = *word.value >> 8 * byte & 0xFF;
    }
  }
  cells = std::move(bytes);
  cell_bytes = 1;
}

void SharedRaces::block_began(const arch::BlockEvent& event) {
  if (launch().shared_bytes) blocks_.try_emplace(&event.block, event.block, config().core.warps_per_wave * kWarpLanes);
}

SharedRaces::Shadow* SharedRaces::shadow_of(const isa::Warp& warp) {
  const auto found = blocks_.find(warp.block);
  return found == blocks_.end() ? nullptr : &found->second;
}

void SharedRaces::issued(const arch::IssueEvent& event) {
  Shadow* shadow = shadow_of(event.warp);
  if (!shadow) return;
  shadow->order.step(event.warp, event.in, event.lanes);
  if (!event.lanes) return;
  auto& groups = shadow->copy_groups[event.warp.index];
  if (event.in.kind == isa::Kind::CopyCommit && !groups.empty()) groups.emplace_back();
  if (event.in.kind == isa::Kind::CopyWait) finish_copies(*shadow, event.warp.index, event.in.immediate);
}

// A copy counts as written when its thread has waited for it, however early the bytes came.
void SharedRaces::finish_copies(Shadow& shadow, u32 warp, size_t groups_left) {
  for (auto& groups = shadow.copy_groups[warp]; groups.size() > groups_left + 1; groups.pop_front()) {
    for (const Copy& copy : groups.front()) {
      for (u32 offset = 0; offset < copy.bytes; offset += shadow.cell_bytes) {
        Touch& write = shadow.cells[(copy.address + offset) / shadow.cell_bytes].write;
        if (write.kind != Touch::Copying || write.thread != copy.thread) continue;
        write.kind = Touch::Plain;
        write.time = shadow.order.time_of(warp);
      }
    }
  }
}

void SharedRaces::accessed(const arch::AccessEvent& event) {
  const isa::Instruction& in = event.in;
  const isa::Access& access = event.access;
  Shadow* shadow = shadow_of(event.warp);
  if (!shadow || in.kind == isa::Kind::Prefetch || in.kind == isa::Kind::Texture) return;
  const LaneMask lanes = in.kind == isa::Kind::Copy ? access.active : access.in(isa::Space::Shared);
  if (lanes && access.bytes < shadow->cell_bytes) shadow->split_into_bytes();
  reported_.clear();
  for (const u32 lane : Bits(lanes)) check_lane(*shadow, event, lane);
  if (in.kind != isa::Kind::Atomic && !in.is_strong()) return;
  for (const u32 lane : Bits(lanes | access.in(isa::Space::Global))) {
    shadow->order.signal(event.warp.index, in, access.address[lane]);
  }
}

void SharedRaces::check_lane(Shadow& shadow, const arch::AccessEvent& event, u32 lane) {
  const isa::Instruction& in = event.in;
  const isa::Access& access = event.access;
  const bool is_copy = in.kind == isa::Kind::Copy, is_atomic = in.kind == isa::Kind::Atomic;
  const Touch now{.time = shadow.order.time_of(event.warp.index),
                  .origin = in.origin,
                  .thread = static_cast<u16>(event.warp.index * kWarpLanes + lane),
                  .kind = is_copy                       ? Touch::Copying
                          : is_atomic || in.is_strong() ? Touch::Strong
                                                        : Touch::Plain,
                  .is_write = in.kind != isa::Kind::Load};
  const u32 address = is_copy ? access.data[isa::Access::kCopyTarget][lane] : access.address[lane];
  if (const size_t needed = (address + access.bytes) / shadow.cell_bytes; shadow.cells.size() < needed) {
    shadow.cells.resize(needed);
  }
  for (u32 offset = 0; offset < access.bytes; offset += shadow.cell_bytes) {
    Cell& cell = shadow.cells[(address + offset) / shadow.cell_bytes];
    if (!now.is_write || (is_atomic && !in.has("exch"))) check_initialised(shadow, cell, address + offset, now);
    if (!now.is_write) {
      check_read(shadow, cell, address + offset, now);
      continue;
    }
    std::optional<u32> value;
    if (in.kind == isa::Kind::Store)
      value = access.data[offset / 4][lane] >> offset % 4 * 8 & low_bits(8 * shadow.cell_bytes);
    check_write(shadow, cell, address + offset, now, value);
  }
  if (!is_copy) return;
  auto& groups = shadow.copy_groups[event.warp.index];
  (groups.empty() ? groups.emplace_back() : groups.back()).push_back({address, access.bytes, now.thread});
}

void SharedRaces::check_read(Shadow& shadow, Cell& cell, u32 address, const Touch& now) {
  check_pair(shadow, address, cell.write, now);
  auto& [latest, other] = cell.reads;
  const auto matters = [&](const Touch& read) {
    return read.kind != Touch::None && !shadow.order.is_before(read.thread, read.time, now.thread);
  };
  if (matters(latest) && (latest.thread / kWarpLanes != now.thread / kWarpLanes || !matters(other))) other = latest;
  latest = now;
}

void SharedRaces::check_write(Shadow& shadow, Cell& cell, u32 address, const Touch& now, std::optional<u32> value) {
  // The order of two stores of one value makes no difference.
  if (!value || value != cell.value) check_pair(shadow, address, cell.write, now);
  for (const Touch& read : cell.reads) check_pair(shadow, address, read, now);
  cell = {.write = now, .value = value};
}

bool SharedRaces::is_first_of_instruction(u64 key) {
  if (std::ranges::find(reported_, key) != reported_.end()) return false;
  reported_.push_back(key);
  return true;
}

Party SharedRaces::party_of(const Touch& touch) const {
  return party_at(program(), touch.origin, touch.is_write ? "written" : "read",
                  "thread " + coordinates_text(launch().block.at(touch.thread)));
}

void SharedRaces::check_pair(const Shadow& shadow, u32 address, const Touch& earlier, const Touch& now) {
  if (earlier.kind == Touch::None || (earlier.kind == Touch::Strong && now.kind == Touch::Strong)) return;
  if (earlier.kind != Touch::Copying && shadow.order.is_before(earlier.thread, earlier.time, now.thread)) return;
  if (!is_first_of_instruction(earlier.origin)) return;
  // Which of the two came first is chance, so both orders are one finding.
  const auto [low, high] = std::minmax(earlier.origin, now.origin);
  findings_.add(Finding::Kind::SharedRace, program(), low, high, [&](Finding& finding) {
    finding.summary = fmt::format("In block {}, nothing orders two accesses to byte {} of shared memory.",
                                  coordinates_text(shadow.block.id), address);
    finding.parties = {party_of(earlier), party_of(now)};
    if (earlier.kind == Touch::Copying) {
      finding.cure = "wait for the copy (cp.async.wait_group), then pass a barrier, before its bytes are used.";
    } else if (earlier.origin == now.origin) {
      finding.cure = "give each thread an address of its own, or use an atomic.";
    } else {
      finding.cure = "put a barrier (__syncthreads, bar.sync) between the two, or make both atomic.";
      if (earlier.thread / kWarpLanes == now.thread / kWarpLanes) {
        finding.cure += " Within one warp, as here, __syncwarp will do: this GPU's lanes need not run in step.";
      }
    }
  });
}

void SharedRaces::check_initialised(const Shadow& shadow, const Cell& cell, u32 address, const Touch& now) {
  if (cell.write.kind != Touch::None || !is_first_of_instruction(~u64{0})) return;
  findings_.add(Finding::Kind::UninitialisedRead, program(), now.origin, 0, [&](Finding& finding) {
    finding.summary = fmt::format("No thread of block {} had written byte {} of shared memory.",
                                  coordinates_text(shadow.block.id), address);
    finding.parties = {party_of(now)};
    finding.parties[0].role = "read";
    finding.cure = "write it first, and pass a barrier: a block finds in shared memory whatever the last one left.";
  });
}

}  // namespace warpline::explain
