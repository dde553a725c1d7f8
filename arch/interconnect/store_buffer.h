// Where a core's stores wait before its link, in case more come for the same line. Those then leave as one request.
#pragma once

#include "arch/protocol/module.h"

namespace warpline::arch {

class StoreBuffer final : public Module, public MemoryPort {
 public:
  StoreBuffer(const sc_core::sc_module_name& name, ChipPartition& partition, const CoreLinkConfig& config);

  MemoryOutput lower{"lower"};

  Cycle try_send(Packet& packet) override;
  void invalidate() override { lower->invalidate(); }

 private:
  struct Entry {
    Packet* store;  // the first, which takes the bytes of the others and is answered last
    Cycle due;
    u32 merged;
  };

  void merge(size_t place, Packet& packet);
  void hold(Packet& store, u32 merged);
  // Returns the back-pressure.
  Cycle release(size_t place);
  void remove(size_t place);
  void tick() override;

  u32 capacity_, hold_cycles_;
  // In the order in which they were last written.
  std::pmr::vector<u32> segments_{&local_arena()};
  std::pmr::vector<Entry> entries_{&local_arena()};
};

}  // namespace warpline::arch
