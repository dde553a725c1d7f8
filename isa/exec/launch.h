// What all the threads of one launch have in common.
#pragma once

#include <atomic>
#include <functional>

#include "isa/exec/global_memory.h"
#include "isa/exec/texture.h"
#include "isa/program.h"

namespace warpline::isa {

// Thrown when `Launch::stop` is set.
class Interrupted : public std::exception {
 public:
  const char* what() const noexcept override { return "interrupted"; }
};

struct Launch {
  const Program* program = nullptr;
  Dim3 grid, block;
  u32 dynamic_shared_bytes = 0;
  u64 number = 1;  // %gridid: launches count from 1
  GlobalMemory* memory = nullptr;
  u64 parameter_base = 0;                          // the global address of the arguments
  const std::vector<Texture>* textures = nullptr;  // handle 1 is the first
  bool independent_threads = true;
  u32 core_count = 1, warps_per_core = 64;
  u32 clock_mhz = 1000;  // for %globaltimer
  u64 max_cycles = 0;    // 0: no limit
  const std::atomic<bool>* stop = nullptr;
  std::function<void(std::string_view)> print;
  std::function<void(u64 blocks_done)> progress;

  // Works out the members below from those above.
  void prepare();
  std::vector<Row> constants;
  std::vector<std::array<Row, 3>> thread_ids;  // for each warp of a block
  u32 shared_bytes = 0;                        // static and dynamic

  u32 warps_per_block() const { return divide_up(block.volume(), kWarpLanes); }
  // The global address behind an address in the constant space.
  u64 locate_constant(u32 address) const {
    return address >= kParameterBase ? parameter_base + (address - kParameterBase)
                                     : program->module->constant_base + address;
  }
  void check_stop() const {
    if (stop && stop->load(std::memory_order_relaxed)) throw Interrupted();
  }
};

}  // namespace warpline::isa
