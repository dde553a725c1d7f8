// Spreads lines over the sets of a cache, or addresses over the slices of the L2.
#pragma once

#include "arch/policies/registry.h"
#include "isa/base/lanes.h"

namespace warpline::arch {

// Numbers are laid out in rows, as long as there are places; a policy turns each row by some amount. So a
// contiguous range always fills all places evenly, and policies differ in what they do to strides.
class Indexing {
 public:
  struct Context {};

  virtual ~Indexing() = default;
  // As a fraction of the row, in units of 2^-32. It may be called from several threads at once.
  virtual u32 rotation(u32 row) const = 0;
};

class HashedIndexing final : public Indexing {
 public:
  explicit HashedIndexing(const Context&) {}
  u32 rotation(u32 row) const override {
    const u32 mixed = row * 0x9E3779B9;
    return (mixed ^ mixed >> 15) * 0x85EBCA6B;
  }
};

class Placement {
 public:
  Placement(const std::string& policy, u32 places, const Environment& environment = {})
      : policy_(Registry<Indexing>::make(policy, {}, environment)) {
    resize(places);
  }

  void resize(u32 places) {
    places_ = places;
    reciprocal_ = ~u64{0} / places;
  }
  u32 places() const { return places_; }
  u32 row_of(u32 number) const {
    __extension__ using Wide = unsigned __int128;
    return static_cast<u32>(Wide{reciprocal_} * (u64{number} + 1) >> 64);
  }
  u32 place_of(u32 number) const {
    const u32 row = row_of(number);
    const u32 place = number - row * places_ + static_cast<u32>(u64{policy_->rotation(row)} * places_ >> 32);
    return place >= places_ ? place - places_ : place;
  }

 private:
  std::unique_ptr<Indexing> policy_;
  u32 places_ = 1;
  u64 reciprocal_ = 0;  // rounded down, which `row_of` makes up for
};

}  // namespace warpline::arch
