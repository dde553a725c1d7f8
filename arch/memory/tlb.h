// Address translation. Addresses do not change; a miss only takes time.
#pragma once

#include "arch/base/island.h"
#include "arch/memory/tag_array.h"

namespace warpline::arch {

class Tlb {
 public:
  // `next` is asked on a miss.
  Tlb(const TlbConfig& config, Arena& arena, Counter misses, Tlb* next = nullptr);

  // When the page's translation is known: 0 if it has been all along.
  Cycle translate(u64 address, Cycle now, Counters& counters);

 private:
  TlbConfig config_;
  Counter misses_;
  Tlb* next_;
  TagArray tags_;
  std::vector<Cycle> known_at_;
  u32 last_page_ = 0;
  Cycle last_known_ = 0;
};

// Holds a link's packets until their page is known, keeping those of one page in order.
class Translator : public Module {
 public:
  Translator(const sc_core::sc_module_name& name, Island& island, const TlbConfig& config, Tlb& second, Module& next)
      : Module(name, island), first_(config, island.arena, Counter::Tlb1Misses, &second), next_(next) {}

 private:
  void receive(const Message& message) override;

  Tlb first_;
  Module& next_;
};

}  // namespace warpline::arch
