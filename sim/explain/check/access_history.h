// For each word of one memory: who wrote it last, and two who have read it since.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "sim/explain/check/sparse_pages.h"

namespace warpline::explain {

// What the lanes of one warp's instruction have in common.
struct WarpAccess {
  enum class Kind : u8 {
    Plain,
    Strong,    // atomic, volatile or the like
    Monotone,  // an atomic that programs skip after a plain look at the word: a minimum, say
    ReadOnly,  // ld.global.nc
    Copying,   // asynchronous, and not yet waited for
  };

  u64 block = 0;
  u32 time = 0;  // by its ThreadOrder
  u32 origin = 0;
  u8 warp = 0;
  Kind kind = Kind::Plain;
  bool is_write = false;
  bool has_value = false;  // a store, whose value the cell keeps

  bool is_strong() const { return kind == Kind::Strong || kind == Kind::Monotone; }
  bool operator==(const WarpAccess&) const = default;
};

// One lane's part in a WarpAccess. It is small because there are three for each word.
struct Touch {
  u32 access : 27 = 0;  // 0: none
  u32 lane : 5 = 0;

  explicit operator bool() const { return access != 0; }
};

class AccessHistory {
 public:
  // A word; or a byte, in a page that has seen a narrower access.
  struct Cell {
    Touch write;
    std::array<Touch, 2> reads;  // from different warps if there are such
    u32 value = 0;
  };

  // `recent` is roughly how many pairs of a warp and an instruction are in use at a time.
  explicit AccessHistory(size_t recent) : recent_(recent) {}

  // Returns its number, which equal accesses share. If there are too many, it forgets all that came before.
  u32 add(const WarpAccess& access);
  const WarpAccess& operator[](Touch touch) const { return accesses_[touch.access]; }
  // The copy that `add` numbered has been waited for.
  void finish_copy(u32 number, u32 time);
  // Of an aligned access. Each cell stands for `bytes / size()` bytes.
  std::span<Cell> cells(u64 address, u32 bytes);
  void clear();

 private:
  using Pages = SparsePages<std::vector<Cell>, 512>;

  Pages pages_;
  std::vector<WarpAccess> accesses_{1};
  std::vector<u32> recent_;  // numbers, by a hash
};

}  // namespace warpline::explain
