// While no core has stored to a buffer, every copy of its bytes equals memory. So a load reads them from there at once,
// its requests only take time, and the lines that they fill *borrow* memory's bytes. The first store recalls the loan:
// before it reaches the L2, those lines and requests get bytes of their own. No result shows the difference.
#pragma once

#include <atomic>
#include <functional>

#include "isa/exec/access.h"

namespace warpline::arch {

struct BlockRange {
  u32 first, end;

  static BlockRange of_bytes(u64 address, u64 bytes);
  bool holds(u32 block) const { return block >= first && block < end; }
};

class Loans {
 public:
  // `give_back` must end the borrowing of these blocks, everywhere.
  Loans(const isa::GlobalMemory& memory, std::function<void(BlockRange)> give_back)
      : memory_(memory), give_back_(std::move(give_back)) {}

  // For the cores, on any thread.
  bool lend(const isa::Allocation& buffer) {
    Account& account = accounts_[memory_.index_of(buffer)];
    if (account.is_open) raise(account.is_lent);
    return account.is_open;
  }
  void note_store(const isa::Access& access) {
    if (access.allocation) return note_store(*access.allocation);
    for (const u32 lane : Bits(access.in(isa::Space::Global))) note_store(*memory_.find(access.address[lane]));
  }

  // For the host. `settle` must come between the cores' stage and the next.
  void begin_launch(bool may_lend);
  void settle();
  void recall(BlockRange blocks);

 private:
  struct Account {
    BlockRange blocks{};
    bool is_open = false;
    std::atomic<bool> is_lent = false, is_written = false;
  };

  static void raise(std::atomic<bool>& flag) {
    if (!flag.load(std::memory_order_relaxed)) flag.store(true, std::memory_order_relaxed);
  }
  void note_store(const isa::Allocation& buffer) {
    Account& account = accounts_[memory_.index_of(buffer)];
    if (account.is_open) raise(account.is_written), raise(has_news_);
  }
  void close(Account& account);

  const isa::GlobalMemory& memory_;
  std::function<void(BlockRange)> give_back_;
  std::vector<Account> accounts_;  // of the buffers that there were when the last launch began
  std::atomic<bool> has_news_ = false;
};

}  // namespace warpline::arch
