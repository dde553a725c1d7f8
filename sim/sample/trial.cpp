#include "sim/sample/trial.h"

#include <utility>

#include "isa/base/errors.h"

namespace warpline::sample {

Work& Work::operator+=(const Work& other) {
  isa::FunctionalCounts::operator+=(other);
  blocks += other.blocks;
  sectors += other.sectors;
  segments += other.segments;
  return *this;
}

std::optional<Work> Trials::run(isa::Launch launch, u64 wave) {
  print_ = std::exchange(launch.print, [this](std::string_view text) { printed_ += text; });
  launch.progress = nullptr;
  launch.host_may_write = false;
  footprint_.begin_trial();
  instructions_by_wave_.clear();
  Work work;
  const isa::BlockRange all = launch.blocks();
  try {
    for (u64 first = all.first; first < all.end; first += wave) {
      launch.only = {first, std::min(all.end, first + wave)};
      const isa::FunctionalCounts counts =
          isa::run_functional(launch, {.workers = &workers_, .footprint = &footprint_});
      work += {counts, launch.only->size()};
      instructions_by_wave_.push_back(static_cast<double>(counts.instructions));
      footprint_.end_step();
    }
  } catch (const Fault&) {
    undo();
    return std::nullopt;
  } catch (...) {
    undo();
    throw;
  }
  work.sectors = footprint_.sectors();
  work.segments = footprint_.uses().size();
  return work;
}

arch::DramTraffic Trials::keep(arch::Gpu& gpu, bool warms_l2) {
  footprint_.keep_trial();
  if (print_ && !printed_.empty()) print_(printed_);
  printed_.clear();
  return gpu.warm(warms_l2 ? footprint_.uses() : footprint_.uses().first(0));
}

void Trials::undo() {
  footprint_.undo_trial();
  printed_.clear();
}

}  // namespace warpline::sample
