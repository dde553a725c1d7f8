// Which waiting request a DRAM channel serves next.
#pragma once

#include "arch/config.h"
#include "arch/policies/registry.h"

namespace warpline::arch {

class DramScheduler {
 public:
  using Context = DramConfig;
  static Registry<DramScheduler>::Table built_in();

  // The waiting requests, oldest first.
  class Queue {
   public:
    struct Outlook {
      Cycle delay;  // until its data could be on the bus
      bool row_hit;
    };
    virtual size_t size() const = 0;
    virtual Outlook outlook(size_t index) const = 0;

   protected:
    ~Queue() = default;
  };

  virtual ~DramScheduler() = default;
  virtual size_t pick(const Queue& queue) = 0;
};

}  // namespace warpline::arch
