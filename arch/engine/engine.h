// The one SystemC process of a model. Each time it wakes it goes round the stages, and runs the partitions that have
// work as far as is safe. Requests and their responses pass through all stages in one round, so a round can span a
// whole round trip, and a partition's state stays in the host's caches for that long.
#pragma once

#include <deque>
#include <systemc>

#include "arch/engine/partition.h"
#include "arch/engine/thread_governor.h"
#include "isa/base/workers.h"

namespace warpline::arch {

// SystemC's kernel, one for each engine. It must outlive the modules that were made while it was current.
class SimulationContext {
 public:
  SimulationContext();
  ~SimulationContext();
  void make_current();

 private:
  std::unique_ptr<sc_core::sc_simcontext> context_;
};

class Engine : public sc_core::sc_module {
 public:
  Engine(const sc_core::sc_module_name& name, const Routes& routes, double clock_mhz);

  // The order in which a stage's partitions are added breaks ties between their messages.
  template <class AnyPartition = Partition, class... Arguments>
  AnyPartition& add_partition(Stage stage, Arguments&&... arguments) {
    const Partition::Place place{stage, static_cast<u32>(stages_[stage].partitions.size()), routes_, arena,
                                 shares_[0].scratch};
    auto partition = std::make_unique<AnyPartition>(place, std::forward<Arguments>(arguments)...);
    return static_cast<AnyPartition&>(adopt(std::move(partition)));
  }
  const sc_core::sc_time& period() const { return period_; }
  // Everything before this cycle has been simulated, and between runs nothing else.
  Cycle now() const { return now_; }

  // The host's turns, in which it may use every component.
  struct Turns {
    std::function<void()> between_rounds = [] {};
    // What the host does depends on how far the partitions have run. Then no stage waits for a longer step.
    bool keep_in_step = false;
    // The partitions of these stages run one after another, on the host's own thread.
    StageMask in_order = 0;
  };
  // Runs until nothing is left to happen before `stop_at`. Returns whether nothing is left at all. What a component
  // throws comes out here. With 0 threads it uses as many as pay.
  bool run(u32 threads, const Turns& turns);

  Arena arena;
  bool reverse_order = false;
  // `between_rounds` may change it: to any cycle that lies `longest_lead` beyond an event of that round.
  Cycle stop_at = kNever;
  Cycle longest_lead = 1024;  // of any partition over `now`

 private:
  SC_HAS_PROCESS(Engine);

  struct Members {
    std::vector<std::unique_ptr<Partition>> partitions;
    // Beside them, so that choosing among the partitions touches none.
    std::vector<Cycle> due, lookaheads;
    std::vector<StageMask> awaited;
    ThreadGovernor::Seconds cost{};  // of running one, lately; known only if the threads are governed
    std::vector<u64> busy;           // a bit for each that is due at some time, so that idle ones cost nothing
  };
  // Each worker has the same partitions in every round, to keep them in its cache, and then helps the others.
  struct alignas(64) Share {
    std::vector<Partition*> partitions;
    std::atomic<size_t> next = 0;
    ThreadScratch scratch;
  };

  Partition& adopt(std::unique_ptr<Partition> partition);
  void on_wake();
  void choose_partitions(Stage stage);
  bool run_stage(Stage stage);
  void use_threads(u32 count);
  void consult_governor();
  void run_chosen(Stage stage);
  void run_in_order();
  // Says what one partition has cost, if it can tell.
  void run_shared(ThreadGovernor::Seconds* cost);
  bool is_worth_running_distant_stages() const;
  // Returns how many partitions it ran.
  size_t work(u32 worker);
  void hand_over(Partition& from);
  void note_awaited(Stage stage);
  void even_out_chunks();

  Routes routes_;
  Cycle now_ = 0, distant_until_ = 0;
  sc_core::sc_time period_;
  sc_core::sc_event start_;
  std::array<Members, kMaxStages> stages_;
  StageCycles due_{};
  StageMasks awaited_{};
  std::vector<Partition*> chosen_;
  std::deque<Share> shares_{1};
  std::unique_ptr<Workers> workers_;
  std::optional<ThreadGovernor> governor_;
  ThreadGovernor::Seconds consulted_{}, running_then_{};  // when it last was, by the host's clock and by this thread's
  const Turns* turns_ = nullptr;
  std::exception_ptr failure_;
};

}  // namespace warpline::arch
