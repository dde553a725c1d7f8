#include "sim/sample/waves.h"

#include <numeric>

namespace warpline::sample {
namespace {

constexpr u64 kFewestWaves = 12, kWavesBetweenWindows = 300, kMostPlannedWindows = 8;
constexpr double kMostDoubtOfWindow = 0.05, kMostDoubtOfLaunch = 0.015, kLeastMarginOfWindow = 0.01;

// A window's first waves fill the GPU and fall out of step, and its last drains it. A larger grid affords longer ones,
// and a small GPU needs them, since the pace of few blocks is noisy.
u64 waves_in_window(u64 blocks, u64 wave) {
  constexpr u64 kShortest = 4, kLongest = 12, kEnoughBlocks = 800, kUsualShare = 24, kLargestShare = 6;
  const u64 affordable = std::max(blocks / kUsualShare, std::min(kEnoughBlocks, blocks / kLargestShare));
  return std::clamp(affordable / wave, kShortest, kLongest);
}

// The grid is cut into windows. Some are planned to be timed, and so is any that is unlike those before it.
class WaveSampler {
 public:
  WaveSampler(const Task& task, Trials& trials)
      : task_(task),
        trials_(trials),
        blocks_(task.timed.grid.volume()),
        waves_(waves_in_window(blocks_, task.wave)),
        window_(waves_ * task.wave),
        planned_(std::max(window_, blocks_ / 10)) {}

  SampledWaves run() && {
    result_.work.emplace();
    for (u64 first = 0; first < blocks_;) {
      first = run_window({first, std::min(blocks_, first + window_)});
      if (task_.timed.progress) task_.timed.progress(first);
    }
    for (const Window& window : untimed_) add(estimate(window));
    // The launch fills and drains the GPU once, and its last wave may be anything from nearly empty to full.
    Figures& figures = result_.figures;
    figures.margins[Figures::kCycles] +=
        figures.values[Figures::kCycles] * static_cast<double>(task_.wave) / static_cast<double>(blocks_) / 2;
    figures.values[Figures::kCycles] += filling_and_draining_ / static_cast<double>(timed_windows_);
    return std::move(result_);
  }

 private:
  struct Window {
    Numbers work;
    double segments;
    Numbers dram_rates;  // bytes read and written, for each segment
  };

  // DRAM's traffic need not grow like the rest: an L2 writes nothing back until it has filled.
  Figures estimate(const Window& window) const {
    constexpr std::array kCounters{arch::Counter::DramReadBytes, arch::Counter::DramWriteBytes};
    auto [figures, doubt, uncertainty, nearest] = samples_.guess(window.work);
    const Numbers more = (window.dram_rates - timed_[nearest].dram_rates) * window.segments;
    for (size_t i = 0; i < kCounters.size(); ++i) {
      const size_t place = place_of(kCounters[i]);
      figures.values[place] = std::max(0.0, figures.values[place] + more[i]);
      figures.margins[place] += std::abs(more[i]) / 2;
    }
    return figures;
  }

  // DRAM matters once it is about as busy as the schedulers. Its traffic is known only when a trial has been kept, so
  // until then it is taken to go on as before.
  Numbers numbers_of(const Work& work) const {
    const arch::GpuConfig& config = task_.config;
    const double dram = dram_rates_.sum() * static_cast<double>(work.segments) * config.clock_mhz /
                        (1e3 * config.dram.gigabytes_per_second);
    const double issue = static_cast<double>(1 + work.instructions) / (config.cores * config.core.schedulers);
    std::vector<double> amounts = amounts_of(work);
    amounts.push_back(std::pow(std::pow(dram, 4) + std::pow(issue, 4), 0.25));
    return {amounts.data(), amounts.size()};
  }

  bool is_new(const Numbers& work, u64 first) const {
    const double share_left = 1 - static_cast<double>(first) / static_cast<double>(blocks_);
    const double doubt = samples_.empty() ? 0 : samples_.guess(work).doubt;
    return doubt > kMostDoubtOfWindow && doubt * share_left > kMostDoubtOfLaunch;
  }

  // Once the L2 has turned over, more of the same leaves it much as it was. Only the next launch needs the last lines.
  bool is_streaming(const Work& work, isa::BlockRange blocks) const {
    const u64 capacity = u64{std::max(task_.config.l2.size_kib, task_.config.l3.size_kib)} << 10;
    const u64 bytes_to_come = (blocks_ - blocks.end) / blocks.size() * work.segments * isa::Footprint::kSegmentBytes;
    return is_steady_ && warmed_bytes_ > 2 * capacity && bytes_to_come > capacity && !samples_.empty() &&
           samples_.guess(numbers_of(work)).doubt < kMostDoubtOfWindow / 2;
  }

  // A block that lasts for many waves decides when a window ends, and perhaps when the launch does.
  bool has_straggler(const Work& work) const {
    constexpr u64 kShareOfGrid = 20;
    return work.longest_warp * work.blocks > (waves_ + blocks_ / task_.wave / kShareOfGrid) * work.longest_of_blocks;
  }

  bool should_time(const Work& work, isa::BlockRange blocks) const {
    if (blocks.end == blocks_) return samples_.empty();
    return blocks.first >= planned_ || (is_steady_ && is_new(numbers_of(work), blocks.first));
  }

  Window window_of(const Work& work) const {
    return {numbers_of(work), 1 + static_cast<double>(work.segments), dram_rates_};
  }

  std::optional<Work> try_blocks(isa::BlockRange blocks) {
    isa::Launch functional = task_.functional;
    functional.only = blocks;
    return trials_.run(functional, task_.wave);
  }

  // Returns the first block that it has left. After a straggler it times all the rest.
  u64 run_window(isa::BlockRange blocks) {
    std::optional<Work> work = try_blocks(blocks);
    const bool times_rest = work && has_straggler(*work);
    if (times_rest) {
      trials_.undo();
      blocks.end = blocks_;
      work = try_blocks(blocks);
    }
    if (work && result_.work) *result_.work += *work;
    if (!work) result_.work.reset();
    if (work && !times_rest && !should_time(*work, blocks)) {
      keep(*work, blocks);
      return blocks.end;
    }
    if (work) trials_.undo();
    planned_ = blocks.end + std::max(kWavesBetweenWindows * task_.wave, blocks_ / kMostPlannedWindows);
    const Figures figures = time(blocks, work ? trials_.instructions_by_wave() : std::vector<double>(waves_, 1));
    add(figures);
    // The windows before need some sample, even one whose work is not known.
    if (work || (samples_.empty() && !untimed_.empty()))
      samples_.add(timed_.emplace_back(work ? window_of(*work) : untimed_.back()).work, figures);
    return blocks.end;
  }

  void keep(const Work& work, isa::BlockRange blocks) {
    const bool warms_l2 = !is_streaming(work, blocks);
    const arch::DramTraffic moved = trials_.keep(task_.gpu, warms_l2);
    if (warms_l2) {
      const Window expected = window_of(work);
      dram_rates_ =
          Numbers{static_cast<double>(moved.read_bytes), static_cast<double>(moved.write_bytes)} / expected.segments;
      warmed_bytes_ += moved.bytes();
      is_steady_ = std::abs(std::log(numbers_of(work) / expected.work)).max() < 2 * kMostDoubtOfWindow;
    }
    untimed_.push_back(window_of(work));
  }

  // Its cycles are those that the blocks would take of a GPU that stays full, at the pace of some of its waves.
  Figures time(isa::BlockRange blocks, const std::vector<double>& work_by_wave) {
    isa::Launch launch = task_.timed;
    launch.only = blocks;
    launch.progress = nullptr;
    arch::LaunchOptions options = task_.options;
    options.cache_actions &= blocks.first == 0;
    std::vector<arch::Cycle> ends;
    options.block_ends = &ends;
    Figures figures = figures_of(task_.gpu.run(launch, options));
    result_.timed_blocks += blocks.size();
    ++timed_windows_;
    if (blocks.end == blocks_) return figures;
    // Each block that ends makes room for the one that is a wave behind it.
    const auto mean_end = [&](u64 wave) {
      return std::reduce(&ends[wave * task_.wave], &ends[(wave + 1) * task_.wave - 1] + 1, 0.0) /
             static_cast<double>(task_.wave);
    };
    const auto steady_cycles = [&](u64 from, u64 to) {
      const double measured = std::reduce(&work_by_wave[from + 1], &work_by_wave[to + 1]);
      return (mean_end(to) - mean_end(from)) * std::reduce(work_by_wave.begin(), work_by_wave.end()) / measured;
    };
    const u64 settled = (waves_ - 1) / 2;
    const double steady = steady_cycles(settled, waves_ - 2);
    // The pace may go on changing as it has.
    figures.margins = figures.values * kLeastMarginOfWindow;
    figures.margins[Figures::kCycles] = kLeastMarginOfWindow * steady + std::abs(steady - steady_cycles(0, settled));
    filling_and_draining_ += figures.values[Figures::kCycles] - steady;
    figures.values[Figures::kCycles] = steady;
    return figures;
  }

  void add(const Figures& figures) {
    if (result_.figures.values.size() == 0) {
      result_.figures = figures;
    } else {
      result_.figures.values += figures.values;
      result_.figures.margins += figures.margins;
    }
  }

  const Task& task_;
  Trials& trials_;
  const u64 blocks_, waves_, window_;
  u64 planned_;  // the next window from this block on is timed. The first has let the caches settle
  u64 timed_windows_ = 0, warmed_bytes_ = 0;
  Numbers dram_rates_{0.0, 0.0};  // in the last window that was kept
  bool is_steady_ = false;        // that was much the same as in the one before
  Samples samples_{Samples::Growth::Proportional};
  std::vector<Window> timed_, untimed_;  // the first are the samples
  double filling_and_draining_ = 0;      // the cycles of the timed windows beyond their steady state's
  SampledWaves result_;
};

}  // namespace

Figures figures_of(const arch::LaunchResult& timed) {
  const Numbers zeros(Figures::kCounters + timed.counters.values.size());
  Figures figures{zeros, zeros};
  figures.values[Figures::kCycles] = static_cast<double>(timed.kernel_cycles);
  std::ranges::copy(timed.counters.values, &figures.values[Figures::kCounters]);
  return figures;
}

// Memory that is next to nothing beside the instructions should not tell two pieces of work apart.
std::vector<double> amounts_of(const Work& work) {
  const double instructions = 1 + static_cast<double>(work.instructions), slight = instructions / 50;
  return {instructions, slight + static_cast<double>(work.sectors), slight + static_cast<double>(work.segments)};
}

bool has_many_waves(const Task& task) { return task.timed.grid.volume() >= kFewestWaves * task.wave; }

SampledWaves sample_waves(const Task& task, Trials& trials) { return WaveSampler(task, trials).run(); }

}  // namespace warpline::sample
