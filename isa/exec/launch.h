// What all the threads of one launch have in common.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>

#include "isa/exec/global_memory.h"
#include "isa/exec/texture.h"
#include "isa/program.h"

namespace warpline::isa {

// Thrown when `Launch::stop` is set.
class Interrupted : public std::exception {
 public:
  // `place` is where a kernel was, if one was running.
  explicit Interrupted(const std::string& place = "")
      : message_(place.empty() ? "interrupted" : "interrupted in " + place) {}
  const char* what() const noexcept override { return message_.c_str(); }

 private:
  std::string message_;
};

constexpr u32 kMaxClusterBlocks = 16;

// Blocks by their numbers, in which a cluster's follow each other.
struct BlockRange {
  u64 size() const { return end - first; }

  u64 first = 0, end = 0;
};

struct Launch {
  const Program* program = nullptr;
  Dim3 grid, block;
  std::optional<Dim3> cluster;     // in blocks; it divides the grid
  std::optional<BlockRange> only;  // the blocks that run, if not all; whole clusters
  u32 dynamic_shared_bytes = 0;
  u64 number = 1;                     // %gridid: launches count from 1
  std::array<u32, 32> environment{};  // %envreg0 to %envreg31
  u32 constant_argument_bytes = 0;    // in the constant bank, after the module's variables
  GlobalMemory* memory = nullptr;
  u64 parameter_base = 0;                          // the global address of the arguments
  const std::vector<Texture>* textures = nullptr;  // handle 1 is the first
  bool independent_threads = true;
  u32 core_count = 1, warps_per_core = 64;
  u32 clock_mhz = 1000;  // for %globaltimer
  u64 max_cycles = 0;    // 0: no limit
  // A global load from outside every buffer gives zeros, and `warn` hears of the first. It may be called on any thread.
  bool allow_stray_loads = false;
  std::function<void(std::string_view)> warn;
  bool host_may_write = false;  // to global memory during the launch, so that a wait for that is no hang
  const std::atomic<bool>* stop = nullptr;
  std::function<void(std::string_view)> print;
  std::function<void(u64 blocks_done)> progress;

  // Works out the members below from those above.
  void prepare();
  std::vector<Row> constants;
  std::vector<std::array<Row, 3>> thread_ids;  // for each warp of a block
  u32 shared_bytes = 0;                        // static and dynamic
  std::shared_ptr<std::once_flag> first_stray_load;

  BlockRange blocks() const { return only.value_or(BlockRange{0, grid.volume()}); }
  Dim3 cluster_shape() const { return cluster.value_or(Dim3{}); }
  u32 blocks_per_cluster() const { return cluster_shape().volume(); }
  Dim3 cluster_grid() const {
    const Dim3 shape = cluster_shape();
    return {grid.x / shape.x, grid.y / shape.y, grid.z / shape.z};
  }
  u32 warps_per_block() const { return divide_up(block.volume(), kWarpLanes); }
  // The global address behind an address in the constant space.
  u64 locate_constant(u32 address) const {
    return address >= kParameterBase ? parameter_base + (address - kParameterBase)
                                     : program->module->constant_base + address;
  }
  // "kernel k, block (0,0,0), thread (1,0,0), file.ptx:12"
  std::string describe(const Instruction& in, Dim3 block_id, u32 thread) const;
  bool must_stop() const { return stop && stop->load(std::memory_order_relaxed); }
};

}  // namespace warpline::isa
