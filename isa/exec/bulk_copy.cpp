#include "isa/exec/bulk_copy.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "isa/base/errors.h"
#include "isa/exec/cluster.h"
#include "isa/exec/mbarrier.h"
#include "isa/exec/watch.h"

namespace warpline::isa {
namespace {

constexpr u32 kChunk = 16;  // what a swizzle keeps together

// Calls `visit(offset in the run, shared address, bytes)` for each part that the swizzle leaves whole.
template <class Visit>
void for_each_chunk(BulkCopy::Run run, u32 swizzle, Visit visit) {
  for (u32 done = 0; done < run.bytes;) {
    const u32 at = run.shared + done, bytes = std::min(run.bytes - done, kChunk - at % kChunk);
    visit(done, swizzled(at, swizzle), bytes);
    done += bytes;
  }
}

// A whole chunk is one move of the host's.
void copy_bytes(u8* to, const u8* from, u32 bytes) {
  bytes == kChunk ? std::memcpy(to, from, kChunk) : std::memcpy(to, from, bytes);
}

void round_to_tf32(u8* bytes, u32 count) {
  for (u32 at = 0, word = 0; at < count; at += sizeof word) {
    std::memcpy(&word, bytes + at, sizeof word);
    word = (word + 0xFFF + (word >> 13 & 1)) & 0xFFFFE000;
    std::memcpy(bytes + at, &word, sizeof word);
  }
}

}  // namespace

BulkCopy::BulkCopy(const Instruction& of, const Warp& warp, u32 lane)
    : in(&of),
      route(static_cast<Route>(of.immediate)),
      address(warp.wide(&of.src[kFarLow], lane)),
      shared(offset_in_block(warp.row(of.src[kShared])[lane])),
      policy(warp.row(of.src[kPolicy])[lane]),
      type(of.type),
      launch_(warp.launch),
      block_id_(warp.block->id),
      thread_(warp.index * kWarpLanes + lane) {
  if (warp.watch) warp.watch->note_progress();
  if (route == Route::Load || route == Route::Peer) find_receivers(warp, lane);
  for (size_t i = kCorner; i < in->src.size(); ++i) corner_[i - kCorner] = static_cast<s32>(warp.row(in->src[i])[lane]);
  if (is_tensor() || route == Route::PrefetchMap) {
    locate_map();
    return;
  }
  const u32 bytes = warp.row(in->src[kBytes])[lane];
  if (bytes % kChunk) fault(fmt::format("a bulk copy moves a multiple of 16 bytes, not {}", bytes));
  if (address % kChunk) fault(fmt::format("misaligned bulk copy at {:#x}, which is not a multiple of 16", address));
  if (route != Route::Prefetch) check_shared(shared, bytes, kChunk);
  if (route == Route::Peer) check_shared(address = offset_in_block(address), bytes, kChunk);
  add_run({address, shared, bytes});
}

void BulkCopy::fault(std::string_view cause) const {
  throw Fault(fmt::format("{}: {}", launch_->describe(*in, block_id_, thread_), cause));
}

void BulkCopy::find_receivers(const Warp& warp, u32 lane) {
  const u32 size = launch_->blocks_per_cluster();
  const u32 rank = std::min(rank_in(warp.row(in->src[kShared])[lane], *warp.block), kMaxClusterBlocks);
  ranks = in->has("multicast::cluster") ? warp.row(in->src[kRanks])[lane] & low_bits(kMaxClusterBlocks) : 1U << rank;
  if (ranks >> size) {
    fault(fmt::format("a bulk copy to block {} of a cluster of {}", std::bit_width(ranks) - 1, size));
  }
  barrier = offset_in_block(warp.row(in->src[kBarrier])[lane]);
  check_shared(barrier, sizeof(u64), sizeof(u64));
}

// A map is a parameter, a constant, or in global memory.
void BulkCopy::locate_map() {
  constexpr u32 kAlignment = 64;
  const Program& program = *launch_->program;
  const auto offset = static_cast<u32>(address);
  bool exists = false;
  if (address >> 32 == window_of(Space::Constant)) {
    const u64 end =
        offset >= kParameterBase ? kParameterBase + program.definition->bytes : program.module->constant_bytes;
    exists = offset + sizeof(TensorMap) <= end;
    address = launch_->locate_constant(offset);
  } else if (const Allocation* buffer = launch_->memory->find(address)) {
    exists = buffer->holds(address, sizeof(TensorMap));
  }
  if (!exists)
    fault(fmt::format("no tensor map is at {:#x}: one must be in global, constant or parameter memory", address));
  if (address % kAlignment)
    fault(fmt::format("misaligned tensor map at {:#x}, which is not a multiple of 64", address));
}

void BulkCopy::check_shared(u64 first, u64 bytes, u32 alignment) const {
  if (first % alignment) {
    fault(
        fmt::format("misaligned shared address {:#x} in a bulk copy, which is not a multiple of {}", first, alignment));
  }
  if (first + bytes > launch_->shared_bytes) {
    fault(fmt::format("out-of-bounds bulk copy of {} bytes at {:#x}, past the {} bytes of shared memory", bytes, first,
                      launch_->shared_bytes));
  }
}

void BulkCopy::add_run(Run run) {
  if (run.bytes == 0 || (run.is_outside() && route != Route::Load)) return;
  if (route != Route::Peer && !run.is_outside()) {
    const Allocation* buffer = launch_->memory->find(run.address);
    if (!buffer || !buffer->holds(run.address, run.bytes)) {
      if (route == Route::Prefetch) return;
      fault(fmt::format("out-of-bounds bulk copy of {} bytes at {:#x}, {}", run.bytes, run.address,
                        launch_->memory->describe_nearest(buffer ? run.address + run.bytes - 1 : run.address)));
    }
  }
  runs.push_back(run);
}

void BulkCopy::add_row(const TensorMap& map, u64 row_address, u32 row_shared) {
  const s64 size = bytes_of(type), step = map.element_strides[0], start = corner_[0];
  const auto count = static_cast<s64>(divide_up(map.box[0], step));
  // A store writes on to the end of the row's last 16 bytes.
  s64 limit = route == Route::Store ? static_cast<s64>(round_up(map.dims[0], kChunk / size)) : map.dims[0];
  if (row_address == Run::kOutside) limit = start;
  const auto elements_before = [&](s64 position) {
    return std::clamp<s64>((position - start + step - 1) / step, 0, count);
  };
  const s64 first = elements_before(0), end = std::max(first, elements_before(limit));
  const auto add = [&](u64 from, s64 element, s64 elements) {
    add_run({from, static_cast<u32>(row_shared + element * size), static_cast<u32>(elements * size)});
  };
  add(Run::kOutside, 0, first);
  const s64 together = step == 1 ? end - first : 1;
  for (s64 element = first; element < end; element += together) {
    add(row_address + (start + element * step) * size, element, together);
  }
  add(Run::kOutside, end, count - end);
}

void BulkCopy::follow_map(const u8* bytes) {
  TensorMap map;
  std::memcpy(static_cast<void*>(&map), bytes, sizeof map);
  if (const std::string objection = map.objection(); !objection.empty()) fault("invalid tensor map: " + objection);
  if (const size_t given = in->src.size() - kCorner; given != map.rank()) {
    fault(fmt::format("a copy in {} dimensions, through a tensor map of {}", given, map.rank()));
  }
  type = map.type();
  swizzle = map.swizzle_bytes();
  fills_nan = map.fills_nan;

  const auto side = [&](u32 axis) { return divide_up(map.box[axis], map.element_strides[axis]); };
  u64 rows = 1;
  for (u32 axis = 1; axis < map.rank(); ++axis) rows *= side(axis);
  // A swizzle pads narrower rows to its width.
  const u32 pitch = swizzle ? swizzle : side(0) * bytes_of(type);
  constexpr u32 kBoxAlignment = 128;
  const bool is_prefetch = route == Route::Prefetch;
  if (!is_prefetch) check_shared(shared, swizzle ? round_up(rows * pitch, kBoxAlignment) : rows * pitch, kBoxAlignment);
  constexpr u64 kLargestBox = 256 << 10;
  if (rows * pitch > kLargestBox) fault(fmt::format("a box of {} bytes fits no shared memory", rows * pitch));

  runs.reserve(rows);
  for (u32 row = 0; row < rows; ++row) {
    u64 row_address = map.address;
    bool is_inside = true;
    for (u32 axis = 1, rest = row; axis < map.rank(); rest /= side(axis++)) {
      const s64 position = corner_[axis] + static_cast<s64>(rest % side(axis) * map.element_strides[axis]);
      is_inside &= position >= 0 && position < map.dims[axis];
      row_address += position * map.strides[axis - 1];
    }
    add_row(map, is_inside ? row_address : Run::kOutside, shared + row * pitch);
  }
}

void BulkCopy::land(Block& target, Run run, const u8* bytes) const {
  constexpr u16 kNanFill = 0x7FF7;
  std::array<u16, kChunk / 2> fill;
  fill.fill(fills_nan ? kNanFill : 0);
  for_each_chunk(run, swizzle, [&](u32 offset, u32 at, u32 count) {
    u8* const to = &target.shared[at];
    deposit(Space::Shared, to, run.is_outside() ? reinterpret_cast<const u8*>(fill.data()) : bytes + offset, count);
    if (type == Type::Tf32) round_to_tf32(to, count);
  });
  u64 state = 0;
  std::memcpy(&state, &target.shared[barrier], sizeof state);
  state = Mbarrier(state).after(0, -run.bytes);
  std::memcpy(&target.shared[barrier], &state, sizeof state);
}

void BulkCopy::take(const Block& sender, Run run, u8* bytes) const {
  if (route == Route::Peer) run.shared = run.address;
  for_each_chunk(run, swizzle,
                 [&](u32 offset, u32 at, u32 count) { copy_bytes(bytes + offset, &sender.shared[at], count); });
}

void BulkCopy::deposit(Space space, u8* to, const u8* bytes, u32 count) const {
  if (!reduces()) return copy_bytes(to, bytes, count);
  const u32 size = bytes_of(type);
  for (u32 at = 0; at < count; at += size) {
    u64 old = 0, operand = 0;
    std::memcpy(&old, to + at, size);
    std::memcpy(&operand, bytes + at, size);
    const u64 updated = in->update(*in, space, old, operand, static_cast<u64>(type));
    std::memcpy(to + at, &updated, size);
  }
}

void BulkCopy::store(const Block& sender, Run run, u8* to) const {
  for_each_chunk(run, swizzle, [&](u32 offset, u32 at, u32 count) {
    deposit(Space::Global, to + offset, &sender.shared[at], count);
  });
}

}  // namespace warpline::isa
