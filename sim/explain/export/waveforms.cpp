// The model's parts run ahead of each other, so SystemC's time does not tell the cycle of an event. The events are put
// in order here and replayed, cycle by cycle, in a SystemC context of their own that writes the file.
#include <fmt/format.h>
#include <sysc/tracing/sc_tracing_ids.h>

#include <cmath>
#include <deque>
#include <map>
#include <systemc>
#include <utility>

#include "sim/explain/export/exports.h"
#include "sim/io/stream_pipe.h"

namespace warpline::explain {
namespace {

// Makes a context SystemC's current one for a while.
class ContextSwitch {
 public:
  explicit ContextSwitch(sc_core::sc_simcontext* context) { sc_core::sc_curr_simcontext = context; }
  ContextSwitch(const ContextSwitch&) = delete;
  ContextSwitch& operator=(const ContextSwitch&) = delete;
  ~ContextSwitch() { sc_core::sc_curr_simcontext = before_; }

 private:
  sc_core::sc_simcontext* before_ = sc_core::sc_curr_simcontext;
};

class Waveforms : public Export {
 public:
  Waveforms(std::ostream& out, const Window& window, const arch::GpuConfig& config)
      : Export(out, window), picoseconds_(std::max(1L, std::lround(1e6 / config.clock_mhz))), cores_(config.cores) {
    const ContextSwitch own(nullptr);
    context_ = sc_core::sc_curr_simcontext = new sc_core::sc_simcontext;
    sc_core::sc_report_handler::set_actions(sc_core::SC_INFO, sc_core::SC_DO_NOTHING);
    // A run that fails early has said why already.
    sc_core::sc_report_handler::set_actions(sc_core::SC_ID_TRACING_CLOSE_EMPTY_FILE_, sc_core::SC_DO_NOTHING);
    file_ = sc_core::sc_create_vcd_trace_file(pipe_.path().replace_extension().c_str());
    file_->set_time_unit(1, sc_core::SC_PS);
    sc_core::sc_trace(file_, cycle_, "gpu.cycle");
    launch_number_ = add_wire("gpu.launch", 32);
    l2_ = add_cache_wires("gpu.l2");
    dram_read_ = add_wire("gpu.dram.read_bytes", 24);
    dram_write_ = add_wire("gpu.dram.write_bytes", 24);
    for (u32 core = 0; core < config.cores; ++core) {
      if (!window.has_core(core)) continue;
      const std::string scope = fmt::format("gpu.core{}", core);
      cores_[core] = {add_wire(scope + ".warps", 16), add_wire(scope + ".shared_passes", 16),
                      add_cache_wires(scope + ".l1")};
      for (u32 i = 0; i < config.core.schedulers; ++i) {
        const std::string name = fmt::format("{}.scheduler{}.", scope, i);
        cores_[core].schedulers.push_back({add_wire(name + "issued", 4), add_wire(name + "lanes", 9),
                                           add_wire(name + "warp_slot", 16), add_wire(name + "ptx_line", 32)});
      }
    }
  }
  Waveforms(const Waveforms&) = delete;
  Waveforms& operator=(const Waveforms&) = delete;

  ~Waveforms() override {
    const ContextSwitch own(context_);
    if (file_) sc_core::sc_close_vcd_trace_file(file_);
    delete context_;
  }

  void finish() override {
    Cycle end = totals().kernel_cycles;
    if (!changes_.empty()) end = std::max(end, changes_.rbegin()->first + 1);
    replay_until(end + 1);
    const ContextSwitch own(context_);
    if (!has_started_) sc_core::sc_start(1, sc_core::SC_PS);
    sc_core::sc_close_vcd_trace_file(std::exchange(file_, nullptr));
    pipe_.finish();
  }

  void settled(Cycle cycle) override { replay_until(run_cycle(cycle)); }
  void block_began(const arch::BlockEvent& event) override { count_warps(event, 1); }
  void block_ended(const arch::BlockEvent& event) override { count_warps(event, -1); }

  void issued(const arch::IssueEvent& event) override {
    if (!window_.has_core(event.warp.core)) return;
    const SchedulerWires& wires = cores_[event.warp.core].schedulers[event.scheduler];
    change(event.cycle, {wires.issued, 1, Change::Pulse});
    change(event.cycle, {wires.lanes, static_cast<u32>(std::popcount(event.lanes)), Change::Pulse});
    change(event.cycle, {wires.slot, event.warp.slot, Change::Set});
    change(event.cycle, {wires.line, ptx_line(event.in.origin), Change::Set});
  }

  void accessed(const arch::AccessEvent& event) override {
    change(event.cycle, {cores_[event.warp.core].shared_passes, event.shared_passes, Change::Pulse});
  }

  void looked_up(const arch::CacheEvent& event) override {
    const arch::Request& request = event.request;
    if (event.from_peer || request.client > arch::Client::Texture || !window_.has_core(request.core)) return;
    if (event.level != arch::Level::L2 && (event.level != arch::Level::L1 || request.core >= cores_.size())) return;
    const CacheWires& wires = event.level == arch::Level::L2 ? l2_ : cores_[request.core].l1;
    const bool is_read = request.operation == arch::Operation::Read;
    change(event.cycle,
           {is_read ? wires.reads : wires.writes, static_cast<u32>(std::popcount(request.sectors)), Change::Pulse});
    if (is_read) change(event.cycle, {wires.hits, static_cast<u32>(std::popcount(event.hits)), Change::Pulse});
  }

  void reached_dram(const arch::DramEvent& event) override {
    if (!window_.has_core(event.request.core)) return;
    change(event.cycle,
           {event.request.operation == arch::Operation::Read ? dram_read_ : dram_write_, event.bytes, Change::Pulse});
  }

 private:
  using Wire = u32*;  // null for a core outside the window
  struct Change {
    enum Kind : u8 { Set, Add, Pulse };  // a pulse adds for one cycle

    Wire wire;
    u32 value;
    Kind kind;
  };
  struct CacheWires {
    Wire reads = nullptr, hits = nullptr, writes = nullptr;
  };
  struct SchedulerWires {
    Wire issued, lanes, slot, line;
  };
  struct CoreWires {
    Wire warps = nullptr, shared_passes = nullptr;
    CacheWires l1;
    std::vector<SchedulerWires> schedulers;
  };

  void begin_launch(const arch::Occupancy&) override {
    change(0, {launch_number_, static_cast<u32>(totals().launches), Change::Set});
  }

  Wire add_wire(const std::string& name, int bits) {
    sc_core::sc_trace(file_, values_.emplace_back(), name, bits);
    return &values_.back();
  }

  CacheWires add_cache_wires(const std::string& scope) {
    return {add_wire(scope + ".read_sectors", 16), add_wire(scope + ".hit_sectors", 16),
            add_wire(scope + ".write_sectors", 16)};
  }

  void count_warps(const arch::BlockEvent& event, int sign) {
    change(event.cycle, {cores_[event.core].warps, sign * launch().warps_per_block(), Change::Add});
  }

  void change(Cycle cycle, Change what) {
    const Cycle now = run_cycle(cycle);
    if (!what.wire || now > window_.cycles.last) return;
    if (what.kind == Change::Pulse && (what.value == 0 || now < window_.cycles.first)) return;
    changes_[now].push_back(what);
  }

  void replay_until(Cycle end) {
    const ContextSwitch own(context_);
    const auto pass = [&](Cycle cycles) { sc_core::sc_start(sc_core::sc_time::from_value(cycles * picoseconds_)); };
    end = std::min(end, window_.cycles.last + 1);
    std::vector<Wire> pulsed;
    while (next_ < end) {
      // Before the window, values are kept up to date but no time passes.
      cycle_ = std::max(next_, std::min(window_.cycles.first, end - 1));
      next_ = cycle_ + 1;
      for (; !changes_.empty() && changes_.begin()->first <= cycle_; changes_.erase(changes_.begin())) {
        for (const Change& each : changes_.begin()->second) {
          *each.wire = (each.kind == Change::Set ? 0 : *each.wire) + each.value;
          if (each.kind == Change::Pulse) pulsed.push_back(each.wire);
        }
      }
      if (cycle_ < window_.cycles.first) continue;
      pass(1);
      has_started_ = true;
      for (const Wire wire : pulsed) *wire = 0;
      pulsed.clear();
    }
  }

  StreamPipe pipe_{"waves.vcd", out_};  // SystemC opens the file itself, and does not check its writes
  sc_core::sc_simcontext* context_ = nullptr;
  sc_core::sc_trace_file* file_ = nullptr;
  u64 picoseconds_;
  std::deque<u32> values_;
  sc_dt::uint64 cycle_ = 0;
  Wire launch_number_, dram_read_, dram_write_;
  CacheWires l2_;
  std::vector<CoreWires> cores_;
  std::map<Cycle, std::vector<Change>> changes_;
  Cycle next_ = 0;
  bool has_started_ = false;
};

}  // namespace

std::unique_ptr<Export> make_waveforms(std::ostream& out, const Window& window, const arch::GpuConfig& config) {
  return std::make_unique<Waveforms>(out, window, config);
}

}  // namespace warpline::explain
