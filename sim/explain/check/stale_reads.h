// Finds loads that an incoherent cache answered with bytes older than those that the L2 had when they issued.
#pragma once

#include <deque>
#include <list>
#include <unordered_map>

#include "sim/explain/check/missing_barriers.h"
#include "sim/explain/per_thread.h"
#include "sim/explain/watcher.h"

namespace warpline::explain {

class StaleReads : public Watcher {
 public:
  explicit StaleReads(Findings& findings) : findings_(findings) {}

  Concurrency concurrency() const override { return Concurrency::BeyondCores; }
  void settled(Cycle cycle) override;
  void accessed(const arch::AccessEvent& event) override;
  void written(const arch::WriteEvent& event) override;
  void read(const arch::ReadEvent& event) override;
  void host_wrote(u64 address, u64 bytes) override;
  void drawn(const arch::WriteEvent& event) override { targets_.drawn(event); }
  void pass_ended(const std::string& name, const arch::PassBarrier& barrier) override {
    targets_.pass_ended(name, barrier);
  }

 private:
  using Bytes = std::array<u8, arch::kMaxLineBytes>;

  // A store that has reached the L2.
  struct Stamp {
    arch::ByteMask bytes;
    Cycle cycle;
    u32 origin;
    u16 core, kernel;
  };
  struct Write {
    Stamp stamp;
    Bytes data;
  };
  struct Arrival {
    arch::Request request;
    Write write;
  };
  struct StoreOnItsWay {
    arch::ByteMask bytes;
    u32 core;
  };
  // What the L2 holds of one 128-byte block.
  struct History {
    Bytes data{};
    std::vector<Stamp> stamps;  // the last store to each byte of `data`
    std::list<Write> recent;    // later ones, which a load that is still to be judged may have issued before
    std::vector<StoreOnItsWay> on_their_way;
  };
  struct Read {
    Cycle cycle, issued;
    arch::Request request;
    arch::Level level;
    arch::ByteMask bytes;
    Bytes data;
  };

  void begin_launch(const arch::Occupancy&) override;
  void end_launch(const arch::LaunchResult&) override;
  void take_arrivals();
  void take_arrival(const Arrival& arrival);
  void fold_oldest_write();
  void judge(const Read& read);
  // `writer` is null for the host.
  void report(const Read& read, u32 byte, const Bytes& current, const Stamp* writer);
  std::string cure_for(const Read& read, const isa::Instruction* load, const Stamp* writer) const;

  Findings& findings_;
  MissingBarriers targets_;
  std::unordered_map<u64, History> blocks_;
  std::deque<std::pair<Cycle, u64>> recent_writes_;  // and their blocks
  PerThread<std::vector<Arrival>> arrivals_;         // of this round
  std::deque<Read> reads_;
  std::vector<isa::KernelInfo> kernels_;
  u16 kernel_ = 0;
  bool host_has_written_ = false;  // since the first launch
};

}  // namespace warpline::explain
