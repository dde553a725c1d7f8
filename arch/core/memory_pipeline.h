// A core's memory instructions, from issue until their results are in registers; and the fences that wait for them.
#pragma once

#include "arch/core/access_pool.h"
#include "arch/core/access_unit.h"

namespace warpline::arch {

class MemoryPipeline final : public Part, private AccessUnit::Owner {
 public:
  MemoryPipeline(Island& island, const GpuConfig& config, u32 core, SharedMemory& shared);

  AccessUnit load_store, texture, constant;

  void begin_launch(const Job& job);
  void stop_borrowing(BlockRange blocks);
  // Issues the wave's instruction. Returns whether the wave has to wait for it, and will be resumed.
  bool access(Wave& wave, const WaveLanes& lanes);
  // Resumes the wave when everything that the core has issued so far is complete: a release covers the stores of the
  // threads that it has synchronised with.
  void fence(Wave& wave, bool acquires);

  Cycle last_completion() const { return last_completion_; }

 private:
  // The accesses between one fence and the next.
  struct Epoch {
    u32 unfinished = 0;
    Wave* fence = nullptr;  // that ends it
    bool acquires = false;
  };

  void left_queue(WaveAccess& access) override;
  void answered(WaveAccess& access) override;
  void tick() override;

  Cycle access_shared(Wave& wave, const std::array<isa::Access*, 2>& parts);
  void enqueue(Wave& wave, const std::array<isa::Access*, 2>& parts, Cycle earliest);
  void deliver(WaveAccess& access);
  void give_back_parts(WaveAccess& access);
  void acquire();

  const GpuConfig& config_;
  SharedMemory& shared_;
  const Job* job_ = nullptr;
  AccessPool parts_{quarters(), arena()};
  Pool<WaveAccess> accesses_{quarters()};
  std::pmr::vector<Epoch> epochs_{1, &quarters()};
  u32 first_epoch_ = 0;
  Cycle last_completion_ = 0;
};

}  // namespace warpline::arch
