// Finds uses of bytes and registers that a bulk copy or a wgmma may still have. Such an operation counts as going on
// until it has been waited for, however early it really ended.
#pragma once

#include <deque>

#include "isa/exec/bulk_copy.h"
#include "sim/explain/check/findings.h"
#include "sim/explain/watcher.h"

namespace warpline::explain {

class MissingWaits : public Watcher {
 public:
  explicit MissingWaits(Findings& findings) : findings_(findings) {}

  Concurrency concurrency() const override { return Concurrency::BeyondCores; }
  void block_ended(const arch::BlockEvent& event) override { blocks_.erase(event.block.number); }
  void issued(const arch::IssueEvent& event) override;
  void accessed(const arch::AccessEvent& event) override;
  void bulk_copied(const arch::BulkEvent& event) override;

 private:
  // An operation that has not been waited for.
  struct Operation {
    enum class Kind : u8 { Load, Store, Product };

    Kind kind;
    u32 origin;
    u32 barrier = 0, parity = 0;  // of a load: the phase that it counts in
  };
  using Pending = std::shared_ptr<const Operation>;
  // Whoever will wait for an operation owns it, so these expire with the wait.
  using Claim = std::weak_ptr<const Operation>;
  struct Chunk {
    Claim writer, reader;
  };
  // The last is not committed yet.
  using Groups = std::deque<std::vector<Pending>>;
  struct WarpState {
    Groups stores{1}, products{1};
    Groups operands{1};  // of a warpgroup's first warp
    s64 commits = 0;     // of products
    std::vector<Claim> registers;
  };
  struct BlockState {
    std::vector<Chunk> chunks;  // of 16 bytes of shared memory
    std::vector<Pending> loads;
    std::vector<WarpState> warps;
    const isa::Block* block = nullptr;
  };

  void block_began(const arch::BlockEvent& event) override;
  void begin_launch(const arch::Occupancy&) override;
  void begin_product(BlockState& state, const arch::IssueEvent& event);
  static void await_products(BlockState& state, const arch::IssueEvent& event);
  void check_registers(WarpState& state, const arch::IssueEvent& event);
  void check_chunk(const Chunk& chunk, bool writes, const isa::Warp& warp, const isa::Instruction& in);
  void report(const Operation& operation, std::string_view what, const isa::Warp& warp, const isa::Instruction& in);

  Findings& findings_;
  bool has_operations_ = false;
  std::unordered_map<u64, BlockState> blocks_;  // by number
  const Operation* last_reported_ = nullptr;    // for the instruction being checked, which counts once
};

}  // namespace warpline::explain
