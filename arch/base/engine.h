// The one SystemC process of a GPU. Each time it wakes, it runs a window of cycles on the islands that have work.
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
  // No message between islands takes fewer than `look_ahead` cycles.
  Engine(const sc_core::sc_module_name& name, Cycle look_ahead, double clock_mhz);

  Island& add_island();
  const sc_core::sc_time& period() const { return period_; }
  // The first cycle that has not been simulated.
  Cycle now() const { return now_; }

  // Runs until nothing is left to happen. `between_windows` may use every module. What a module throws comes out here.
  void run(u32 threads, const std::function<void()>& between_windows);
  // Adds up the islands' counters, and clears them.
  Counters take_counters();

  Audience audience;
  bool reverse_order = false;

 private:
  SC_HAS_PROCESS(Engine);

  void on_wake();
  void run_window();
  void run_island(Island& island);
  void work(u32 worker);
  void deliver(Island& from);
  void review(const Island& island);
  Cycle choose_islands();

  // Each worker has the same islands in every window, to keep them in its cache, and then helps the others.
  struct alignas(64) Share {
    std::vector<Island*> islands;
    std::atomic<size_t> next = 0;
  };

  Arena arena_;
  Cycle window_, now_ = 0;
  sc_core::sc_time period_;
  sc_core::sc_event start_;
  std::deque<Island> islands_;
  std::vector<Cycle> due_;
  std::vector<u64> awake_;  // a bit for each island that is due at some time
  std::vector<Island*> chosen_;
  std::deque<Share> shares_;
  std::unique_ptr<Workers> workers_;
  const std::function<void()>* between_windows_ = nullptr;
  std::exception_ptr failure_;
};

}  // namespace warpline::arch
