#include <fmt/format.h>

#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "sim/explain/export/exports.h"
#include "sim/explain/text.h"

namespace warpline::explain {
namespace {

std::string json_string(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

// Perfetto's finest step is a nanosecond, which is longer than a cycle, so one stands for the other.
std::string trace_time(Cycle cycles) { return fmt::format("{}.{:03}", cycles / 1000, cycles % 1000); }

class Trace : public Export {
 public:
  Trace(std::ostream& out, const Window& window, const Device* program) : Export(out, window), device_(program) {
    out_ << R"({"displayTimeUnit":"ns","otherData":{"schema":1,"time":"one nanosecond stands for one core cycle"},)"
         << R"("traceEvents":[)" << '\n'
         << R"({"ph":"M","name":"process_name","pid":1,"args":{"name":"GPU"}})";
    if (!device_) name_track(kGpu, kGpu, "launches");
  }

  bool follows_overlap() const override { return device_ != nullptr; }

  void finish() override {
    if (device_) write_streams();
    out_ << "\n]}\n";
  }

  void block_began(const arch::BlockEvent& event) override {
    waits_.block_began(event);
    if (window_.has_core(event.core)) block_starts_[&event.block] = event.cycle;
  }

  void block_ended(const arch::BlockEvent& event) override {
    const auto start = block_starts_.extract(&event.block);
    if (!start) return;
    const isa::Dim3 id = event.block.id;
    // Each warp's track shows its block, with the instructions and waits nested below.
    for (const isa::Warp* warp : event.block.warps) {
      const Cycle end = std::max(event.cycle, last_issue_[track_of(*warp)] + 1);
      slice(*warp, start.mapped(), end, fmt::format(R"("block ({},{},{}) warp {}")", id.x, id.y, id.z, warp->index),
            "block");
    }
  }

  void issued(const arch::IssueEvent& event) override {
    if (!window_.has_core(event.warp.core)) return;
    const Wait wait = waits_.issued(event);
    last_issue_[track_of(event.warp)] = event.cycle;
    slice(event.warp, wait.since, wait.ready, fmt::format(R"("wait: {}")", label_of(event.reason)), "wait");
    slice(event.warp, wait.ready, event.cycle, R"("ready")", "wait");
    if (!window_.cycles.holds(run_cycle(event.cycle))) return;
    const isa::Program& code = *event.warp.launch->program;
    const isa::Origin& origin = code.origins[event.in.origin];
    auto& [opcode, statement] = origins_[&origin];
    if (opcode.empty()) {
      opcode = json_string(std::string(origin.opcode));
      statement = json_string(statement_at(*code.module, origin));
    }
    slice(event.warp, event.cycle, event.cycle + 1, event.in.is_spill ? R"("spill")" : opcode, "instruction",
          fmt::format(R"(,"args":{{"line":{},"lanes":{},"ptx":{}}})", origin.position.line, std::popcount(event.lanes),
                      statement));
  }

  void looked_up(const arch::CacheEvent& event) override {
    if (event.level != arch::Level::L2 || event.from_peer) return;
    if (Flow* flow = flow_at(event.request.core, event.cycle))
      flow->l2 += std::popcount(event.request.sectors) * arch::kSectorBytes;
  }

  void reached_dram(const arch::DramEvent& event) override {
    if (Flow* flow = flow_at(event.request.core, event.cycle)) flow->dram += event.bytes;
  }

  void settled(Cycle cycle) override {
    while (!flows_.empty() && flows_.begin()->first + kSampleCycles <= run_cycle(cycle)) write_oldest_flow();
  }

 private:
  static constexpr u32 kGpu = 1, kFirstCore = 10;
  static constexpr Cycle kSampleCycles = 64;

  struct Flow {
    u64 l2 = 0, dram = 0;
  };

  void begin_launch(const arch::Occupancy&) override {
    if (running_++ > 0) return;
    first_cycle_ = device_ ? device_->now() : totals().kernel_cycles;
    waits_.reset(config());
    origins_.clear();
    last_issue_.clear();
  }

  void end_launch(const arch::LaunchResult& result) override {
    if (--running_ > 0) return;
    while (!flows_.empty()) write_oldest_flow();
    if (device_) return;
    Cycle begin = run_cycle(0), end = run_cycle(result.kernel_cycles);
    if (window_.clip(begin, end))
      write_slice(kGpu, kGpu, begin, end, json_string(isa::demangle(program().name())), "launch", "");
  }

  // Events count their cycles from when the GPU was last idle.
  Cycle run_cycle(Cycle cycle) const { return first_cycle_ + cycle; }

  void write_streams() {
    constexpr u32 kFirstStream = 1'000'000'000;
    constexpr std::array kTransferNames{"copy to the device", "copy to the host", "copy within the device", "set"};
    const auto write = [&](u32 stream, Cycle begin, Cycle end, const std::string& name, const char* category,
                           const std::string& more) {
      if (!window_.clip(begin, end)) return;
      const u32 track = kFirstStream + stream;
      if (named_.insert(track).second)
        name_track(kGpu, track, stream ? fmt::format("stream {}", stream) : "default stream");
      write_slice(kGpu, track, begin, end, json_string(name), category, more);
    };
    for (const LaunchResult& each : device_->results())
      write(each.stream, each.start_cycle, each.start_cycle + each.kernel_cycles, isa::demangle(each.kernel), "launch",
            "");
    for (const Transfer& each : device_->transfers()) {
      write(each.stream, each.start_cycle, each.start_cycle + each.cycles,
            kTransferNames[static_cast<size_t>(each.kind)], "copy",
            fmt::format(R"(,"args":{{"bytes":{}}})", each.bytes));
    }
  }

  // Thread numbers are unique in the whole trace, as an operating system's would be.
  static u32 track_of(const isa::Warp& warp) { return (warp.core + kFirstCore) * 10'000 + warp.slot; }

  void name_track(u32 process, u32 track, std::string_view name) {
    out_ << fmt::format(
        ",\n"
        R"({{"ph":"M","name":"thread_name","pid":{},"tid":{},"args":{{"name":"{}"}}}})",
        process, track, name);
  }

  void slice(const isa::Warp& warp, Cycle begin, Cycle end, std::string_view name, std::string_view category,
             std::string_view more = "") {
    begin = run_cycle(begin);
    end = run_cycle(end);
    if (!window_.clip(begin, end)) return;
    const u32 process = kFirstCore + warp.core;
    if (named_.insert(process).second) {
      out_ << fmt::format(
          ",\n"
          R"({{"ph":"M","name":"process_name","pid":{},"args":{{"name":"core {}"}}}})",
          process, warp.core);
    }
    if (named_.insert(track_of(warp)).second)
      name_track(process, track_of(warp), fmt::format("warp slot {}", warp.slot));
    write_slice(process, track_of(warp), begin, end, name, category, more);
  }

  void write_slice(u32 process, u32 track, Cycle begin, Cycle end, std::string_view name, std::string_view category,
                   std::string_view more) {
    out_ << fmt::format(
        ",\n"
        R"({{"ph":"X","name":{},"cat":"{}","pid":{},"tid":{},"ts":{},"dur":{}{}}})",
        name, category, process, track, trace_time(begin), trace_time(end - begin), more);
  }

  Flow* flow_at(u32 core, Cycle cycle) {
    const Cycle now = run_cycle(cycle), first = std::max(run_cycle(0), window_.cycles.first);
    return window_.has(core, now) ? &flows_[now - (now - first) % kSampleCycles] : nullptr;
  }

  void write_oldest_flow() {
    const auto [cycle, flow] = *flows_.begin();
    flows_.erase(flows_.begin());
    const auto write = [&](Cycle at, Flow bytes) {
      out_ << fmt::format(
          ",\n"
          R"({{"ph":"C","name":"bytes per cycle","pid":{},"ts":{},"args":{{"L2":{},"DRAM":{}}}}})",
          kGpu, trace_time(at), ratio(bytes.l2, kSampleCycles), ratio(bytes.dram, kSampleCycles));
    };
    // A counter keeps its value until the next sample, so a gap needs a zero.
    if (sampled_until_ && sampled_until_ < cycle) write(sampled_until_, {});
    write(cycle, flow);
    sampled_until_ = cycle + kSampleCycles;
  }

  const Device* device_;
  u32 running_ = 0;  // launches
  Cycle first_cycle_ = 0;
  WaitClock waits_;
  std::map<const isa::Block*, Cycle> block_starts_;
  std::map<u32, Cycle> last_issue_;
  std::map<const isa::Origin*, std::pair<std::string, std::string>> origins_;  // opcode and statement, as JSON
  std::set<u32> named_;
  std::map<Cycle, Flow> flows_;
  Cycle sampled_until_ = 0;
};

}  // namespace

std::unique_ptr<Export> make_trace(std::ostream& out, const Window& window, const Device* program) {
  return std::make_unique<Trace>(out, window, program);
}

}  // namespace warpline::explain
