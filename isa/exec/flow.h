// Which lanes of a warp are where: divergence, reconvergence and the call stack.
#pragma once

#include <vector>

#include "isa/instruction.h"

namespace warpline::isa {

// Lanes that run together.
struct Path {
  enum class Wait : u8 { None, Barrier, Lanes, WholeWarp, Cluster, Registers, Join };

  u32 pc = 0;
  LaneMask lanes = 0;
  u32 join = kNowhere;  // where they will meet the lanes that they last parted from
  u32 frame = 0;        // the local address of the running function's stack frame
  Wait wait = Wait::None;
  bool gathered = false;  // the lanes that its collective instruction needs have all arrived
  u32 awaited = 0;        // a barrier's number, or a mask of lanes

  bool operator==(const Path&) const = default;
};

class Flow {
 public:
  // Where lanes that have parted meet again.
  struct Join {
    u32 pc, parent, frame;
    LaneMask expected, arrived;  // unused while `expected` is empty
    bool is_return;

    bool operator==(const Join&) const = default;
  };

  void start(LaneMask lanes);

  const Path& path() const { return path_; }
  u32 pc() const { return path_.pc; }
  LaneMask active() const { return path_.lanes; }
  LaneMask alive() const { return alive_; }
  bool can_run() const { return path_.lanes != 0; }
  bool done() const { return alive_ == 0; }
  const std::vector<Path>& parked() const { return parked_; }
  const std::vector<Join>& joins() const { return joins_; }
  // Every lane that is alive but not active: the parked paths, and those that wait to reconverge, as Wait::Join.
  std::vector<Path> inactive() const;
  u32 meeting_point() const { return join_pc_; }
  // The active lanes can go this far in a straight line before they may meet others.
  u32 steps_to_join() const { return join_pc_ > path_.pc ? join_pc_ - path_.pc : kNowhere; }

  void next() { jump(path_.pc + 1); }
  void jump(u32 pc) {
    path_.pc = pc;
    if (pc == join_pc_) arrive();
  }
  // The active lanes are about to part, and are to meet again at `pc`.
  void expect_meeting(u32 pc);
  // Sends some of the active lanes, not all, to `pc`, to be run later.
  void split_off(LaneMask lanes, u32 pc);
  void enter_function(u32 return_pc, u32 frame);
  // These take the lanes that passed the guard; the others go to the next instruction.
  void leave_function(LaneMask lanes);
  void exit(LaneMask lanes);

  // Parks the active lanes. Lanes that wait for other lanes are released as soon as all of those are there.
  void wait(Path::Wait reason, u32 awaited);
  // Goes past a collective instruction, once every path that gathered for it has read what the others brought.
  void leave_collective();
  // Lets the lanes at a barrier go on.
  void pass_barrier();
  // Lets the lanes that wait for `reason` try their instruction again. Returns whether the warp had stood still.
  bool wake(Path::Wait reason);
  // Independent thread scheduling: lets every other lane run, even those that were waiting to reconverge.
  void yield();

  bool operator==(const Flow&) const = default;

 private:
  u32 add_join(u32 pc, bool is_return);
  void enter(const Path& path);
  void arrive();
  void release(u32 join);
  void withdraw(u32 join, LaneMask lanes);
  void park(const Path& path);
  bool take_in(const Path& other);
  void release_gathered();
  std::vector<u32> return_points(const Path& path) const;
  void unite_if_whole();
  bool release_any_join();
  void pick_path();

  Path path_;
  u32 join_pc_ = kNowhere;
  LaneMask alive_ = 0;
  std::vector<Path> parked_;
  std::vector<Join> joins_;
};

}  // namespace warpline::isa
