// Gives waves of vertices and fragments to the cores, as the blocks of the pass's launch.
#pragma once

#include <deque>

#include "arch/dispatch/dispatcher.h"
#include "arch/graphics/shader_wave.h"
#include "arch/graphics/unit.h"

namespace warpline::arch::graphics {

class WaveLauncher final : public Unit, public BlockFeed, public isa::BlockExchange {
 public:
  static constexpr u32 kAnyCore = ~0U;

  WaveLauncher(const sc_core::sc_module_name& name, Dispatcher& dispatcher, u32 cores)
      : Unit(name, dispatcher.partition()), dispatcher_(dispatcher), cores_(cores) {}

  void begin_pass(u32 waves_per_core);
  u32 waves_per_core() const { return waves_per_core_; }
  // `owner` is woken when the wave has been shaded.
  void shade_vertices(WavePointer wave, Unit& owner);
  void shade_fragments(WavePointer wave, Unit& owner, u32 core);

 private:
  struct Job {
    WavePointer wave;
    Unit* owner = nullptr;
  };
  struct CoreSlots {
    std::vector<u32> free;    // numbers of blocks
    std::deque<u32> ended;    // the core adds to this, in the order of its messages
    std::deque<Job> waiting;  // for this core alone
  };

  void place_waiting();
  void place(std::deque<Job>& jobs, u32 core);

  void block_ended(u32 core) override;
  void block_starts(isa::Block& block) override { running_[block.number].wave->copy_to(block); }
  void block_ends(const isa::Block& block) override;

  Dispatcher& dispatcher_;
  std::vector<CoreSlots> cores_;
  std::vector<Job> running_;  // by block
  std::deque<Job> vertices_, fragments_;
  u32 waves_per_core_ = 0, free_slots_ = 0, next_core_ = 0;
};

}  // namespace warpline::arch::graphics
