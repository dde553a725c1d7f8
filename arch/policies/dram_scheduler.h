// Which waiting request a DRAM channel serves next.
#pragma once

#include <span>

#include "arch/config.h"
#include "arch/policies/registry.h"

namespace warpline::arch {

class DramScheduler {
 public:
  using Context = DramConfig;

  // The waiting requests, oldest first.
  struct Queue {
    struct Request {
      Cycle arrival;
      u32 row;
      u8 bank, bursts;
      bool is_read;
    };
    struct Bank {
      static constexpr u32 kClosed = ~0U;
      u32 open_row = kClosed;
      u32 opening = 0;      // the cycles that another row needs
      Cycle row_ready = 0;  // for column commands
      Cycle closable = 0;
    };
    struct Outlook {
      Cycle delay;  // until its data could be on the bus
      bool row_hit;
    };

    size_t size() const { return requests.size(); }
    Outlook outlook(size_t index) const {
      const Request& request = requests[index];
      return {std::max(row_ready(request), bus_ready[request.is_read]) - now,
              banks[request.bank].open_row == request.row};
    }
    // Banks work in parallel: a row is taken to have been opened as early as it could have been.
    Cycle row_ready(const Request& request) const {
      const Bank& bank = banks[request.bank];
      const Cycle opened = std::max(request.arrival, bank.closable) + bank.opening;
      return opened ^ ((opened ^ bank.row_ready) & -Cycle{bank.open_row == request.row});
    }

    std::span<const Request> requests;
    std::span<const Bank> banks;
    Cycle now;
    std::array<Cycle, 2> bus_ready;  // for a write, and for a read
  };

  virtual ~DramScheduler() = default;
  virtual size_t pick(const Queue& queue) = 0;
};

}  // namespace warpline::arch
