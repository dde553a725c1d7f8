// Recycles the accesses of warps, each with as many rows as its instruction needs: most need one, and thousands are in
// flight.
#pragma once

#include "arch/engine/partition_arena.h"
#include "isa/exec/access.h"

namespace warpline::arch {

class AccessPool {
 public:
  AccessPool(PartitionArena& local_arena, Arena& arena) : arena_(arena), free_(isa::Access::kMaxRows, &local_arena) {}

  isa::Access& take(u32 rows) {
    std::pmr::vector<isa::Access*>& free = free_[rows - 1];
    if (free.empty()) {
      auto* fresh = new (arena_.allocate(sizeof(isa::Access) + rows * sizeof(Row), alignof(isa::Access))) isa::Access;
      fresh->data = new (fresh + 1) Row[rows];
      return *fresh;
    }
    isa::Access& access = *free.back();
    free.pop_back();
    if (!free.empty()) host_prefetch(free.back(), sizeof(isa::Access) + sizeof(Row));
    return access;
  }
  void give_back(isa::Access& access, u32 rows) { free_[rows - 1].push_back(&access); }

 private:
  Arena& arena_;
  std::pmr::vector<std::pmr::vector<isa::Access*>> free_;  // by the number of rows
};

}  // namespace warpline::arch
