#include <fmt/format.h>

#include <utility>

#include "sim/explain/export/exports.h"
#include "sim/explain/profile/bank_passes.h"
#include "sim/explain/step/request_tracker.h"
#include "sim/explain/step/warp_tracker.h"
#include "sim/explain/text.h"

namespace warpline::explain {
namespace {

class WarpLog : public Export {
 public:
  WarpLog(std::ostream& out, const Window& window, LoggedWarp warp) : Export(out, window), wanted_(warp) {}

  void finish() override {
    if (!has_written_) out_ << "The log is empty: no such warp ran on those cores in those cycles.\n";
  }

  void block_began(const arch::BlockEvent& event) override {
    const isa::Block& block = event.block;
    if (is_chosen_ || !window_.has_core(event.core) || wanted_.block.value_or(block.number) != block.number) return;
    is_chosen_ = true;
    if (wanted_.warp >= block.warps.size()) return;
    warp_ = block.warps[wanted_.warp];
    core_ = event.core;
    began_ = run_cycle(event.cycle);
    wave_slot_ = warp_->slot - warp_->slot % config().core.warps_per_wave;
    first_lane_ = (warp_->slot - wave_slot_) * kWarpLanes;
    warps_.block_began(event);
    warps_.follow(*warp_);
    heading_ =
        fmt::format("launch {}, {}: warp {} of block ({},{},{}), on core {}\n{:>15}  {:<32}  {:>5}  {}\n",
                    totals().launches, one_line(isa::demangle(program().name())), wanted_.warp, block.id.x, block.id.y,
                    block.id.z, event.core, "cycle", "active lanes, from 0", "line", "machine instruction");
  }

  void block_ended(const arch::BlockEvent& event) override {
    if (!warp_ || warp_->block != &event.block) return;
    warps_.forget(*std::exchange(warp_, nullptr));
    ended_ = run_cycle(event.cycle);
  }

  void issued(const arch::IssueEvent& event) override {
    const std::optional<Issue> issue = warps_.issued(event);
    if (!issue) return;
    if (std::exchange(paths_, issue->paths) != issue->paths)
      write_paths(*issue, issue->delays.empty() ? issue->cycle : issue->delays[0].first);
    for (const Delay& delay : issue->delays) {
      const bool is_first = &delay == issue->delays.data();
      const std::string label = delay.reason == arch::Stall::Issued ? "not chosen" : label_of(delay.reason);
      write(delay.first, delay.end,
            fmt::format("  {}: {}", label,
                        is_first && issue->awaited ? awaited_text(*issue->awaited) : meaning_of(delay, event.in)));
    }
    std::string lanes(kWarpLanes, '.');
    for (const u32 lane : Bits(event.lanes)) lanes[lane] = '#';
    write(issue->cycle, issue->cycle + 1,
          fmt::format("{}  {:>5}  {}{}", lanes, line_at(issue->pc), disassemble(event.in, program().constants),
                      event.in.is_spill ? "  (spill)" : ""));
  }

  void accessed(const arch::AccessEvent& event) override {
    if (&event.warp != warp_) return;
    const Cycle cycle = run_cycle(event.cycle);
    const LaneMask global = event.access.in(isa::Space::Global);
    if (global && event.in.kind != isa::Kind::Texture) {
      const Footprint footprint = footprint_of(event.access, global);
      note(cycle, fmt::format("{} in {}", counted(footprint.bytes, "byte"), counted(footprint.sectors, "sector")));
    }
    if (event.shared_passes) {
      note(cycle,
           fmt::format("passes through the banks: {}, at best {}", event.shared_passes, event.ideal_shared_passes));
    }
    std::vector<std::string> passes;
    for (const BankPass& pass : bank_passes(config(), event.in, event.access, 0)) {
      LaneMask lanes = 0;
      for (const auto& [lane, address] : pass.lanes) lanes |= kLaneBit[lane];
      passes.push_back(lanes_text(lanes));
    }
    if (passes.size() > 1) note(cycle, fmt::format("in turn: {}", fmt::join(passes, "; ")));
  }

  void scheduled(const arch::SchedulerEvent& event) override { warps_.scheduled(event); }
  void request_passed(const arch::RequestEvent& event) override { requests_.request_passed(event); }
  void looked_up(const arch::CacheEvent& event) override { requests_.looked_up(event); }
  void line_changed(const arch::LineEvent& event) override { requests_.line_changed(event); }
  void read(const arch::ReadEvent& event) override { requests_.read(event); }
  void reached_dram(const arch::DramEvent& event) override { requests_.reached_dram(event); }

 private:
  void begin_launch(const arch::Occupancy&) override {
    warps_.begin_launch(config(), run_cycle(0));
    requests_.begin_launch(config(), *launch().memory, run_cycle(0));
    warp_ = nullptr;
    core_ = isa::kNowhere;
    ended_ = arch::kNever;
    paths_.clear();
    is_chosen_ = false;
  }

  u32 line_at(u32 pc) const { return ptx_line(program().code[pc].origin); }

  std::string awaited_text(const Producer& producer) const {
    return fmt::format("waiting for {}, from the {} of line {} at cycle {}", register_name(producer.result),
                       program().code[producer.pc].name, line_at(producer.pc), producer.cycle);
  }

  void write_paths(const Issue& issue, Cycle cycle) {
    constexpr std::array kVerbs{"to run later from", "at the barrier of", "waiting for other lanes at",
                                "to reconverge at"};
    if (issue.paths.empty()) note(cycle, "reconverged");
    for (const OtherPath& path : issue.paths) {
      // A `bsync` has the line of the branch that it closes.
      const u32 line = line_at(path.pc + program().code[path.pc].is("bsync"));
      note(cycle, fmt::format("{} line {}: {}{}", kVerbs[static_cast<size_t>(path.kind)], line, lanes_text(path.lanes),
                              path.arrived ? "; there already: " + lanes_text(path.arrived) : ""));
    }
  }

  // When it has its response. A store may get that after its warp has gone, and another has taken the slot.
  void write_request(const RequestPath& path) {
    constexpr std::array kNouns{"read", "write", "atomic"};
    const auto lanes = static_cast<LaneMask>(path.lanes >> first_lane_);
    const Cycle end = path.stops.back().cycle;
    if ((path.lanes && !lanes) || path.issued < began_ || path.issued > ended_) return;
    note(end, fmt::format(
                  "{} of {} at {}{}", kNouns[static_cast<size_t>(path.request.operation)],
                  counted(std::popcount(path.request.sectors), "sector"), path.name,
                  lanes ? fmt::format(", for {} of line {}", lanes_text(lanes), ptx_line(path.request.origin)) : ""));
    for (const RequestPath::Stop& stop : path.stops) note(end, fmt::format("{:>8}  {}", stop.cycle, stop.text));
  }

  void note(Cycle cycle, std::string_view text) {
    if (window_.cycles.holds(cycle)) write_row("", fmt::format("    {}", text));
  }

  void write(Cycle begin, Cycle end, std::string_view text) {
    if (!window_.clip(begin, end)) return;
    write_row(end - begin == 1 ? std::to_string(begin) : fmt::format("{}-{}", begin, end - 1), text);
  }

  void write_row(std::string_view cycles, std::string_view text) {
    if (has_written_ && !heading_.empty()) out_ << '\n';
    out_ << std::exchange(heading_, "") << fmt::format("{:>15}  {}\n", cycles, text);
    has_written_ = true;
  }

  LoggedWarp wanted_;
  const isa::Warp* warp_ = nullptr;
  u32 core_ = isa::kNowhere, wave_slot_ = 0, first_lane_ = 0;
  Cycle began_ = 0, ended_ = arch::kNever;
  std::vector<OtherPath> paths_;  // as last written
  WarpTracker warps_;
  RequestTracker requests_{
      [this](const arch::Request& request, Cycle) { return request.core == core_ && request.warp == wave_slot_; },
      [this](const RequestPath& path) { write_request(path); }};
  std::string heading_;  // still to be written
  bool is_chosen_ = false, has_written_ = false;
};

}  // namespace

std::unique_ptr<Export> make_log(std::ostream& out, const Window& window, LoggedWarp warp) {
  return std::make_unique<WarpLog>(out, window, warp);
}

}  // namespace warpline::explain
