// A record for each page of a vast address space, made when it is first needed.
#pragma once

#include <unordered_map>

#include "isa/base/lanes.h"

namespace warpline::explain {

template <class Page, u64 kBytes>
class SparsePages {
 public:
  static constexpr u64 kPageBytes = kBytes;

  // `make()` gives a page that is not there yet.
  template <class Make>
  Page& at(u64 address, Make make) {
    const u64 number = address / kPageBytes;
    if (last_ && last_number_ == number) return *last_;
    auto found = pages_.find(number);
    if (found == pages_.end()) found = pages_.emplace(number, make()).first;
    last_number_ = number;
    return *(last_ = &found->second);
  }
  bool has(u64 address) const { return pages_.contains(address / kPageBytes); }
  void erase(u64 address) {
    pages_.erase(address / kPageBytes);
    last_ = nullptr;
  }
  void clear() {
    pages_.clear();
    last_ = nullptr;
  }

 private:
  std::unordered_map<u64, Page> pages_;
  Page* last_ = nullptr;
  u64 last_number_ = 0;
};

}  // namespace warpline::explain
