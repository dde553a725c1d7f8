// What --check has found, grouped by the pair of instructions involved.
#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "isa/exec/global_memory.h"
#include "isa/program.h"

namespace warpline::explain {

// One of the two accesses of a finding.
struct Party {
  std::string role;   // "read", "written"
  std::string who;    // "core 3", "thread (1,0,0)"
  std::string place;  // "file.ptx:12 (file.cu:3)"; empty for the host
  std::string statement;
  u32 line = 0;  // in the PTX
  std::string value;
};

Party party_at(const isa::KernelInfo& kernel, u32 origin, std::string role, std::string who);

// "byte 12 of buffer 'x'"
std::string describe_byte(const isa::GlobalMemory& memory, u64 address);

struct Finding {
  enum class Kind : u8 { StaleRead, SharedRace, UninitialisedRead, WrittenReadOnly };

  Kind kind = Kind::StaleRead;
  std::string kernel;
  std::string summary;  // of the first occurrence, as is the rest
  std::vector<Party> parties;
  std::string cure;
  u32 offset = 0;  // of the first party's instruction in the PTX
  u64 count = 0;
};

// "stale read"
std::string_view label_of(Finding::Kind kind);

class Findings {
 public:
  static constexpr size_t kMostGroups = 1000;

  // Counts occurrences at `origin`, and calls `describe(Finding&)` if they are the first of their group. `other` tells
  // groups at one origin apart.
  template <class Describe>
  void add(Finding::Kind kind, const isa::KernelInfo& kernel, u32 origin, u64 other, Describe describe, u64 count = 1) {
    occurrences_ += count;
    const Key key{kind, kernel.definition, origin, other};
    if (const auto found = indices_.find(key); found != indices_.end()) {
      groups_[found->second].count += count;
    } else if (groups_.size() < kMostGroups) {
      indices_[key] = groups_.size();
      describe(groups_.emplace_back(Finding{.kind = kind,
                                            .kernel = isa::demangle(kernel.name()),
                                            .offset = kernel.origins[origin].position.offset,
                                            .count = count}));
    }
  }

  // In the order in which they were first seen.
  const std::vector<Finding>& groups() const { return groups_; }
  u64 occurrences() const { return occurrences_; }
  std::string text() const;

 private:
  using Key = std::tuple<Finding::Kind, const isa::FunctionDefinition*, u32, u64>;

  std::map<Key, size_t> indices_;
  std::vector<Finding> groups_;
  u64 occurrences_ = 0;
};

}  // namespace warpline::explain
