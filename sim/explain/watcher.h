// What the observers here have in common: the running launch, one clock for all launches, and a window on the run.
#pragma once

#include <algorithm>

#include "sim/explain/totals.h"

namespace warpline::explain {

using arch::Cycle;

// The cores and cycles that a view is limited to. Its cycles run on from one timed launch to the next.
struct Window {
  struct Range {
    u64 first = 0, last = ~u64{0} - 1;

    bool holds(u64 value) const { return value >= first && value <= last; }
    bool operator==(const Range&) const = default;
  };

  std::vector<Range> cores;  // none: all
  Range cycles;

  // "7", "100-200", "100-" or "-200". Throws InputError.
  static Range parse_range(std::string_view text);
  // "0-3,8"
  static std::vector<Range> parse_ranges(std::string_view text);

  bool is_whole() const { return cores.empty() && cycles == Range{}; }
  bool has_core(u32 core) const {
    return cores.empty() || std::ranges::any_of(cores, [&](Range range) { return range.holds(core); });
  }
  bool has(u32 core, Cycle cycle) const { return cycles.holds(cycle) && has_core(core); }
  // Narrows the cycles from `begin` up to `end` to those in the window, and tells whether any are left.
  bool clip(Cycle& begin, Cycle& end) const {
    begin = std::max(begin, cycles.first);
    end = std::min(end, cycles.last + 1);
    return begin < end;
  }
};

class Watcher : public arch::Observer {
 public:
  void launch_began(const arch::GpuConfig& config, const isa::Launch& launch, const arch::Occupancy& occupancy) final {
    config_ = &config;
    launch_ = &launch;
    begin_launch(occupancy);
  }
  void launch_ended(const arch::LaunchResult& result) final {
    end_launch(result);
    totals_.add(result);
    is_pass_ = false;
  }
  void pass_began() final { is_pass_ = true; }

  // Of the launches that have ended.
  const Totals& totals() const { return totals_; }

 protected:
  virtual void begin_launch(const arch::Occupancy&) {}
  virtual void end_launch(const arch::LaunchResult&) {}

  const arch::GpuConfig& config() const { return *config_; }
  bool is_pass() const { return is_pass_; }
  const isa::Launch& launch() const { return *launch_; }
  const isa::Program& program() const { return *launch_->program; }
  // A cycle of the running launch, counted from the start of the first.
  Cycle run_cycle(Cycle cycle) const { return totals_.kernel_cycles + cycle; }
  u32 ptx_line(u32 origin) const { return program().origins[origin].position.line; }

 private:
  const arch::GpuConfig* config_ = nullptr;
  const isa::Launch* launch_ = nullptr;
  Totals totals_;
  bool is_pass_ = false;
};

// What a warp did between its last instruction and this one: it waited for the event's reason from `since` until
// `ready`, and from then for its turn.
struct Wait {
  Cycle since, ready;
};

// Works out each warp's waits from the instructions that it issues.
class WaitClock {
 public:
  void reset(const arch::GpuConfig& config) { free_since_.assign(config.cores, {}); }
  void block_began(const arch::BlockEvent& event) {
    for (const isa::Warp* warp : event.block.warps) free_since(*warp) = event.cycle;
  }
  Wait issued(const arch::IssueEvent& event) {
    Cycle& free = free_since(event.warp);
    const Cycle since = std::min(free, event.cycle);
    free = event.cycle + 1;
    return {since, std::clamp(event.ready, since, event.cycle)};
  }

 private:
  Cycle& free_since(const isa::Warp& warp) {
    std::vector<Cycle>& slots = free_since_[warp.core];
    if (warp.slot >= slots.size()) slots.resize(warp.slot + 1);
    return slots[warp.slot];
  }

  std::vector<std::vector<Cycle>> free_since_;
};

// The distinct bytes and sectors of global memory that one warp's access touches.
struct Footprint {
  u32 bytes = 0, sectors = 0;
};
Footprint footprint_of(const isa::Access& access, LaneMask lanes);

// Without the words that faults put around it: x, for "buffer 'x'".
std::string buffer_name(const isa::Allocation& allocation);

// "file.cu:12", or nothing if the module has no line table.
std::string source_place(const isa::Module& module, u32 file, u32 line);

// The statement at an origin, on one line, with its guard and without its semicolon.
std::string statement_at(const isa::Module& module, const isa::Origin& origin);

}  // namespace warpline::explain
