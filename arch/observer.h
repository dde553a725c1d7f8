// Watching a launch without changing it. Cycles count from the launch's first, launch overhead left out.
//
// Each core, cluster and memory channel reports its events in order, but may be a thousand cycles ahead of the next:
// `settled` says up to when all have reported.
#pragma once

#include <functional>

#include "arch/counters.h"
#include "arch/occupancy.h"
#include "arch/request.h"
#include "isa/exec/access.h"

namespace warpline::isa {
struct BulkCopy;
}

namespace warpline::arch {

struct LaunchResult {
  Cycle cycles = 0;
  Cycle kernel_cycles = 0;  // without the launch overhead
  Occupancy occupancy;
  Counters counters;
};

struct BlockEvent {
  Cycle cycle;
  u32 core;
  const isa::Block& block;
};

// Sent for each warp of a wave, just before the instruction executes.
struct IssueEvent {
  Cycle cycle;
  u32 scheduler;
  const isa::Warp& warp;  // knows its core, slot, block and index
  const isa::Instruction& in;
  LaneMask lanes;  // that passed the guard
  Cycle ready;     // when its operands were; until then the warp waited for `reason`, and since then for its turn
  Stall reason;
  // When a register or predicate of the warp has its last value, or nothing while a load still owes it.
  std::function<std::optional<Cycle>(isa::Operand)> written_at = {};
  // Whether the scheduler could have issued for another of its warps instead: that one is ready, and its unit is free.
  std::function<bool(const isa::Warp&)> could_issue = {};
};

// Cycles of one scheduler. Over a launch these cover each cycle once, but for Idle ones, which are not reported.
struct SchedulerEvent {
  Cycle first, count;
  u32 core, scheduler;
  Stall reason;
  const isa::Instruction& in;  // that issued, or was waiting to
};

// A warp's part of a memory instruction, as it issues. Shared memory is read and written at this moment.
struct AccessEvent {
  Cycle cycle;
  const isa::Warp& warp;
  const isa::Instruction& in;
  const isa::Access& access;
  u32 shared_passes, ideal_shared_passes;  // of the whole wave, given with its first warp
};

// A thread's bulk copy. A tensor's runs are known once it has begun. A load has ended when all its bytes have landed,
// and a store when they have all been read.
struct BulkEvent {
  enum class Point : u8 { Issued, Begun, Ended };

  Cycle cycle;
  Point point;
  const isa::Warp& warp;
  const isa::BulkCopy& copy;  // the same object at each point
};

struct CacheEvent {
  Cycle cycle;
  Level level;
  u32 instance;
  u32 lines, line_bytes;  // that this instance holds
  const Request& request;
  SectorMask hits;
  bool bypassed;
  bool from_peer;                // passed on by the other L2 partition
  const void* packet = nullptr;  // as in RequestEvent
};

// A request passes a point on its way. One that a cache sends, such as a fill, is neither Coalesced nor Completed.
struct RequestEvent {
  enum class Point : u8 { Coalesced, LeftCore, LeftL2, ReachedCore, Completed };

  Cycle cycle;
  Point point;
  const Request& request;
  const void* packet;  // the same at every point, and another request's after the last
  u64 lanes;           // if Coalesced: those of the wave that share it
  Cycle issued;        // ... and when their instruction issued
};

// A line of a cache has changed, and this is what it holds now. Each fill takes an MSHR from Fetching until Filled.
struct LineEvent {
  enum class Change : u8 { Fetching, Filled, Written, Evicted, Invalidated };

  Cycle cycle;
  Change change;
  Level level;
  u32 instance, sets, set, way;
  u64 address;         // of the line; 0 if it was removed while it awaited this fill
  SectorMask sectors;  // that changed; like the next three, of the line's segment
  SectorMask present, pending, dirty;
  const u8* data;  // the segment; none in the L2 and beyond, whose bytes are memory's, or once the line is removed
};

// Bytes of global memory that a store or an atomic has changed in the L2, where every core can see them.
struct WriteEvent {
  Cycle cycle;
  const Request& request;
  ByteMask bytes;
  const u8* data;  // the segment; only `bytes` are meaningful
};

// Bytes of global or texture memory that have reached a load.
struct ReadEvent {
  Cycle cycle, issued;
  const Request& request;
  ByteMask bytes;  // that its lanes use
  const u8* data;
  std::optional<Level> answered_by;  // the first cache that had, or was fetching, any of the sectors
};

struct DramEvent {
  Cycle cycle;
  u32 channel;
  const Request& request;
  u32 bytes;
};

// What is done after a pass, so that later launches see what it drew.
struct PassBarrier {
  bool flush_rops = false, invalidate_l1 = false, invalidate_l2 = false;
};

// All that a GPU needs.
inline PassBarrier full_barrier(const GpuConfig& gpu) { return {true, true, gpu.rop.around_l2}; }

class Observer {
 public:
  // Whose events an observer can take from several host threads at once. Those of the other parts come one at a time,
  // on the caller's thread and always in the same order, and so do the calls about launches, passes, `settled` and the
  // host. One core's or channel's never come at once, nor do a core's and a channel's.
  enum class Concurrency : u8 { None, BeyondCores, Full };

  virtual ~Observer() = default;

  virtual Concurrency concurrency() const { return Concurrency::None; }

  virtual void launch_began(const GpuConfig&, const isa::Launch&, const Occupancy&) {}
  virtual void launch_ended(const LaunchResult&) {}
  // Every event before this cycle has been reported, but for SchedulerEvents, which come when a wait ends.
  virtual void settled(Cycle) {}
  virtual void block_began(const BlockEvent&) {}
  virtual void block_ended(const BlockEvent&) {}
  virtual void issued(const IssueEvent&) {}
  virtual void scheduled(const SchedulerEvent&) {}
  virtual void accessed(const AccessEvent&) {}
  // A cp.async has put its bytes in shared memory.
  virtual void copied(const AccessEvent&) {}
  virtual void bulk_copied(const BulkEvent&) {}
  virtual void looked_up(const CacheEvent&) {}
  virtual void written(const WriteEvent&) {}
  virtual void read(const ReadEvent&) {}
  virtual void reached_dram(const DramEvent&) {}
  // Pixels as they leave a back end for its cache, or leave tile memory.
  virtual void drawn(const WriteEvent&) {}
  // Before and after its launch. Its blocks find their inputs in shared memory, and their numbers come again.
  virtual void pass_began() {}
  virtual void pass_ended(const std::string& /*name*/, const PassBarrier&) {}
  // The host, or a launch that was not timed, has changed these bytes.
  virtual void host_wrote(u64 /*address*/, u64 /*bytes*/) {}
  virtual void request_passed(const RequestEvent&) {}
  // Also between launches, and just before `launch_began`, when the cycle means nothing.
  virtual void line_changed(const LineEvent&) {}
};

}  // namespace warpline::arch
