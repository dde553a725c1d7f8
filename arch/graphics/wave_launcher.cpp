#include "arch/graphics/wave_launcher.h"

namespace warpline::arch::graphics {

void WaveLauncher::begin_pass(u32 waves_per_core) {
  waves_per_core_ = waves_per_core;
  free_slots_ = cores_.size() * waves_per_core;
  next_core_ = 0;
  running_.assign(free_slots_, {});
  for (CoreSlots& core : cores_) core.free.clear();
  for (u32 block = free_slots_; block-- > 0;) cores_[block / waves_per_core].free.push_back(block);
}

void WaveLauncher::shade_vertices(WavePointer wave, Unit& owner) {
  vertices_.push_back({std::move(wave), &owner});
  place_waiting();
}

void WaveLauncher::shade_fragments(WavePointer wave, Unit& owner, u32 core) {
  std::deque<Job>& jobs = core == kAnyCore ? fragments_ : cores_[core].waiting;
  jobs.push_back({std::move(wave), &owner});
  core == kAnyCore ? place_waiting() : place(jobs, core);
}

// Fragments go first, since they make room for more vertices.
void WaveLauncher::place_waiting() {
  for (std::deque<Job>* jobs : {&fragments_, &vertices_}) {
    for (; !jobs->empty() && free_slots_; next_core_ = (next_core_ + 1) % cores_.size()) place(*jobs, next_core_);
  }
}

void WaveLauncher::place(std::deque<Job>& jobs, u32 core) {
  std::vector<u32>& free = cores_[core].free;
  if (jobs.empty() || free.empty()) return;
  running_[free.back()] = std::move(jobs.front());
  dispatcher_.send_fed_block(core, free.back());
  jobs.pop_front();
  free.pop_back();
  --free_slots_;
}

void WaveLauncher::block_ends(const isa::Block& block) {
  running_[block.number].wave->copy_from(block);
  cores_[block.number / waves_per_core_].ended.push_back(block.number);
}

void WaveLauncher::block_ended(u32 core) {
  CoreSlots& slots = cores_[core];
  const Job job = std::exchange(running_[slots.ended.front()], {});
  job.wave->is_shaded = true;
  job.owner->wake();
  slots.free.push_back(slots.ended.front());
  slots.ended.pop_front();
  ++free_slots_;
  place(slots.waiting, core);
  place_waiting();
}

}  // namespace warpline::arch::graphics
