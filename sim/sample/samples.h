// Pieces of work that were timed, and what they say of pieces that were not.
#pragma once

#include <valarray>
#include <vector>

#include "isa/base/lanes.h"

namespace warpline::sample {

using Numbers = std::valarray<double>;

// Cycles and then the counters, each with half the width of its 90% confidence interval.
struct Figures {
  static constexpr size_t kCycles = 0, kCounters = 1;

  Numbers values, margins;
};

class Samples {
 public:
  // What is known of how figures grow with the work, before two samples show it. Waves of a full GPU take time in
  // proportion; a launch may be bound by latency, and take none.
  enum class Growth : u8 { Unknown, Proportional };

  struct Guess {
    Figures figures;
    double doubt = 0;  // the part of the margins that comes from the work's being unlike the samples', as a fraction
    double uncertainty = 0;  // of the mean cycles of the samples that did the same work, likewise
    size_t nearest = 0;      // the first of those, by the order in which they were added
  };

  explicit Samples(Growth growth) : growth_(growth) {}

  bool empty() const { return samples_.empty(); }
  size_t size() const { return samples_.size(); }
  // `work` is some positive counts from a functional run, always the same ones.
  void add(const Numbers& work, Figures figures) { samples_.push_back({std::log(work), std::move(figures)}); }
  // There must be a sample.
  Guess guess(const Numbers& work) const;

 private:
  struct Sample {
    Numbers place;  // the logarithms of its work
    Figures figures;
  };

  double doubt_about(const Numbers& step) const;
  Guess mean_at(const Numbers& place) const;

  Growth growth_;
  std::vector<Sample> samples_;
};

}  // namespace warpline::sample
