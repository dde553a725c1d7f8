// What --check has found, grouped by the pair of instructions involved.
#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "isa/exec/launch.h"

namespace warpline::explain {

// One of the two accesses of a finding.
struct Party {
  std::string role;   // "read", "written"
  std::string who;    // "core 3", "thread (1,0,0)"
  std::string place;  // "file.ptx:12 (file.cu:3)"; empty for the host
  std::string statement;
  u32 line = 0;  // in the PTX
  std::string value;
  std::string kernel;
};

Party party_at(const isa::KernelInfo& kernel, u32 origin, std::string role, std::string who);

// "byte 12 of buffer 'x'", "byte 12 of shared memory"
std::string describe_byte(const isa::Launch& launch, isa::Space space, u64 address);
// "thread (1,0,0) of block (2,0,0)"
std::string thread_name(const isa::Launch& launch, u64 block, u32 thread);

struct Finding {
  enum class Kind : u8 {
    StaleRead,
    SharedRace,
    GlobalRace,
    WrittenReadOnly,
    UninitialisedRead,
    Overrun,
    MissingWait,
    MissingBarrier,
    EarlyHostRead
  };

  Kind kind = Kind::StaleRead;
  std::string kernel;
  u64 launch = 0;  // counted from 0; that of the first occurrence, as is the rest
  std::string summary;
  std::vector<Party> parties;
  std::string cure;
  u32 offset = 0;  // of the first party's instruction in the PTX
  u64 count = 0;
};

// "stale read"
std::string_view label_of(Finding::Kind kind);
// "stale read in k, launch 2, 12 times"
std::string heading_of(const Finding& finding);

class Findings {
 public:
  static constexpr size_t kMostGroups = 1000;

  void begin_launch(u64 number) { launch_ = number; }
  // Counts one occurrence at `origin`, and calls `describe(Finding&)` if it is the first of its group. `other` tells
  // groups at one origin apart.
  template <class Describe>
  void add(Finding::Kind kind, const isa::KernelInfo& kernel, u32 origin, u64 other, Describe describe) {
    ++occurrences_;
    const Key key{kind, kernel.definition, origin, other};
    if (const auto found = indices_.find(key); found != indices_.end()) {
      ++groups_[found->second].count;
    } else if (groups_.size() < kMostGroups) {
      indices_[key] = groups_.size();
      describe(groups_.emplace_back(Finding{.kind = kind,
                                            .kernel = isa::demangle(kernel.name()),
                                            .launch = launch_,
                                            .offset = kernel.origins[origin].position.offset,
                                            .count = 1}));
    }
  }

  // One that no instruction made. Those of a kind form one group.
  void add_of_host(Finding finding);

  // A race on a store that has made a read stale says nothing new. Nothing may be added after this.
  void drop_causes_of_stale_reads();

  // In the order in which they were first seen.
  const std::vector<Finding>& groups() const { return groups_; }
  u64 occurrences() const { return occurrences_; }
  std::string text() const;

 private:
  using Key = std::tuple<Finding::Kind, const isa::FunctionDefinition*, u32, u64>;

  std::map<Key, size_t> indices_;
  std::vector<Finding> groups_;
  u64 occurrences_ = 0, launch_ = 0;
};

}  // namespace warpline::explain
