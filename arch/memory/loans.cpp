#include "arch/memory/loans.h"

#include "arch/config.h"

namespace warpline::arch {

BlockRange BlockRange::of_bytes(u64 address, u64 bytes) {
  return {static_cast<u32>(address / kMaxLineBytes), static_cast<u32>(divide_up(address + bytes, kMaxLineBytes))};
}

void Loans::begin_launch(bool may_lend) {
  if (std::ranges::any_of(accounts_, [](const Account& account) { return account.is_lent.load(); }))
    give_back_({0, ~0U});
  accounts_ = std::vector<Account>(memory_.allocations().size());
  for (const isa::Allocation& buffer : memory_.allocations()) {
    Account& account = accounts_[memory_.index_of(buffer)];
    account.blocks = BlockRange::of_bytes(buffer.address, buffer.bytes);
    account.is_open = may_lend;
  }
}

void Loans::settle() {
  if (!has_news_) return;
  has_news_ = false;
  for (Account& account : accounts_) {
    if (account.is_written) close(account);
  }
}

void Loans::recall(BlockRange blocks) {
  for (Account& account : accounts_) {
    if (account.blocks.first < blocks.end && blocks.first < account.blocks.end) close(account);
  }
}

void Loans::close(Account& account) {
  account.is_open = false;
  if (account.is_lent.exchange(false)) give_back_(account.blocks);
}

}  // namespace warpline::arch
