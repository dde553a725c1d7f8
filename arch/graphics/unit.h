// What the fixed units have in common. They all lie in the dispatcher's partition, so they call each other directly.
#pragma once

#include "arch/protocol/module.h"

namespace warpline::arch::graphics {

// Reads that a unit waits for.
struct Transfer {
  u32 outstanding = 0;
  Cycle ready = 0;
};

// Its `tick` does all that it can. Each test below that fails also has it woken when the answer may have changed.
class Unit : public Module, public virtual sc_core::sc_interface {
 public:
  using Module::Module;

  void wake(Cycle at = 0) { wake_at(std::max(at, now())); }
  // `condition` is about this unit.
  bool holds_for(Unit& asker, bool condition) {
    if (!condition && std::ranges::count(waiters_, &asker) == 0) waiters_.push_back(&asker);
    return condition;
  }

 protected:
  bool has_come(Cycle cycle) {
    if (cycle > now()) wake_at(cycle);
    return cycle <= now();
  }
  bool has_arrived(const Transfer& transfer) { return transfer.outstanding == 0 && has_come(transfer.ready); }
  void wake_waiters() {
    for (Unit* waiter : waiters_) waiter->wake();
    waiters_.clear();
  }

 private:
  std::vector<Unit*> waiters_;
};

}  // namespace warpline::arch::graphics
