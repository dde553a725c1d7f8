// Which bits of a memory are undefined. All are defined until they are said not to be.
#pragma once

#include <array>
#include <map>

#include "sim/explain/check/sparse_pages.h"

namespace warpline::explain {

class MemoryShadow {
 public:
  void undefine(u64 address, u64 bytes);
  void define(u64 address, u64 bytes);
  void define_all();

  // Whether the page of `address` can have an undefined bit. Most of a correct program's have none.
  bool may_be_undefined(u64 address) const { return is_untouched(address) || pages_.has(address); }
  // The undefined bits of each byte, from `address` to the end of its aligned 512 bytes.
  u8* at(u64 address);

 private:
  using Page = std::array<u8, 512>;
  using Pages = SparsePages<Page, sizeof(Page)>;

  bool is_untouched(u64 address) const;
  void fill(u64 address, u64 bytes, u8 bits);
  void forget_untouched(u64 first, u64 end);

  // The ends of ranges, by their starts: whole pages that are undefined, unless `pages_` has them.
  std::map<u64, u64> untouched_;
  Pages pages_;
};

}  // namespace warpline::explain
