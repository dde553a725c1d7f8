// Records what the stepper's page shows: a few cores' warps, requests and first-level caches, and the bytes in the L2.
#pragma once

#include <list>
#include <set>

#include "sim/explain/profile/bank_passes.h"
#include "sim/explain/step/request_tracker.h"
#include "sim/explain/step/warp_tracker.h"

namespace warpline::explain {

// Its cycles run on from launch to launch.
struct Recording {
  static constexpr size_t kMostCores = 4;
  // Instructions, requests, and changes of a line or of the L2's bytes. The recording ends where they are used up.
  static constexpr size_t kMostEvents = 20'000;

  using Segment = std::array<u8, arch::kSegmentBytes>;
  struct Launch {
    size_t program;
    Cycle began;
  };
  struct Instruction : Issue {
    std::optional<Cycle> done = {};  // when it has written its result
    std::vector<BankPass> banks = {};
  };
  struct Warp {
    size_t launch;
    u32 core, slot, index;
    u64 block;
    Cycle began;
    u32 scheduler = 0;
    bool has_exited = false;
    std::vector<Instruction> instructions = {};  // with the first that comes after the end, for what it waits for
  };
  struct Line {
    arch::LineEvent event;  // without its data
    u32 mshrs;              // that its cache has in use afterwards
    Segment bytes = {};
  };
  struct L2Bytes {
    Cycle cycle;
    u64 address;
    Segment bytes = {};
  };

  Cycle first = 0, last = 0;
  bool is_cut_short = false, omits_cores = false;  // by the limits above
  std::set<u32> cores;
  std::vector<isa::Program> programs;
  std::vector<Launch> launches;
  std::list<Warp> warps;
  std::vector<RequestPath> requests;
  // In order, beginning with the state before `first`.
  std::vector<Line> lines;
  std::vector<L2Bytes> l2;
  std::map<u64, std::string> names;  // of segments
};

class Recorder : public Watcher {
 public:
  explicit Recorder(Window window);
  Recorder(const Recorder&) = delete;

  // Once, after the last launch or a fault.
  Recording finish();

  void settled(Cycle cycle) override;
  void block_began(const arch::BlockEvent& event) override;
  void block_ended(const arch::BlockEvent& event) override;
  void issued(const arch::IssueEvent& event) override;
  void scheduled(const arch::SchedulerEvent& event) override { warps_.scheduled(event); }
  void accessed(const arch::AccessEvent& event) override;
  void request_passed(const arch::RequestEvent& event) override;
  void looked_up(const arch::CacheEvent& event) override;
  void line_changed(const arch::LineEvent& event) override;
  void written(const arch::WriteEvent& event) override;
  void read(const arch::ReadEvent& event) override { requests_.read(event); }
  void reached_dram(const arch::DramEvent& event) override { requests_.reached_dram(event); }

 private:
  struct Running {
    std::list<Recording::Warp>::iterator warp;
    std::vector<size_t> unfinished = {};  // instructions whose results have not been seen yet
  };

  void begin_launch(const arch::Occupancy&) override;
  void end_launch(const arch::LaunchResult&) override { is_running_ = false; }
  void keep_request(RequestPath path);
  void watch_l2(const arch::Request& request, Cycle cycle);
  void note_l2_bytes(u64 address, Cycle cycle);
  void name_segment(u64 address, arch::Client client);
  void apply_limit();

  const Window window_;
  Recording recording_;
  Cycle reached_ = 0;  // the cycle after the last that anything was seen in
  bool is_running_ = false;
  const isa::GlobalMemory* memory_ = nullptr;  // it outlasts a launch
  WarpTracker warps_;
  RequestTracker requests_;
  std::map<const isa::Warp*, Running> running_;
  std::vector<Cycle> event_cycles_;
  std::map<u64, Recording::L2Bytes> newest_bytes_;
  // What came before the window, of which only the last state is kept.
  std::map<std::tuple<arch::Level, u32, u32, u32>, Recording::Line> early_lines_;
  std::map<u64, Recording::L2Bytes> early_bytes_;
};

}  // namespace warpline::explain
