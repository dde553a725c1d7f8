#include <fmt/format.h>

#include <utility>

#include "sim/explain/export/exports.h"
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
    waits_.block_began(event);
    heading_ =
        fmt::format("launch {}, {}: warp {} of block ({},{},{}), on core {}\n{:>15}  {:<32}  {:>5}  {}\n",
                    totals().launches, one_line(isa::demangle(program().name())), wanted_.warp, block.id.x, block.id.y,
                    block.id.z, event.core, "cycle", "active lanes, from 0", "line", "machine instruction");
  }

  void block_ended(const arch::BlockEvent& event) override {
    if (warp_ && warp_->block == &event.block) warp_ = nullptr;
  }

  void issued(const arch::IssueEvent& event) override {
    if (&event.warp != warp_) return;
    const Wait wait = waits_.issued(event);
    write(wait.since, wait.ready, fmt::format("  {}: {}", label_of(event.reason), meaning_of(event.reason)));
    write(wait.ready, event.cycle, "  ready, and waiting for its turn");
    std::string lanes(kWarpLanes, '.');
    for (const u32 lane : Bits(event.lanes)) lanes[lane] = '#';
    write(event.cycle, event.cycle + 1,
          fmt::format("{}  {:>5}  {}{}", lanes, ptx_line(event.in.origin), disassemble(event.in, program().constants),
                      event.in.is_spill ? "  (spill)" : ""));
  }

  void accessed(const arch::AccessEvent& event) override {
    if (&event.warp != warp_ || !window_.cycles.holds(run_cycle(event.cycle))) return;
    const auto note = [&](const std::string& text) { out_ << fmt::format("{:60}{}\n", "", text); };
    const LaneMask global = event.access.in(isa::Space::Global);
    if (global && event.in.kind != isa::Kind::Texture) {
      const Footprint footprint = footprint_of(event.access, global);
      note(fmt::format("{} in {}", counted(footprint.bytes, "byte"), counted(footprint.sectors, "sector")));
    }
    if (event.shared_passes) {
      note(fmt::format("passes through the banks: {}, at best {}", event.shared_passes, event.ideal_shared_passes));
    }
  }

 private:
  void begin_launch(const arch::Occupancy&) override {
    waits_.reset(config());
    warp_ = nullptr;
    is_chosen_ = false;
  }

  void write(Cycle begin, Cycle end, std::string_view text) {
    begin = run_cycle(begin);
    end = run_cycle(end);
    if (!window_.clip(begin, end)) return;
    if (has_written_ && !heading_.empty()) out_ << '\n';
    out_ << std::exchange(heading_, "")
         << fmt::format("{:>15}  {}\n", end - begin == 1 ? std::to_string(begin) : fmt::format("{}-{}", begin, end - 1),
                        text);
    has_written_ = true;
  }

  LoggedWarp wanted_;
  const isa::Warp* warp_ = nullptr;
  WaitClock waits_;
  std::string heading_;  // still to be written
  bool is_chosen_ = false, has_written_ = false;
};

}  // namespace

std::unique_ptr<Export> make_log(std::ostream& out, const Window& window, LoggedWarp warp) {
  return std::make_unique<WarpLog>(out, window, warp);
}

}  // namespace warpline::explain
