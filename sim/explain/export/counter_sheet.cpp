#include "sim/explain/export/exports.h"
#include "sim/explain/per_thread.h"
#include "sim/io/csv.h"

namespace warpline::explain {
namespace {

using arch::CacheCounter;
using arch::Counter;
using arch::Counters;

class CounterSheet : public Export {
 public:
  CounterSheet(std::ostream& out, const Window& window) : Export(out, window) {
    if (window.is_whole()) {
      for (size_t i = 0; i < arch::counter_table().size(); ++i) columns_.push_back(i);
    } else {
      choose_columns_of_window();
    }
    out_ << "launch,kernel," << (window.is_whole() ? "cycles," : "") << "kernel_cycles";
    for (const size_t column : columns_) out_ << ',' << arch::counter_table()[column].name;
    out_ << '\n';
  }

  Concurrency concurrency() const override { return Concurrency::Full; }

  void issued(const arch::IssueEvent& event) override {
    if (window_.has(event.warp.core, run_cycle(event.cycle)))
      parts_.mine()[Counter::ThreadInstructions] += std::popcount(event.lanes);
  }

  void scheduled(const arch::SchedulerEvent& event) override {
    Cycle begin = run_cycle(event.first), end = begin + event.count;
    if (window_.has_core(event.core) && window_.clip(begin, end)) parts_.mine()[event.reason] += end - begin;
  }

  void accessed(const arch::AccessEvent& event) override {
    if (!window_.has(event.warp.core, run_cycle(event.cycle)) || !event.access.in(isa::Space::Shared)) return;
    parts_.mine()[event.in.kind == isa::Kind::Load    ? Counter::SharedLoadWavefronts
                  : event.in.kind == isa::Kind::Store ? Counter::SharedStoreWavefronts
                                                      : Counter::SharedAtomicWavefronts] += event.shared_passes;
    parts_.mine()[Counter::SharedConflicts] +=
        event.shared_passes - std::min(event.ideal_shared_passes, event.shared_passes);
  }

  void looked_up(const arch::CacheEvent& event) override {
    const arch::Request& request = event.request;
    if (event.from_peer || request.client > arch::Client::Texture || !window_.has(request.core, run_cycle(event.cycle)))
      return;
    if (request.operation == arch::Operation::Read) {
      parts_.mine().of(event.level, CacheCounter::ReadSectors) += std::popcount(request.sectors);
      parts_.mine().of(event.level, CacheCounter::ReadHits) += std::popcount(event.hits);
    } else if (request.operation == arch::Operation::Write) {
      parts_.mine().of(event.level, CacheCounter::WriteSectors) += std::popcount(request.sectors);
    }
  }

  void reached_dram(const arch::DramEvent& event) override {
    if (!window_.has(event.request.core, run_cycle(event.cycle))) return;
    parts_
        .mine()[event.request.operation == arch::Operation::Read ? Counter::DramReadBytes : Counter::DramWriteBytes] +=
        event.bytes;
  }

 private:
  void choose_columns_of_window() {
    for (const Counter counter :
         {Counter::ThreadInstructions, Counter::SharedLoadWavefronts, Counter::SharedStoreWavefronts,
          Counter::SharedAtomicWavefronts, Counter::SharedConflicts, Counter::DramReadBytes, Counter::DramWriteBytes}) {
      columns_.push_back(Counters::index_of(counter));
    }
    for (const arch::Stall stall : kStalls) columns_.push_back(Counters::index_of(stall));
    using enum arch::Level;
    for (const arch::Level level : {L1, Texture, Mid, L2}) {
      for (const CacheCounter counter :
           {CacheCounter::ReadSectors, CacheCounter::ReadHits, CacheCounter::WriteSectors}) {
        columns_.push_back(Counters::index_of(level, counter));
      }
    }
  }

  void begin_launch(const arch::Occupancy&) override {
    parts_.take([](const Counters&) {});
  }

  void end_launch(const arch::LaunchResult& result) override {
    Cycle begin = run_cycle(0), end = run_cycle(result.kernel_cycles);
    if (!window_.clip(begin, end)) return;
    Counters counted;
    parts_.take([&](const Counters& part) { counted += part; });
    u64 cores = 0, busy = 0;
    for (u32 core = 0; core < config().cores; ++core) cores += window_.has_core(core);
    for (const arch::Stall stall : kStalls) busy += counted[stall];
    counted[arch::Stall::Idle] = (end - begin) * cores * config().core.schedulers - busy;

    out_ << totals().launches << ',' << csv_field(isa::demangle(program().name())) << ',';
    if (window_.is_whole()) out_ << result.cycles << ',';
    out_ << end - begin;
    for (const size_t column : columns_) out_ << ',' << (window_.is_whole() ? result.counters : counted).values[column];
    out_ << '\n';
  }

  std::vector<size_t> columns_;
  PerThread<Counters> parts_;
};

}  // namespace

std::unique_ptr<Export> make_counter_sheet(std::ostream& out, const Window& window) {
  return std::make_unique<CounterSheet>(out, window);
}

}  // namespace warpline::explain
