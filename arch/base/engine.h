// The one SystemC process of a GPU. Each time it wakes it goes round the stages, and runs the islands that have work as
// far as is safe. Requests and their answers pass through all stages in one round, so a round can span as many cycles
// as a trip to the L2, and an island's state stays in the host's caches for that long.
#pragma once

#include <deque>

#include "arch/base/island.h"
#include "arch/base/workers.h"

namespace warpline::arch {

// SystemC's kernel, one for each GPU. It must outlive the modules that were made while it was current.
class KernelContext {
 public:
  KernelContext();
  ~KernelContext();
  void make_current();

 private:
  std::unique_ptr<sc_core::sc_simcontext> context_;
};

class Engine : public sc_core::sc_module {
 public:
  Engine(const sc_core::sc_module_name& name, const Routes& routes, double clock_mhz);

  Island& add_island(Stage stage);
  const sc_core::sc_time& period() const { return period_; }
  // Everything before this cycle has been simulated, and between runs nothing else.
  Cycle now() const { return now_; }

  // The host's turns, in which it may use every module.
  struct Turns {
    std::function<void()> after_cores = [] {}, between_rounds = [] {};
    // What the host does depends on how far the islands have run. Then no stage waits for a longer step.
    bool keep_in_step = false;
  };
  // Runs until nothing is left to happen. What a module throws comes out here.
  void run(u32 threads, const Turns& turns);
  // Adds up the islands' counters, and clears them.
  Counters take_counters();

  Arena arena;
  Audience audience;
  bool reverse_order = false;
  Cycle longest_lead = 1024;  // of any island over `now`

 private:
  SC_HAS_PROCESS(Engine);

  struct Members {
    std::deque<Island> islands;
    // Beside them, so that choosing among the islands touches none.
    std::vector<Cycle> due, horizons;
    std::vector<StageMask> awaited;
    std::vector<u64> busy;  // a bit for each that is due at some time, so that idle ones cost nothing
  };
  // Each worker has the same islands in every round, to keep them in its cache, and then helps the others.
  struct alignas(64) Share {
    std::vector<Island*> islands;
    std::atomic<size_t> next = 0;
    Desk desk;
  };

  void on_wake();
  void choose_islands(Stage stage);
  bool run_stage(Stage stage);
  void run_chosen();
  bool is_worth_crossing() const;
  void work(u32 worker);
  void hand_over(Island& from);
  void note_awaited(Stage stage);
  void even_out_chunks();

  Routes routes_;
  Cycle now_ = 0, crossed_until_ = 0;
  sc_core::sc_time period_;
  sc_core::sc_event start_;
  std::array<Members, kStageCount> stages_;
  StageCycles due_{};
  StageMasks awaited_{};
  std::vector<Island*> chosen_;
  std::deque<Share> shares_{1};
  std::unique_ptr<Workers> workers_;
  const Turns* turns_ = nullptr;
  std::exception_ptr failure_;
};

}  // namespace warpline::arch
