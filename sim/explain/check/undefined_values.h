// Follows the bits that come from memory that nothing has written, or from outside the variable that a load was meant
// for. Compilers widen and hoist loads, so such bits are a finding only when they can reach a result: a branch, an
// address or global memory. A store outside its variable is one at once.
#pragma once

#include "sim/explain/check/findings.h"
#include "sim/explain/check/memory_shadow.h"
#include "sim/explain/check/register_shadow.h"
#include "sim/explain/watcher.h"

namespace warpline::explain {

class UndefinedValues : public Watcher {
 public:
  // `global` is kept up to date with the host's allocations and copies by the caller.
  UndefinedValues(Findings& findings, MemoryShadow& global) : findings_(findings), global_(global) {}

  Concurrency concurrency() const override { return Concurrency::BeyondCores; }
  void block_began(const arch::BlockEvent& event) override;
  void block_ended(const arch::BlockEvent& event) override { blocks_.erase(event.block.number); }
  void issued(const arch::IssueEvent& event) override;
  void accessed(const arch::AccessEvent& event) override;

 private:
  using Variables = std::vector<std::optional<isa::NamedVariable>>;

  // One lane's access to bytes that it had no business with.
  struct BadAccess {
    u32 origin;
    u64 block;
    u32 thread;
    isa::Space space;
    u64 address;
    bool is_overrun;
  };
  struct BlockState {
    MemoryShadow shared, local;                             // each thread's local memory follows the last one's
    std::vector<std::unique_ptr<RegisterShadow>> of_warps;  // null while all is defined
    // Of the words that were stored with undefined bits, by their place in a shadow: the load that brought those in.
    std::map<std::pair<const MemoryShadow*, u64>, u32> first_loads;
  };

  void begin_launch(const arch::Occupancy&) override;
  std::pair<MemoryShadow&, u64> locate(const isa::Warp& warp, u32 lane, isa::Space space, u64 address);
  RegisterShadow& registers_of(const isa::Warp& warp);
  bool overruns(const isa::Instruction& in, isa::Space space, u64 address) const;
  void check_index(const arch::IssueEvent& event);
  void load(const arch::AccessEvent& event);
  bool may_be_padding(const arch::AccessEvent& event, u32 lane, isa::Space space, u32 offset);
  void store(const arch::AccessEvent& event);
  void update(const arch::AccessEvent& event, u32 lane, isa::Space space);
  void copy(const arch::AccessEvent& event, u32 lane);
  // What a bulk copy or another block writes is taken to be defined.
  void copy_in_bulk(const arch::IssueEvent& event, u32 lane);
  void define_in_cluster(const isa::Block& own, u32 rank, u32 address, u32 bytes);
  // Returns a number for a Cause: of this load, or of an earlier one if the block has stored what that gave here.
  u32 remember(const arch::AccessEvent& event, u32 lane, isa::Space space, u32 offset);
  BadAccess bad_access(const arch::AccessEvent& event, u32 lane, isa::Space space, u32 offset) const;
  // Reports the operand if it is undefined in any of the lanes.
  void require_defined(const isa::Instruction& in, const isa::Warp& warp, isa::Operand operand, LaneMask lanes,
                       std::string_view use);
  // `use` is empty if the access itself does the harm.
  void report(const BadAccess& access, std::string_view use, const std::function<Party()>& user);

  Findings& findings_;
  MemoryShadow& global_;
  std::unordered_map<u64, BlockState> blocks_;  // by number
  std::map<const isa::FunctionDefinition*, Variables> variables_by_kernel_;
  const Variables* variables_ = nullptr;
  // The first of each kind, by the origin and whether it overruns.
  std::unordered_map<u32, BadAccess> bad_loads_;
};

}  // namespace warpline::explain
