// Views that are written to a stream while the GPU runs, limited to a window.
#pragma once

#include <memory>
#include <ostream>

#include "sim/device.h"
#include "sim/explain/watcher.h"

namespace warpline::explain {

class Export : public Watcher {
 public:
  Export(std::ostream& out, Window window) : out_(out), window_(std::move(window)) {}

  // After the last launch.
  virtual void finish() {}
  virtual bool follows_overlap() const { return false; }

 protected:
  std::ostream& out_;
  const Window window_;
};

// Trace Event JSON, for Perfetto: a process for each core and a thread for each warp.
// Given the device of a whole `program`, it follows that clock and overlapping launches, and has a thread for each
// stream.
std::unique_ptr<Export> make_trace(std::ostream& out, const Window& window, const Device* program = nullptr);

// Waveforms of each core and of the memory side.
std::unique_ptr<Export> make_waveforms(std::ostream& out, const Window& window, const arch::GpuConfig& config);

// A row of counters for each launch. Limited to a window, it has those that can be told from the events in it.
std::unique_ptr<Export> make_counter_sheet(std::ostream& out, const Window& window);

struct LoggedWarp {
  std::optional<u64> block;  // none: each launch's first to start on one of the window's cores
  u32 warp = 0;
};
std::unique_ptr<Export> make_log(std::ostream& out, const Window& window, LoggedWarp warp);

}  // namespace warpline::explain
