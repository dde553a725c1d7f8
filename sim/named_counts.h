// A launch's counters by their names. It reads like a constant std::map, in a seventh of the memory: a long program
// keeps some hundreds of counters for each of many launches.
#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "isa/base/lanes.h"

namespace warpline {

class NamedCounts {
 public:
  using Entries = std::vector<std::pair<const std::string&, u64>>;

  NamedCounts() : NamedCounts(Entries()) {}
  // In order of their names, which must last for ever.
  explicit NamedCounts(Entries entries) : entries_(std::make_shared<const Entries>(std::move(entries))) {}

  Entries::const_iterator begin() const { return entries_->begin(); }
  Entries::const_iterator end() const { return entries_->end(); }
  size_t size() const { return entries_->size(); }
  bool empty() const { return entries_->empty(); }
  Entries::const_iterator find(std::string_view name) const {
    const auto found = std::partition_point(begin(), end(), [&](const auto& entry) { return entry.first < name; });
    return found != end() && found->first == name ? found : end();
  }
  bool contains(std::string_view name) const { return find(name) != end(); }
  size_t count(std::string_view name) const { return contains(name); }
  u64 at(std::string_view name) const {
    if (!contains(name)) throw std::out_of_range("there is no counter " + std::string(name));
    return (*this)[name];
  }
  // 0 for a name that it lacks.
  u64 operator[](std::string_view name) const {
    const auto found = find(name);
    return found == end() ? 0 : found->second;
  }

  bool operator==(const NamedCounts& other) const { return *entries_ == *other.entries_; }
  template <class Order>
  operator std::map<std::string, u64, Order>() const {
    return {begin(), end()};
  }

 private:
  std::shared_ptr<const Entries> entries_;
};

}  // namespace warpline
