#include "sim/sample/samples.h"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>

namespace warpline::sample {
namespace {

constexpr double kSameWork = 0.005;
// For what a few samples cannot show: caches that are only nearly as they would be, and the luck of the schedule.
constexpr double kLeastMargin = 0.015;

double largest(const Numbers& numbers) { return std::abs(numbers).max(); }
double mean_of(const Numbers& numbers) { return numbers.sum() / static_cast<double>(numbers.size()); }

// Along a power law, or a straight line where there is none.
double between(double from, double to, double part) {
  return from > 0 && to > 0 ? from * std::pow(to / from, part) : std::max(0.0, from + part * (to - from));
}

}  // namespace

// If all counts grow alike, so do the figures. Otherwise the truth lies somewhere between their rates.
double Samples::doubt_about(const Numbers& step) const {
  constexpr double kOfMix = 0.5, kOfSize = 0.02;
  if (growth_ == Growth::Unknown) return largest(step);
  return kOfMix * largest(step - mean_of(step)) + kOfSize * std::abs(mean_of(step));
}

// Its margins are for one more piece of that work, and so do not shrink to nothing as samples are added.
Samples::Guess Samples::mean_at(const Numbers& place) const {
  std::vector<const Figures*> twins;
  for (const Sample& sample : samples_) {
    if (largest(sample.place - place) <= kSameWork) twins.push_back(&sample.figures);
  }
  const auto count = static_cast<double>(twins.size());
  const Numbers zeros(twins[0]->values.size());
  Guess mean{{zeros, zeros}};
  for (const Figures* twin : twins) {
    mean.figures.values += twin->values / count;
    mean.figures.margins += twin->margins / count;
  }
  if (twins.size() == 1) return mean;
  Numbers variance = zeros;
  for (const Figures* twin : twins) variance += std::pow(twin->values - mean.figures.values, 2.0) / (count - 1);
  const double student = quantile(boost::math::students_t(count - 1), 0.95);
  mean.figures.margins += student * std::sqrt(variance * (1 + 1 / count));
  mean.uncertainty = std::sqrt(variance[0] / count) / std::max(1.0, mean.figures.values[Figures::kCycles]);
  return mean;
}

// From the nearest sample: in proportion to the work, or along the line to a second sample if that is less in doubt.
Samples::Guess Samples::guess(const Numbers& work) const {
  constexpr double kFurthestBeyond = 2, kOfCurvature = 0.04;
  const Numbers place = std::log(work);
  const auto nearest =
      std::ranges::min_element(samples_, {}, [&](const Sample& sample) { return doubt_about(place - sample.place); });
  const Numbers step = place - nearest->place;
  Guess guess = mean_at(nearest->place);
  guess.nearest = nearest - samples_.begin();
  guess.doubt = doubt_about(step);

  const Sample* second = nullptr;
  double second_part = 0;
  for (const Sample& other : samples_) {
    const Numbers line = other.place - nearest->place;
    if (largest(line) <= 2 * kSameWork) continue;
    const double part = (step * line).sum() / (line * line).sum();
    const double doubt = doubt_about(step - part * line) + kOfCurvature * largest(step) * (1 + largest(line));
    if (part < -kFurthestBeyond || part > 1 || doubt >= guess.doubt) continue;
    guess.doubt = doubt;
    second = &other;
    second_part = part;
  }

  Numbers& values = guess.figures.values;
  if (second) {
    const Numbers further = mean_at(second->place).figures.values;
    for (size_t i = 0; i < values.size(); ++i) values[i] = between(values[i], further[i], second_part);
  } else {
    values *= std::exp(mean_of(step));
  }
  guess.figures.margins += (kLeastMargin + guess.doubt) * values;
  return guess;
}

}  // namespace warpline::sample
