// One warp's memory instruction, between the registers and whatever holds the bytes.
#pragma once

#include <cstring>

#include "isa/exec/warp.h"

namespace warpline::isa {

struct Access {
  static constexpr u32 kMaxWords = 8;
  // A texture fetch keeps its texels' offsets, then their values, in the first rows of `data`: up to four words for
  // each of eight texels. The next row has the lanes that need each of those, and three more are the fetch's own.
  static constexpr u32 kMaxTexels = 32, kMaxRows = kMaxTexels + 4;
  // cp.async: where in shared memory each lane's bytes go, and how many of them come from memory.
  static constexpr u32 kCopyTarget = 4, kCopySize = 5;

  LaneMask active = 0;              // lanes that receive a result
  std::array<LaneMask, 4> lanes{};  // those that touch memory, by space
  LaneMask remote = 0;              // those that touch the shared memory of another block of the cluster
  u32 bytes = 0;                    // for each lane
  u32 texels = 0;
  bool is_run = false;  // all lanes are in one buffer or in shared memory, and access one word after another
  const Allocation* allocation = nullptr;           // set if every global lane is inside the same one
  Row* data = nullptr;                              // a lane's bytes are a column: four in each row
  alignas(64) std::array<u64, kWarpLanes> address;  // within the lane's space

  // The rows of `data` that its owner must provide.
  static u32 rows_for(const Instruction& in) {
    if (in.kind == Kind::Texture) return kMaxRows;
    const bool is_plain = in.is("ld") || in.is("st");
    return is_plain ? (in.bytes + 3) / 4 : (in.kind == Kind::Atomic && in.bytes <= 8 ? 4 : kMaxWords);
  }

  LaneMask& in(Space space) { return lanes[static_cast<size_t>(space)]; }
  LaneMask in(Space space) const { return lanes[static_cast<size_t>(space)]; }
  Row& texel_lanes() const { return data[kMaxTexels]; }
  u32 words() const { return (bytes + 3) / 4; }
  // An atomic's two operands are in rows 0 to 3; the old value replaces the first.
  u64 operand(size_t which, u32 lane) const { return join_words(data[2 * which][lane], data[2 * which + 1][lane]); }
  void set_old_value(u32 lane, u64 value) const { data[0][lane] = value, data[1][lane] = value >> 32; }
};

// Computes addresses, faults on bad ones, and takes the values to be stored. `lanes` is not empty.
void begin_access(const Instruction& in, Warp& warp, LaneMask lanes, Access& access);

void note_results(const Instruction& in, const Warp& warp, const Access& access);

// Puts the results in their registers, or for cp.async in shared memory.
inline void finish_access(const Instruction& in, Warp& warp, Access& access) {
  if (warp.watch) [[unlikely]] {
    note_results(in, warp, access);
  }
  if (in.deliver) in.deliver(in, warp, access);
}

// Faults unless `bytes` at `address` of `space` may be used.
void check_address(const Instruction& in, const Warp& warp, u32 lane, Space space, u64 address, u32 bytes);

// The three below move the bytes of `lanes`, from or to `place(lane)`, between there and rows of data.
template <class Place>
void load_lanes(Row* rows, LaneMask lanes, u32 bytes, Place place) {
  const auto each = [&](auto move) {
    if (lanes == kAllLanes) {
      for (u32 lane = 0; lane < kWarpLanes; ++lane) move(lane);
    } else {
      for (const u32 lane : Bits(lanes)) move(lane);
    }
  };
  if (bytes == 4) return each([&](u32 lane) { std::memcpy(&rows[0][lane], place(lane), 4); });
  if (bytes == 1) return each([&](u32 lane) { rows[0][lane] = *place(lane); });
  if (bytes == 2) return each([&](u32 lane) { rows[0][lane] = place(lane)[0] | place(lane)[1] << 8; });
  if (bytes == 16 && lanes == kAllLanes) {
    std::array<u32, 4 * kWarpLanes> words;
    each([&](u32 lane) { std::memcpy(&words[size_t{4} * lane], place(lane), 16); });
    for (size_t lane = 0; lane < kWarpLanes; ++lane) {
      for (size_t word = 0; word < 4; ++word) rows[word][lane] = words[4 * lane + word];
    }
    return;
  }
  for (size_t word = 0; word < bytes / 4; ++word) {
    each([&](u32 lane) { std::memcpy(&rows[word][lane], place(lane) + 4 * word, 4); });
  }
}

// Visits lanes so that, of those that store `bytes` to one address, the one that hardware keeps comes last. A store
// goes in passes of 128 bytes: in each the lowest lane wins, and a later pass overwrites an earlier one.
template <class Visit>
void in_store_order(LaneMask lanes, u32 bytes, Visit visit) {
  const u32 per_pass = sizeof(Row) / std::max(bytes, 4U);
  if (lanes == kAllLanes && per_pass == kWarpLanes) {
    for (u32 lane = kWarpLanes; lane-- > 0;) visit(lane);
    return;
  }
  for (u32 first = 0; first < kWarpLanes; first += per_pass) {
    for (LaneMask left = lanes & low_bits(per_pass) << first; left;) {
      const u32 lane = std::bit_width(left) - 1;
      left ^= 1U << lane;
      visit(lane);
    }
  }
}

template <class Place>
void store_lanes(const Row* rows, LaneMask lanes, u32 bytes, Place place) {
  const auto each = [&](auto move) { in_store_order(lanes, bytes, move); };
  if (bytes == 16) {
    std::array<u32, 4 * kWarpLanes> words;
    for (size_t lane = 0; lane < kWarpLanes; ++lane) {
      for (size_t word = 0; word < 4; ++word) words[4 * lane + word] = rows[word][lane];
    }
    return each([&](u32 lane) { std::memcpy(place(lane), &words[size_t{4} * lane], 16); });
  }
  for (size_t word = 0; word < bytes / 4; ++word) {
    each([&](u32 lane) { std::memcpy(place(lane) + 4 * word, &rows[word][lane], 4); });
  }
  if (bytes >= 4) return;
  each([&](u32 lane) {
    for (u32 byte = 0; byte < bytes; ++byte) place(lane)[byte] = rows[0][lane] >> 8 * byte;
  });
}

// One lane of an atomic. Returns the old value.
inline u64 update_word(const Instruction& in, Space space, u8* place, u64 operand, u64 second_operand) {
  const auto update = [&]<class Word>(Word old) -> u64 {
    std::memcpy(&old, place, sizeof old);
    const auto updated = static_cast<Word>(in.update(in, space, old, operand, second_operand));
    std::memcpy(place, &updated, sizeof updated);
    return old;
  };
  return in.bytes == 4 ? update(u32{}) : in.bytes == 8 ? update(u64{}) : update(u16{});
}

// One lane of an exchange of 128 bits, whose two operands are in rows 0 to 3 and 4 to 7.
void exchange_quadword(const Instruction& in, const Access& access, u32 lane, u8* place);

template <class Place>
void update_lanes(const Instruction& in, Space space, Access& access, LaneMask lanes, Place place) {
  for (const u32 lane : Bits(lanes)) {
    if (in.bytes == 16) {
      exchange_quadword(in, access, lane, place(lane));
    } else {
      access.set_old_value(lane, update_word(in, space, place(lane), access.operand(0, lane), access.operand(1, lane)));
    }
  }
}

// Carries out an access for `lanes`, which lie in `space`, on memory that is simply there.
template <class Place>
void perform(const Instruction& in, Space space, Access& access, LaneMask lanes, Place place) {
  if (access.is_run && in.kind != Kind::Atomic) {
    in.kind == Kind::Store ? copy_row(place(0), access.data) : copy_row(access.data, place(0));
  } else if (in.kind == Kind::Store) {
    store_lanes(access.data, lanes, access.bytes, place);
  } else if (in.kind == Kind::Atomic) {
    update_lanes(in, space, access, lanes, place);
  } else {
    load_lanes(access.data, lanes, access.bytes, place);
  }
}

template <class Place>
void perform(const Instruction& in, Space space, Access& access, Place place) {
  perform(in, space, access, access.in(space), place);
}

void perform_shared(const Instruction& in, Block& block, Access& access);
// Those of the remote lanes that go to the block of this rank, and their part of the access.
LaneMask lanes_for_rank(const Access& access, u32 rank);
void perform_remote(const Instruction& in, Block& target, Access& access);
void perform_global(const Instruction& in, const GlobalMemory& memory, Access& access);

}  // namespace warpline::isa
