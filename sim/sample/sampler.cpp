#include "sim/sample/sampler.h"

#include <utility>

namespace warpline::sample {
namespace {

constexpr double kMostDoubt = 0.02, kMostUncertainty = 0.015, kSurprise = 0.05;

// A functional run counts these exactly.
void count_instructions(Figures& figures, const Work& work) {
  constexpr size_t kPlace = place_of(arch::Counter::PtxWarpInstructions);
  figures.values[kPlace] = static_cast<double>(work.instructions);
  figures.margins[kPlace] = 0;
}

// The gaps grow, so that a drift is still seen at little cost, and are odd, so that both halves of a ping-pong are.
bool is_time_to_look_again(u64 uses) {
  u64 next = 11;
  while (next < uses) next = 7 * next + 1;
  return next == uses;
}

// A grid that does not fill the GPU takes as long as its longest warp, or its busiest core.
Numbers numbers_of(const Work& work, const arch::GpuConfig& config) {
  std::vector<double> numbers = amounts_of(work);
  numbers.push_back(1 + static_cast<double>(work.longest_warp));
  numbers.push_back(static_cast<double>(divide_up(work.blocks, config.cores)));
  return {numbers.data(), numbers.size()};
}

}  // namespace

Sampler::Key Sampler::key_of(const isa::Launch& launch) {
  const isa::Dim3 block = launch.block;
  return {launch.program, {block.x, block.y, block.z, launch.shared_bytes, launch.blocks_per_cluster()}};
}

bool Sampler::suffices(Group& group, const Samples::Guess& guess) {
  group.uses.resize(group.samples.size());
  return !group.was_surprised && guess.doubt <= kMostDoubt && guess.uncertainty <= kMostUncertainty &&
         !is_time_to_look_again(++group.uses[guess.nearest]);
}

// A launch that follows untimed ones may find a cache colder than it should, so a surprise counts only the second time.
void Sampler::learn(Group& group, const Pending& timed, Figures figures) {
  if (timed.guess) {
    const Figures& expected = timed.guess->figures;
    const double error = std::abs(figures.values[Figures::kCycles] - expected.values[Figures::kCycles]);
    const bool is_surprise = error > expected.margins[Figures::kCycles] + kSurprise * expected.values[Figures::kCycles];
    if (is_surprise && !std::exchange(group.was_surprised, true)) return;
    group.squared_errors += std::pow(std::max(0.0, error / figures.values[Figures::kCycles] - timed.guess->doubt), 2);
    ++group.checks;
  }
  group.was_surprised = false;
  group.samples.add(timed.work, std::move(figures));
}

// A group's first launch finds other caches than the rest will, so it is no sample.
std::optional<Sampler::Estimate> Sampler::try_to_estimate(const Task& task) {
  constexpr double kDeviations = 1.645;  // for 90%
  pending_.reset();
  Group& group = groups_[key_of(task.timed)];
  if (group.overlaps) return std::nullopt;
  const bool is_first = group.launches++ == 0, is_large = has_many_waves(task);
  std::optional<Work> work;
  if (is_large ? !group.samples.empty() : !is_first) work = trials_.run(task.functional, task.wave);
  std::optional<Samples::Guess> guess;
  if (work && !group.samples.empty()) guess = group.samples.guess(numbers_of(*work, task.config));
  if (guess && suffices(group, *guess)) {
    trials_.keep(task.gpu);
    Figures& figures = guess->figures;
    figures.margins[Figures::kCycles] +=
        kDeviations * std::sqrt(group.squared_errors / std::max(1.0, group.checks)) * figures.values[Figures::kCycles];
    count_instructions(figures, *work);
    return Estimate{std::move(figures)};
  }
  if (work) trials_.undo();
  if (!is_large) {
    if (work) pending_ = {numbers_of(*work, task.config), std::move(guess)};
    return std::nullopt;
  }
  SampledWaves waves = sample_waves(task, trials_);
  if (waves.work) count_instructions(waves.figures, *waves.work);
  if (waves.work && !is_first) learn(group, {numbers_of(*waves.work, task.config), std::move(guess)}, waves.figures);
  return Estimate{std::move(waves.figures), waves.timed_blocks};
}

void Sampler::after_timing(const isa::Launch& launch, const arch::LaunchResult& result, bool was_alone) {
  Group& group = groups_[key_of(launch)];
  group.overlaps |= !was_alone;
  if (const std::optional<Pending> timed = std::exchange(pending_, std::nullopt); timed && was_alone)
    learn(group, *timed, figures_of(result));
}

}  // namespace warpline::sample
