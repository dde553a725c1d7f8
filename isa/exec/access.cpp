#include "isa/exec/access.h"

#include <fmt/format.h>

#include "isa/base/vectorized.h"
#include "isa/exec/cluster.h"
#include "isa/exec/watch.h"
#include "isa/exec/whole_warp.h"

namespace warpline::isa {
namespace {

std::string_view verb_of(const Instruction& in) {
  if (in.kind == Kind::Store) return "store";
  return in.kind == Kind::Atomic ? "atomic" : "load";
}

// The end of the part of a space that starts at 0.
u64 limit_of(const Instruction& in, const Warp& warp, Space space) {
  const Program& program = *warp.launch->program;
  if (space == Space::Shared) return warp.launch->shared_bytes;
  if (space == Space::Constant) return program.module->constant_bytes + warp.launch->constant_argument_bytes;
  return in.is_spill || !program.callees.empty() ? program.local_bytes : program.declared_local_bytes;
}

// Whether every one of `lanes` is aligned and starts between `first` and `last`.
bool all_within(const Access& access, LaneMask lanes, u64 first, u64 last) {
  const u64 misaligned = access.bytes - 1;
  u64 bad = 0;
  for (u32 lane = 0; lane < kWarpLanes; ++lane) {
    const u64 address = access.address[lane];
    const u64 wrong = ((address - first) | (last - address) | address) >> 63 | (address & misaligned);
    bad |= wrong & static_cast<s32>(all_if((lanes & kLaneBit[lane]) != 0));
  }
  return bad == 0;
}

bool begin_within_bounds(const Instruction& in, const Warp& warp, Access& access) {
  WarpOffsets lanes;
  if (!lanes.find(in, warp, access.active)) return false;
  lanes.list_addresses(access.address);
  access.allocation = lanes.buffer;
  access.is_run = lanes.is_run;
  return true;
}

void compute_addresses(const Instruction& in, const Warp& warp, Access& access) {
  const Row &low = warp.row(in.src[0]), &high = warp.row(in.src[1]);
  const u64 offset = in.immediate + (in.in_frame ? warp.flow.path().frame : 0);
  const u64 kept = in.space == Space::Global || in.space == Space::Generic ? ~u64{0} : low_bits(32);
  std::array<u64, kWarpLanes> addresses;
  for (u32 lane = 0; lane < kWarpLanes; ++lane) addresses[lane] = (join_words(low[lane], high[lane]) + offset) & kept;
  access.address = addresses;
}

void sort_into_spaces(Access& access) {
  for (const u32 lane : Bits(access.in(Space::Global))) {
    const u64 window = (access.address[lane] >> 32) - window_of(Space::Global);
    if (window == 0 || window >= access.lanes.size()) continue;
    access.address[lane] &= low_bits(32);
    access.in(Space::Global) &= ~kLaneBit[lane];
    access.lanes[window] |= kLaneBit[lane];
  }
}

constexpr u64 kNullRange = 1 << 20;

bool is_in_buffer(const GlobalMemory& memory, u64 address, u32 bytes) {
  const Allocation* allocation = memory.find(address);
  return allocation && allocation->holds(address, bytes);
}

bool only_reads(const Instruction& in) { return in.kind == Kind::Load || in.kind == Kind::Copy; }

// Gives zeros to a lane that loads from outside every buffer, if the launch allows that.
bool excuse_stray_load(const Instruction& in, const Warp& warp, u32 lane, u32 bytes, Access& access) {
  const Launch& launch = *warp.launch;
  const u64 address = access.address[lane];
  if (!launch.allow_stray_loads || !only_reads(in) || address < kNullRange || address % in.bytes ||
      is_in_buffer(*launch.memory, address, bytes)) {
    return false;
  }
  access.in(Space::Global) &= ~kLaneBit[lane];
  for (u32 word = 0; word < access.words(); ++word) access.data[word][lane] = 0;
  std::call_once(*launch.first_stray_load, [&] {
    if (!launch.warn) return;
    launch.warn(fmt::format("{}: stray global load of {} bytes at {:#x}, {}; it and any others read zeros",
                            warp.describe(in, lane), bytes, address, launch.memory->describe_nearest(address)));
  });
  return true;
}

// Separates the lanes whose shared address names another block of the cluster.
void check_shared_lane(const Instruction& in, const Warp& warp, u32 lane, Access& access) {
  u64& address = access.address[lane];
  const u32 rank = rank_in(address, *warp.block);
  const bool is_in_cluster = rank < warp.launch->blocks_per_cluster();
  check_address(in, warp, lane, Space::Shared, is_in_cluster ? offset_in_block(address) : address, access.bytes);
  if (rank == warp.block->rank) {
    address = offset_in_block(address);
  } else {
    access.in(Space::Shared) &= ~kLaneBit[lane];
    access.remote |= kLaneBit[lane];
  }
}

void check_space(const Instruction& in, const Warp& warp, Space space, Access& access) {
  const LaneMask lanes = access.in(space);
  u64 first = 0, bytes = 0;
  if (space == Space::Global) {
    access.allocation = warp.launch->memory->find(access.address[std::countr_zero(lanes)]);
    if (access.allocation) first = access.allocation->address, bytes = access.allocation->bytes;
  } else if (in.space != Space::Generic || space == Space::Shared || in.kind == Kind::Load) {
    bytes = limit_of(in, warp, space);
  }
  if (bytes >= access.bytes && all_within(access, lanes, first, first + bytes - access.bytes)) return;
  if (space == Space::Global) access.allocation = nullptr;
  for (const u32 lane : Bits(lanes)) {
    // The bytes that cp.async fills with zeros need not exist.
    const u32 needed = in.kind == Kind::Copy ? access.data[Access::kCopySize][lane] : access.bytes;
    if (in.kind == Kind::Prefetch) {
      if (space != Space::Global || !warp.launch->memory->find(access.address[lane]))
        access.in(space) &= ~kLaneBit[lane];
    } else if (space == Space::Shared) {
      check_shared_lane(in, warp, lane, access);
    } else if (space != Space::Global || !excuse_stray_load(in, warp, lane, needed, access)) {
      check_address(in, warp, lane, space, access.address[lane], needed);
    }
  }
}

void begin(const Instruction& in, Warp& warp, LaneMask lanes, Access& access) {
  access.active = lanes;
  access.lanes = {};
  access.remote = 0;
  access.in(in.space == Space::Generic ? Space::Global : in.space) = lanes;
  access.bytes = in.bytes;
  access.texels = 0;
  access.is_run = false;
  access.allocation = nullptr;
  const bool is_checked = WarpOffsets::suit(in) && begin_within_bounds(in, warp, access);
  if (!is_checked) compute_addresses(in, warp, access);
  if (in.gather) in.gather(in, warp, access);
  if (is_checked || in.kind == Kind::Texture) return;
  if (in.space == Space::Generic) sort_into_spaces(access);
  for (u32 space = 0; space < access.lanes.size(); ++space) {
    if (access.lanes[space]) check_space(in, warp, static_cast<Space>(space), access);
  }
}

void in_shared(const Instruction& in, Block& block, Access& access) {
  u8* base = block.shared.data();
  perform(in, Space::Shared, access, [&](u32 lane) { return base + access.address[lane]; });
}

void in_global(const Instruction& in, const GlobalMemory& memory, Access& access) {
  if (const Allocation* buffer = access.allocation) {
    u8* const host = buffer->host;
    const u64 first = buffer->address;
    return perform(in, Space::Global, access, [&](u32 lane) { return host + (access.address[lane] - first); });
  }
  perform(in, Space::Global, access, [&](u32 lane) { return memory.host(access.address[lane]); });
}

}  // namespace

[[gnu::noinline]] void check_address(const Instruction& in, const Warp& warp, u32 lane, Space space, u64 address,
                                     u32 bytes) {
  const auto fail = [&](std::string_view problem, std::string_view detail) {
    warp.fault(
        in, lane,
        fmt::format("{} {} {} of {} bytes at {:#x}{}", problem, name_of(space), verb_of(in), bytes, address, detail));
  };
  const GlobalMemory& memory = *warp.launch->memory;
  if (space == Space::Global && address < kNullRange) fail("null pointer in a", "");
  if (address % in.bytes) fail("misaligned", fmt::format(", which is not a multiple of {}", in.bytes));
  if (space == Space::Constant && in.kind != Kind::Load) fail("illegal", ": constant memory is read-only");
  if (space == Space::Local && in.kind == Kind::Atomic) fail("illegal", ": atomics work on global and shared memory");
  if (space == Space::Global) {
    if (is_in_buffer(memory, address, bytes)) return;
    fail("out-of-bounds", fmt::format(", {}{}", memory.describe_nearest(address),
                                      only_reads(in) ? "; --allow-stray-loads lets such loads read zeros" : ""));
  } else if (space == Space::Constant && address >= kParameterBase) {
    const u32 limit = warp.launch->program->definition->bytes;
    if (address - kParameterBase + bytes > limit)
      fail("out-of-bounds", fmt::format(", past the {} bytes of parameters", limit));
  } else if (const u64 limit = limit_of(in, warp, space); address + bytes > limit) {
    fail("out-of-bounds", fmt::format(", past the {} bytes of {} memory", limit, name_of(space)));
  }
}

void begin_access(const Instruction& in, Warp& warp, LaneMask lanes, Access& access) {
  vectorized<begin>(in, warp, lanes, access);
  if (warp.watch) [[unlikely]] {
    warp.watch->note_request(in, warp, access);
  }
}

void note_results(const Instruction& in, const Warp& warp, const Access& access) {
  warp.watch->note_results(in, warp, access);
}

void exchange_quadword(const Instruction& in, const Access& access, u32 lane, u8* place) {
  std::array<u32, 4> old, first, second;
  std::memcpy(old.data(), place, sizeof old);
  for (size_t word = 0; word < 4; ++word) {
    first[word] = std::exchange(access.data[word][lane], old[word]);
    second[word] = access.data[4 + word][lane];
  }
  if (in.has("exch") || old == first) std::memcpy(place, (in.has("exch") ? first : second).data(), sizeof old);
}

LaneMask lanes_for_rank(const Access& access, u32 rank) {
  LaneMask lanes = 0;
  for (const u32 lane : Bits(access.remote)) {
    if (access.address[lane] == in_block(rank, access.address[lane])) lanes |= kLaneBit[lane];
  }
  return lanes;
}

void perform_remote(const Instruction& in, Block& target, Access& access) {
  perform(in, Space::Shared, access, lanes_for_rank(access, target.rank),
          [&](u32 lane) { return &target.shared[offset_in_block(access.address[lane])]; });
}

void perform_shared(const Instruction& in, Block& block, Access& access) { vectorized<in_shared>(in, block, access); }

void perform_global(const Instruction& in, const GlobalMemory& memory, Access& access) {
  vectorized<in_global>(in, memory, access);
}

}  // namespace warpline::isa
